"""The rows and the splits on which a setting is chosen or an accuracy is estimated."""

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, GroupKFold, StratifiedGroupKFold, check_cv

from .._checks import check_column, is_quantity
from .arguments import check_labels
from .copies import find_originals
from .leaks import warn_of_series

Split = tuple[np.ndarray, np.ndarray]
Splits: TypeAlias = int | BaseCrossValidator | Iterable[Split] | None


class TuningRows:
    """A table's rows without its copies, in an order that owes nothing to the file's.

    `kept` lists those rows, and `labels` and `groups` belong to them. A final model learns from
    `all_rows`, which are the kept ones and then the copies, and from `all_labels`.
    """

    def __init__(self, X: np.ndarray, y: ArrayLike, groups: ArrayLike | None, cv: Splits) -> None:
        self._X, self._y = X, check_labels(y, "y", len(X))
        self._groups = None if groups is None else check_column(groups, "groups", len(X))
        self.classes, labels = np.unique(self._y, return_inverse=True)
        if self._y.dtype.kind in "iuf" and is_quantity(self._y):
            raise ValueError(
                f"y looks like a quantity, not classes: it has {len(self.classes)} different numbers "
                f"in {len(X)} rows. Group the values, or name the classes with text."
            )
        self.kept, copies, _ = find_originals(X, labels, self._groups)
        self.all_rows = np.concatenate([self.kept, copies])
        self.all_labels = labels[self.all_rows].astype(np.int32)
        self.labels, self._cv = self.all_labels[: len(self.kept)], cv
        self.groups = None if self._groups is None else self._groups[self.kept]
        if len(self.kept) == 1:
            raise ValueError("X has 1 sample, copies aside, and cross-validation needs at least 2.")
        if groups is None and (cv is None or isinstance(cv, Integral)):
            warn_of_series(X, labels, np.sort(self.kept))

    def splits(self) -> list[Split] | None:
        """Return splits of the kept rows, or None for leave-one-out."""
        cv = self._cv
        if cv is None and self.groups is None:
            return None
        if cv is None or isinstance(cv, Integral):
            if self.groups is not None:
                most = min(5, max(2, len(np.unique(self.groups))))
                return group_splits(self.labels, self.groups, most if cv is None else int(cv))
            return list(check_cv(cv, self.labels, classifier=True).split(self.kept, self.labels))
        # A splitter of the caller's may rest on the file's order, as one by time does.
        given = check_cv(cv, self._y, classifier=True).split(self._X, self._y, self._groups)
        splits = [(self._among_kept(train), self._among_kept(test)) for train, test in given]
        splits = [(train, test) for train, test in splits if len(train) and len(test)]
        if not splits:
            raise ValueError("cv gave no splits.")
        return splits

    def _among_kept(self, rows: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.kept, np.arange(len(self.all_rows))[rows]))


def group_splits(
    labels: np.ndarray, groups: np.ndarray, n_splits: int, random_state: int = 0
) -> list[Split]:
    """Return folds that keep each group together and, as far as they can, the classes balanced."""
    options = {"n_splits": n_splits, "shuffle": True, "random_state": random_state}
    splits = list(GroupKFold(**options).split(labels, labels, groups))
    if np.bincount(labels).max() < n_splits:
        return splits
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of rare classes.
        balanced = list(StratifiedGroupKFold(**options).split(labels, labels, groups))
    # With few groups, balancing can leave a fold empty.
    return balanced if all(len(test) for _, test in balanced) else splits
