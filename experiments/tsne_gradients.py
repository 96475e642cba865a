"""Why do our smoothed maps keep more near neighbors than the paper's? Make them with its gradient.

The paper's gradient is openTSNE's, which interpolates the repulsion on a grid with three nodes to a
unit. These are the maps of `tsne_mnist_gamma` and `tsne_adult` at gamma 0.5, made with that gradient.

Predicted, after a trial on 10,000 digits: with three nodes the overlaps are the paper's, within 0.005
on the digits and 0.01 on Adult. With five nodes, those on the digits are within 0.005 of ours.
"""

from pathlib import Path

import xarray as xr

from neighborlab import GammaSmoothedPerplexityNN
from study.maps import Atlas
from study.samples import census
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces,
    n: int,
    gamma: float,
    iterations: list[int],
    runs: dict[str, dict],
    stand_in: bool,
) -> xr.Dataset:
    def maps(run: str) -> xr.Dataset:
        is_adult = run.startswith("Adult")
        atlas = Atlas(*census(stand_in)) if is_adult else Atlas.of_images("mnist", 0, n)
        search = "approx" if is_adult else "exact"
        affinities = GammaSmoothedPerplexityNN(atlas.x, 30, search, random_state=1, gamma=gamma)
        embedding = atlas.embed(affinities, iterations, negative_gradient_method="fft", **runs[run])
        return atlas.measure(embedding, spearman_points=50)[["overlap"]]

    return pieces(maps, run=runs)


EXPERIMENT = Experiment(
    Path(__file__),
    compute,
    data=["mnist", "adult"],
    parameters={
        "n": 70_000,
        "gamma": 0.5,
        "iterations": [250, 750],
        "runs": {
            "digits": {"n_interpolation_points": 3},
            "digits, finer grid": {"n_interpolation_points": 5},
            "Adult": {"n_interpolation_points": 3, "initial_momentum": 0.5},
        },
        "stand_in": False,
    },
    probe={"n": 400, "iterations": [10, 10], "stand_in": True},
    tolerance=0.01,
)

if __name__ == "__main__":
    EXPERIMENT.make()
