"""Seeley's study on 20 disjoint blocks: train on one part, choose on a second, score on a third."""

import xarray as xr
from sklearn.preprocessing import normalize

from neighborlab import ThresholdedKNNClassifier, ThresholdedKNNClassifierCV, choose_setting, sweep
from neighborlab.knn.tuning import DEFAULT_EXPONENTS
from study.data import Labeled
from study.knn.blocks import BLOCKS, VOTES, WHOLE, mnist_block
from study.stored import Experiment, Pieces

# What each contender holds fixed. It tunes all the rest.
CONTENDERS = {
    "threshold and exponent": {},
    "exponent only": {"threshold": [0]},
    "threshold only": {"exponent": [2]},
    "Euclidean": {"threshold": [0], "exponent": [2]},
    "L1": {"threshold": [0], "exponent": [1]},
}


def tune(choosing: xr.DataArray, scoring: xr.DataArray, fixed: dict) -> list[float]:
    """Return the best setting's accuracy on the images that chose it, and on the scoring images."""
    setting = choose_setting(choosing.sel(fixed), "best")
    return [100 * part.sel(setting).item() / part.n_scored for part in (choosing, scoring)]


def leave_one_out_rules(train: Labeled, test: Labeled, grid: dict) -> xr.DataArray:
    """Score what each rule picks from the scores of `ThresholdedKNNClassifierCV`."""
    scores = ThresholdedKNNClassifierCV(**grid, rule="best").fit(*train).cv_scores_
    settings = {rule: choose_setting(scores, rule) for rule in ("plateau", "best")}
    models = [ThresholdedKNNClassifier(s.pop("k"), **s).fit(*train) for s in settings.values()]
    return xr.DataArray([100 * model.score(*test) for model in models], {"rule": list(settings)})


def compute(
    pieces: Pieces, blocks: int, sizes: list[int], seed: int, grid: dict, leave_one_out_grid: dict
) -> xr.Dataset:
    def sweeps(parts: list[Labeled], axes: dict) -> list[xr.DataArray]:
        return [sweep(*parts[0], *part, **axes, progress=False) for part in parts[1:]]

    def study(block: int) -> xr.Dataset:
        parts = mnist_block(block, sizes, seed)
        choosing, scoring = sweeps(parts, grid)
        found = {name: tune(choosing, scoring, fixed) for name, fixed in CONTENDERS.items()}
        # Between rows of unit length, the Euclidean distance finds the same neighbors as the cosine.
        unit_length = [(normalize(X), y) for X, y in parts]
        choosing, scoring = sweeps(unit_length, grid | {"thresholds": [0], "exponents": [2]})
        found["cosine"] = tune(choosing, scoring, {})
        labels = {"distance": list(found), "images": ["choosing", "scoring"]}
        by_rule = leave_one_out_rules(parts[0], parts[2], leave_one_out_grid)
        return xr.Dataset(
            {"accuracy": xr.DataArray(list(found.values()), labels), "by_rule": by_rule}
        )

    return pieces(study, block=range(blocks))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={
        **BLOCKS,
        "grid": WHOLE | VOTES,
        # The classifier's defaults for 1,000 rows. It draws its thresholds from the rows.
        "leave_one_out_grid": {"ks": list(range(1, 31)), "exponents": DEFAULT_EXPONENTS},
    },
    probe={"blocks": 2, "sizes": [100, 40, 30]},
)

if __name__ == "__main__":
    EXPERIMENT.make()
