"""The whole grid on all of MNIST: 60,000 training and 10,000 test images."""

import numpy as np
import xarray as xr

from neighborlab import sweep
from neighborlab.datasets import load_mnist
from study.knn.blocks import VOTES, WHOLE
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces, n_train: int, n_test: int, parts: int, grid: dict, votes: dict
) -> xr.Dataset:
    X_train, y_train, X_test, y_test = load_mnist(n_train, n_test)

    def score(part: int) -> xr.Dataset:
        test = X_test[part::parts], y_test[part::parts]
        return sweep(X_train, y_train, *test, **grid | votes, progress=False).to_dataset()

    return pieces(score, part=range(parts)).sum("part").astype(np.int32)


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={"n_train": 60_000, "n_test": 10_000, "parts": 20, "grid": WHOLE, "votes": VOTES},
    probe={
        "n_train": 1500,
        "n_test": 60,
        "parts": 2,
        "grid": {"thresholds": [0, 0.2, 0.85], "exponents": [0.3, 2, 20]},
    },
)

if __name__ == "__main__":
    EXPERIMENT.make()
