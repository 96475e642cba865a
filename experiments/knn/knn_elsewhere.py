"""Thresholds, exponents, votes and local scaling on nine large data sets and 32 tables.

These predictions were committed before the run. Three changes should gain on the six sets of strokes,
and lose on Fashion-MNIST, on Banking77 and on the tables' mean: exponent 20, a high threshold (step
17), and tuning the exponent above 2 in place of up to 2. Exponent 20 should gain more than a point on
USPS, and less on the other strokes. Local scaling should gain everywhere. Linear rooted should beat
the average and both reciprocal votes, each with its own k.
"""

from typing import Any

import xarray as xr

from neighborlab import ThresholdedKNNClassifier, choose_setting, sweep
from neighborlab.knn.tuning import default_thresholds
from study.data import Labeled
from study.knn import elsewhere
from study.knn.blocks import COARSE, VOTES, average_nearest_breaks_ties
from study.stored import Experiment, Pieces


def tuned(train: Labeled, test: Labeled, families: dict, **grid: Any) -> tuple[xr.DataArray, ...]:
    """Let each family choose among its labels by leave-one-out. Return its score, and the grid's."""
    seen = sweep(*train, **grid, progress=False)
    fresh = 100 * sweep(*train, *test, **grid, progress=False) / len(test[1])
    scores = [fresh.sel(choose_setting(seen.sel(labels))).item() for labels in families.values()]
    return xr.DataArray(scores, {"family": list(families)}), fresh


def compute(
    pieces: Pieces,
    n_sets: int,
    blocks: int,
    sizes: list[int],
    exponents: list[float],
    votes: dict,
    k: int,
    weighting: str,
    stand_in: bool,
) -> xr.Dataset:
    distances = {
        "Euclidean": {"threshold": [0], "exponent": [2]},
        "threshold and exponent": {},
        "threshold only": {"exponent": [2]},
        "above 2": {"threshold": [0], "exponent": [p for p in exponents if p > 2]},
        "up to 2": {"threshold": [0], "exponent": [p for p in exponents if p <= 2]},
    }
    sixth = average_nearest_breaks_ties
    each_vote = {name: {"weighting": [name]} for name in [*votes["weightings"], sixth.__name__]}
    six_votes = votes | {"weightings": [*votes["weightings"], sixth]}

    def one_way(train: Labeled, test: Labeled) -> xr.Dataset:
        steps = default_thresholds(train[0])
        by_distance, fresh = tuned(
            train, test, distances, thresholds=steps, exponents=exponents, **votes
        )
        by_vote, _ = tuned(train, test, each_vote, thresholds=[0], exponents=[2], **six_votes)
        fixed = fresh.sel(weighting=weighting, k=k, drop=True)
        scaled = ThresholdedKNNClassifier(k, weighting=weighting, local_scaling=k).fit(*train)
        return xr.Dataset(
            {
                "tuned": xr.concat([by_distance, by_vote], "family"),
                "by_exponent": fixed.sel(threshold=0, drop=True),
                # In twentieths of a typical pair's largest difference.
                "by_threshold": ("step", fixed.sel(exponent=2).values),
                "local_scaling": 100 * scaled.score(*test),
            },
            {"step": range(len(steps))},
        )

    def study(dataset: str, block: int) -> xr.Dataset:
        ways = elsewhere.halves(dataset, block, blocks, sizes, stand_in)
        return xr.concat([one_way(*way) for way in ways], "way").mean("way")

    return pieces(study, dataset=elsewhere.NAMES[:n_sets], block=range(blocks))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=elsewhere.NAMES,
    parameters={
        "n_sets": 41,
        "blocks": 5,
        "sizes": [300, 1000],
        "exponents": COARSE["exponents"],
        "votes": VOTES,
        "k": 12,
        "weighting": "linear_rooted",
        "stand_in": False,
    },
    probe={"n_sets": 10, "blocks": 1, "sizes": [20, 40], "stand_in": True},
)

if __name__ == "__main__":
    EXPERIMENT.make()
