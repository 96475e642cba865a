"""Data beyond the digits, prepared for t-SNE as its own field would prepare it."""

from functools import lru_cache

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale

from ..data import DATA_SETS, TABLES, Labeled, images
from .maps import fit_pca

KINDS = {
    "mnist": "digits",
    "cells": "blood cells",
    "genomes": "genomes",
    "adult": "census rows",
    "banking77": "questions",
}
_IMAGES = {"mnist", "fashion", "kmnist", "kannada", "notmnist", "quickdraw", "usps"}
_ADULT_TRAINING_ROWS = 32_561
_DIGITS_ALREADY_MAPPED = 20_000
_VARIABLE_GENES = 1000


def encode_census(frame: pd.DataFrame) -> np.ndarray:
    """The paper's protocol: gaps get the column's mode, numbers are standardized, text is one-hot."""
    filled = frame.fillna(frame.mode().iloc[0])
    numbers, text = filled.select_dtypes("number"), filled.select_dtypes(exclude="number")
    return np.hstack([scale(numbers), pd.get_dummies(text, dtype=float)])


def census(stand_in: bool) -> Labeled:
    """All of Adult in the paper's order, with the test file first."""
    frame, labels = _stand_in_census() if stand_in else DATA_SETS["adult"].load()
    order = np.roll(np.arange(len(labels)), -_ADULT_TRAINING_ROWS)
    return encode_census(pd.DataFrame(frame))[order], labels[order]


@lru_cache(maxsize=1)
def pool(name: str, stand_in: bool) -> Labeled:
    """Return all the rows that may be drawn. In a probe, digits stand in for downloaded data."""
    if name == "adult":
        return census(stand_in)
    if stand_in:
        X, labels = images("mnist", 0, 1000)
        return X[:, 300:420], labels
    X, labels = DATA_SETS[name].load()
    start = _DIGITS_ALREADY_MAPPED * (name == "mnist")
    return X[start:], labels[start:]


def prepare(name: str, X: np.ndarray) -> np.ndarray:
    """Return the input of t-SNE. Genomes, census rows and questions are ready as they are."""
    if name == "cells":
        depth = X.sum(axis=1, keepdims=True)
        X = np.log1p(X / depth * np.median(depth))
        X = X[:, np.argsort(-X.var(axis=0), kind="stable")[:_VARIABLE_GENES]]
    if name == "cells" or name in _IMAGES:
        X = X.astype(float)
        return fit_pca(X).transform(X)
    return scale(X) if name in TABLES else X


def subsample(name: str, draw: int, size: int, draws: int, stand_in: bool) -> Labeled:
    """Return one of `draws` subsamples: disjoint if the data allows, and otherwise independent."""
    X, labels = pool(name, stand_in)
    are_disjoint = draws * size <= len(X)
    order = np.random.default_rng(0 if are_disjoint else draw).permutation(len(X))
    rows = order[draw * size * are_disjoint :][:size]
    return prepare(name, X[rows]), labels[rows]


def _stand_in_census() -> tuple[pd.DataFrame, np.ndarray]:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 6)), columns=list("abcdef"))
    frame["work"] = pd.Series(rng.choice(["x", "y", "z"], 600)).mask(rng.random(600) < 0.1)
    return frame, (frame.a > 0).to_numpy()
