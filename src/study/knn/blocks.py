"""The 20 disjoint blocks of MNIST on which Seeley's study is repeated, and the grids of settings."""

from functools import lru_cache
from typing import Any

import numpy as np

from neighborlab import WEIGHTINGS
from neighborlab.datasets import load_mnist

from ..data import Labeled

# The chapters subtract one experiment from another block by block, so all must cut the same ones.
BLOCKS: dict[str, Any] = {"blocks": 20, "sizes": [1000, 1000, 950], "seed": 0}
# The defaults of `sweep` on pixels, spelled out so that a stored result records them.
WHOLE: dict[str, Any] = {
    "thresholds": [i / 100 for i in range(101)],
    "exponents": [i / 10 for i in range(1, 201)],
}
VOTES: dict[str, Any] = {"ks": list(range(1, 21)), "weightings": list(WEIGHTINGS)}
# Part of the whole grid, with exponents about evenly spaced in their logarithm.
COARSE: dict[str, Any] = {
    "thresholds": [i / 20 for i in range(20)],
    "exponents": [0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0, 11.0, 16.0, 20.0],
}


@lru_cache(maxsize=1)
def _training_digits() -> Labeled:
    X, y, _, _ = load_mnist(n_test=0)
    return np.rint(X * 255).astype(np.uint8), y


def mnist_block(block: int, sizes: list[int], seed: int) -> list[Labeled]:
    """Return one of many disjoint random blocks of the training images, cut into parts.

    The first 1,000 images, which Seeley's study trains on, are in no block.
    """
    levels, y = _training_digits()
    shuffled = np.random.default_rng(seed).permutation(np.arange(1000, len(y)))
    if block < 0 or (block + 1) * sum(sizes) > len(shuffled):
        raise ValueError(f"There is no block {block} of {sum(sizes)} images.")
    parts = np.split(shuffled[block * sum(sizes) :], np.cumsum(sizes))[:-1]
    return [(levels[rows] / 255, y[rows]) for rows in parts]


def average_nearest_breaks_ties(distances: np.ndarray) -> np.ndarray:
    """The plain average, except that a tie goes to the tied class with the nearest voter."""
    # Each bonus outweighs all later ones together, and all of them less than one vote.
    return np.broadcast_to(1 + 0.25 * 0.5 ** np.arange(distances.shape[1]), distances.shape)
