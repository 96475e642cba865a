"""The splits of the image sets and numeric tables on which the self-tuning k-NN was designed."""

import numpy as np
from sklearn.datasets import make_classification

from ..data import Labeled, distinct_rows

IMAGES = ["mnist", "fashion", "kmnist", "kannada", "dig", "notmnist", "quickdraw", "usps"]


def split(name: str, seed: int, most: int, stand_in: bool = False) -> tuple[Labeled, Labeled]:
    """Shuffle the distinct rows, and train on two thirds. Each part has at most `most` rows.

    A probe downloads nothing, and takes a synthetic `stand_in`: a wide one for images.
    """
    if stand_in:
        width = 120 if name in IMAGES else 8
        X, y = make_classification(3 * most, width, n_informative=4, n_classes=3, random_state=0)
    else:
        X, y = distinct_rows(name)
    rows, n = np.random.default_rng(seed).permutation(len(y)), min(most, 2 * len(y) // 3)
    return (X[rows[:n]], y[rows[:n]]), (X[rows[n : n + most]], y[rows[n : n + most]])
