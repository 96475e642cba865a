"""The data beyond MNIST on which thresholds and exponents are tested, and how it is cut."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.preprocessing import StandardScaler

from ..data import TABLES, Labeled, distinct_rows

STROKES = ["kmnist", "kannada", "dig", "notmnist", "quickdraw", "usps"]
TITLES = {
    "mnist": "MNIST",
    "kmnist": "KMNIST",
    "kannada": "Kannada",
    "dig": "Dig-MNIST",
    "notmnist": "notMNIST",
    "quickdraw": "Quick, Draw!",
    "usps": "USPS",
    "fashion": "Fashion-MNIST",
    "banking77": "Banking77",
}
NAMES = [*TITLES, *TABLES]


def halves(
    name: str, block: int, blocks: int, sizes: list[int], stand_in: bool = False
) -> list[tuple[Labeled, Labeled]]:
    """Cut a block in two, and return both ways to train on one half and score on the other.

    A half has between `sizes[0]` and `sizes[1]` rows if the data is enough for disjoint blocks.
    Otherwise each block is all of it, shuffled anew. Tables are standardized on the training half.
    A probe downloads nothing, and takes a synthetic `stand_in`.
    """
    X, y = make_classification(240, 8, random_state=0) if stand_in else distinct_rows(name)
    n = min(sizes[1], len(y) // (2 * blocks))
    if n >= sizes[0]:
        rows = np.random.default_rng(0).permutation(len(y))[2 * n * block :][: 2 * n]
    else:
        rows = np.random.default_rng(block).permutation(len(y))[: 2 * sizes[1]]
    first, second = np.array_split(rows, 2)
    ways = []
    for train, test in ((first, second), (second, first)):
        scale = StandardScaler().fit(X[train]).transform if name in TABLES else np.asarray
        ways.append(((scale(X[train]), y[train]), (scale(X[test]), y[test])))
    return ways
