"""Small tables that the tests of several folders share."""

import numpy as np


def doubled_noise():
    rng = np.random.default_rng(0)
    return np.tile(rng.normal(size=(150, 5)), (2, 1)), np.tile(rng.integers(2, size=150), 2)


def survey(seed, n=1000):
    rng = np.random.default_rng(seed)
    X = rng.integers(2, size=(n, 3))
    y = np.where(rng.random(n) < 0.85, X[:, 0], 1 - X[:, 0])
    return X[y.argsort(kind="stable")], np.sort(y)


def subjects():
    """Five near copies of each of 20 subjects, whose labels have nothing to do with their rows."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(20), 5)
    return rng.normal(size=(20, 4))[groups] + rng.normal(0, 0.01, (100, 4)), groups % 4, groups
