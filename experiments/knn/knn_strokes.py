"""Drawn strokes: the first class's spread, crossed with the width of the gray edge.

`wobble` was set so that Euclidean k-NN scores about as on MNIST, and no other distance was tried.
Predictions, committed before the run, for the gain of exponent 20 over 2:

1. With classes alike and an edge of 2 pixels, it is above 0.
2. With classes alike, it is larger at that edge than at 0.25.
3. At that edge, a tight first class raises it.
4. So does a tight and short one.
5. That class also raises the gain of local scaling.
6. Under local scaling, that class changes the exponent's gain by less than half a point.
"""

import xarray as xr

from neighborlab import ThresholdedKNNClassifier
from study.knn.strokes import FIRST_CLASS, draw_strokes
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces,
    draws: int,
    n: int,
    wobble: float,
    first_classes: dict[str, tuple[float, float]],
    edges: list[float],
    k: int,
    exponents: list[float],
) -> xr.Dataset:
    def study(draw: int, first_class: str, edge: float) -> xr.Dataset:
        X, y = draw_strokes(2 * n, first_class, edge, wobble, draw)

        def score(local_scaling: int, exponent: float) -> xr.Dataset:
            model = ThresholdedKNNClassifier(
                k, 0, exponent, "linear_rooted", local_scaling=local_scaling
            )
            return xr.Dataset({"accuracy": 100 * model.fit(X[:n], y[:n]).score(X[n:], y[n:])})

        return Pieces()(score, local_scaling=[0, k], exponent=exponents)

    return pieces(study, draw=range(draws), first_class=first_classes, edge=edges)


EXPERIMENT = Experiment(
    __file__,
    compute,
    parameters={
        "draws": 20,
        "n": 1000,
        "wobble": 2,
        "first_classes": FIRST_CLASS,
        "edges": [0.25, 1, 2, 3],
        "k": 12,
        "exponents": [2, 20],
    },
    probe={"draws": 1, "n": 60},
)

if __name__ == "__main__":
    EXPERIMENT.make()
