"""Tests of why thresholds and exponents gain, on the blocks of `knn_blocks`, with one fixed vote."""

import numpy as np
import xarray as xr

from neighborlab import ThresholdedKNNClassifier, sweep
from study.knn.blocks import BLOCKS, mnist_block
from study.knn.edits import EDITS, edit_images
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces,
    blocks: int,
    sizes: list[int],
    seed: int,
    k: int,
    edits: list[str],
    thresholds: list[float],
    exponents: list[float],
) -> xr.Dataset:
    def accuracy(block: int, edit: str, thresholds: list, exponents: list) -> xr.DataArray:
        (X, y), _, (queries, truth) = mnist_block(block, sizes, seed)
        X, queries = np.split(edit_images(np.vstack([X, queries]), edit, block), [len(X)])
        grid: dict = {"thresholds": thresholds, "exponents": exponents, "ks": k}
        correct = sweep(X, y, queries, truth, **grid, weightings="linear_rooted", progress=False)
        return 100 * correct.squeeze(drop=True) / len(truth)

    def edited(block: int, edit: str) -> xr.Dataset:
        return xr.Dataset({"accuracy": accuracy(block, edit, thresholds, [2, 20])})

    def unedited(block: int) -> xr.Dataset:
        found = accuracy(block, "original", [0], exponents)
        return xr.Dataset({"by_exponent": found.rename(exponent="power")})

    def ones(block: int, exponent: float, local_scaling: int) -> xr.Dataset:
        (X, y), _, (queries, truth) = mnist_block(block, sizes, seed)
        knn = ThresholdedKNNClassifier(k, 0, exponent, "linear_rooted", local_scaling=local_scaling)
        answers = knn.fit(X, y).predict(queries)
        without = knn.fit(X[y != 1], y[y != 1]).score(queries[truth != 1], truth[truth != 1])
        found = {"with_ones": 100 * np.mean(answers == truth), "without_ones": 100 * without}
        return xr.Dataset(found | {"mistaken_for_1": np.sum((answers == 1) & (truth != 1))})

    result = pieces(edited, block=range(blocks), edit=edits)
    result.update(pieces(unedited, block=range(blocks)))
    return result.merge(pieces(ones, block=range(blocks), exponent=[2, 20], local_scaling=[0, k]))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={
        **BLOCKS,
        "k": 12,
        "edits": list(EDITS),
        "thresholds": [0, 0.3, 0.85],
        "exponents": [1, 1.4, 2, 2.8, 4, 5.6, 8, 11, 20, 40, 100],
    },
    probe={"blocks": 2, "sizes": [120, 10, 40]},
)

if __name__ == "__main__":
    EXPERIMENT.make()
