"""The whole grid on Seeley's 1,000 test images, and on the 9,000 that had no part in choosing."""

import numpy as np
import xarray as xr

from neighborlab import sweep
from neighborlab.datasets import load_fashion_mnist, load_mnist
from study.knn.blocks import VOTES, WHOLE
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces, n_train: int, parts: dict[str, list[int]], grid: dict, votes: dict
) -> xr.Dataset:
    def score(dataset: str, images: str) -> xr.Dataset:
        start, stop = parts[images]
        load = {"mnist": load_mnist, "fashion": load_fashion_mnist}[dataset]
        X_train, y_train, X_test, y_test = load(n_train, stop)
        test = X_test[start:], y_test[start:]
        correct = sweep(X_train, y_train, *test, **grid | votes, progress=False)
        return xr.Dataset({"correct": correct.astype(np.int32), "n_scored": stop - start})

    return pieces(score, dataset=["mnist", "fashion"], images=parts)


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist", "fashion"],
    parameters={
        "n_train": 1000,
        "parts": {"choosing": [0, 1000], "held out": [1000, 10_000]},
        "grid": WHOLE,
        "votes": VOTES,
    },
    probe={
        "parts": {"choosing": [0, 30], "held out": [30, 90]},
        "grid": {"thresholds": [0, 0.2, 0.85], "exponents": [0.3, 2, 20]},
    },
)

if __name__ == "__main__":
    EXPERIMENT.make()
