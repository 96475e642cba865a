"""Score a whole grid of settings in one pass over the data."""

from collections.abc import Iterable

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from .. import _checks as checks
from ..search import NeighborSearch
from ..validation.copies import find_originals
from ..validation.leaks import refuse_identifiers
from ..validation.targets import check_labels
from .grid import check_grid
from .grid_counts import count_correct
from .weights import Weighting


def sweep(
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike | None = None,
    y_test: ArrayLike | None = None,
    *,
    thresholds: Iterable[float] | None = None,
    exponents: Iterable[float] | None = None,
    ks: Iterable[int] | None = None,
    weightings: Iterable[Weighting] | None = None,
    n_jobs: int | None = -1,
    progress: bool = True,
) -> xr.DataArray:
    """Count the right answers of thresholded k-NN at every setting of a grid.

    Parameters
    ----------
    X_train : array-like
        Numeric training rows.
    y_train : array-like
        Their labels.
    X_test : array-like, optional
        The rows to score. Without them, each training row is scored with itself left out.
        :ref:`Copies <copies>` are then set aside, and ties still go to the earlier row.
    y_test : array-like, optional
        The labels of `X_test`.
    thresholds : iterable of float, optional
        In the units of the data. By default `R * i / 100` for `i` from 0 to 100, where `R` is the
        range of the widest training column.
    exponents : iterable of float, optional
        Above 0, and may be infinite. By default `i / 10` for `i` from 1 to 200.
    ks : iterable of int, optional
        Numbers of voters. By default 1 to 20, or to as many as the training rows allow.
    weightings : iterable of str or callable, optional
        By default all five of `WEIGHTINGS`. A function is labeled with its `__name__`.
    n_jobs : int
        Threads, with -1 for all cores. Under `joblib.parallel_config`, that backend's workers.
    progress : bool
        Show a progress bar once the sweep has run for a second.

    Returns
    -------
    xarray.DataArray
        Counts over `weighting, k, threshold, exponent`, out of the attribute `n_scored`.

    Examples
    --------
    >>> from neighborlab.datasets import load_mnist
    >>> data = load_mnist(n_train=1000, n_test=1000)
    >>> correct = sweep(*data, thresholds=[0], exponents=[2, 20], progress=False)
    >>> int(correct.sel(weighting="average", k=1, threshold=0, exponent=2))
    828
    """
    X = checks.check_table(X_train, "X_train")
    refuse_identifiers(X, checks.column_names(X_train))
    classes, labels = np.unique(check_labels(y_train, "y_train", len(X)), return_inverse=True)
    if X_test is None and y_test is None:
        rows = np.unique(find_originals(X, labels).place, return_index=True)[1]
        if len(rows) < len(X):
            X, labels = X[np.sort(rows)], labels[np.sort(rows)]
        queries, truth = None, labels
    elif X_test is None or y_test is None:
        raise ValueError("Pass both X_test and y_test, or neither to leave one out.")
    else:
        queries = checks.check_queries(X_test, "X_test", X.shape[1], checks.column_names(X_train))
        truth = _number_labels(check_labels(y_test, "y_test", len(queries)), classes)
    search = NeighborSearch(X)
    if thresholds is None:
        thresholds = search.span * np.arange(101) / 100
    grid = check_grid(thresholds, exponents, ks, weightings, len(X) - (queries is None))
    return count_correct(search, labels, queries, truth, grid, n_jobs, progress)


def _number_labels(y_test: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Number the test labels as the training classes are, with -1 for a label unseen there."""
    if isinstance(y_test[0], str) != isinstance(classes[0], str):
        raise ValueError("y_train and y_test must both be text or both be numbers.")
    number_of = {label: number for number, label in enumerate(classes.tolist())}
    return np.array([number_of.get(label, -1) for label in y_test.tolist()])
