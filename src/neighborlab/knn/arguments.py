"""Checks of the labels and of the grid of settings."""

from collections.abc import Sized
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .. import _checks as checks
from .weights import WEIGHTINGS, check_weighting

MAX_SETTINGS = 100_000_000
MAX_AXIS_LENGTH = 10_000


def check_grid(
    thresholds: Any, exponents: Any, ks: Any, weightings: Any, X: np.ndarray, available: int
) -> dict[str, list[Any]]:
    """Return the four checked axes, with the defaults filled in."""
    if thresholds is None:
        thresholds = (float(X.max()) - float(X.min()) or 1.0) * np.arange(101) / 100
    given = {
        "weightings": WEIGHTINGS if weightings is None else weightings,
        "ks": range(1, max(1, min(20, available)) + 1) if ks is None else ks,
        "thresholds": thresholds,
        "exponents": np.arange(1, 201) / 10 if exponents is None else exponents,
    }
    axes = {name: _as_sequence(values, name) for name, values in given.items()}
    ks = [checks.check_count(k, "ks", available=available) for k in islice(axes["ks"], 10**5)]
    size = len(axes["thresholds"]) * len(axes["exponents"]) * max(*ks, len(ks))
    size *= max(len(WEIGHTINGS), len(axes["weightings"]))
    what = "settings in the grid (thresholds × exponents × largest k × 5 weightings)"
    checks.check_limit(what, size, MAX_SETTINGS, "Use a coarser grid.")
    for name, values in axes.items():
        checks.check_limit(name, len(values), MAX_AXIS_LENGTH)
    return {
        "weighting": [WEIGHTINGS[check_weighting(w, "weightings")] for w in axes["weightings"]],
        "k": ks,
        "threshold": [checks.check_number(t, "thresholds") for t in axes["thresholds"]],
        "exponent": [checks.check_exponent(p, "exponents") for p in axes["exponents"]],
    }


def _as_sequence(values: Any, name: str) -> Any:
    values = values.values if isinstance(values, xr.DataArray) else values
    if isinstance(values, str) or not np.iterable(values):
        values = [values[()] if isinstance(values, np.ndarray) else values]
    elif not isinstance(values, Sized):
        values = list(islice(values, MAX_AXIS_LENGTH + 1))
    if len(values) == 0:
        raise ValueError(f"{name} is empty.")
    return values


def check_labels(y: Any, name: str, n_rows: int) -> np.ndarray:
    """Return one class label for each of `n_rows` rows."""
    try:
        # NumPy would turn a NaN in a list of strings into the label "nan".
        if y is not None and pd.isna(np.asarray(y, dtype=object)).any():
            raise ValueError("Input contains NaN: some labels are missing.")
        labels = column_or_1d(y, warn=True)
        check_classification_targets(np.unique(labels).repeat(3))  # Silent on rare classes.
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name}: {error}") from error
    if len(labels) != n_rows:
        raise ValueError(
            f"Found inconsistent numbers of samples: {name} has {len(labels)}, for {n_rows} rows."
        )
    return labels


def encode_labels(y_test: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Number the test labels as the training classes are, with -1 for a label unseen there."""
    if isinstance(y_test[0], str) != isinstance(classes[0], str):
        raise ValueError("y_train and y_test must both be text or both be numbers.")
    number_of = {label: number for number, label in enumerate(classes.tolist())}
    return np.array([number_of.get(label, -1) for label in y_test.tolist()])
