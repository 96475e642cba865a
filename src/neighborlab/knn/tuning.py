"""Choose a setting from the training rows alone."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy.ndimage import convolve1d
from tqdm import tqdm

from .. import _checks as checks
from ..search import NeighborSearch
from ..validation.leaks import refuse_identifiers
from ..validation.rows import Splits, ValidationRows
from ..validation.targets import class_targets
from .classifier import NeighborVoting
from .grid import Grid, check_grid
from .grid_counts import count_correct
from .weights import Weighting

RULES = ("plateau", "best")
DEFAULT_EXPONENTS = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11, 16, 22, 32)
_PLATEAU_RADIUS = 0.07  # As a share of an axis's length.


def choose_setting(scores: xr.DataArray, rule: str = "plateau") -> dict[str, Any]:
    """Pick a setting from a sweep.

    Parameters
    ----------
    scores : xarray.DataArray
        Over `weighting, k, threshold, exponent`, as `sweep` returns.
    rule : {"plateau", "best"}
        "best" takes the highest score. "plateau" takes the highest mean over the settings within 7%
        of each numeric axis, which is less luck. Ties go to the first weighting, and then to the
        smallest values.

    Returns
    -------
    dict
        Labels for `scores.sel`: `weighting`, `k`, `threshold` and `exponent`.
    """
    _check_rule(rule)
    numeric = [dim for dim in scores.dims if dim != "weighting"]
    scores = scores.drop_duplicates(...).sortby(numeric)
    values = scores.values.astype(np.float64)
    for dim in numeric if rule == "plateau" else []:
        window = np.ones(2 * round(_PLATEAU_RADIUS * scores.sizes[dim]) + 1)
        values = convolve1d(values, window, axis=scores.dims.index(dim), mode="nearest")
    at = np.unravel_index(values.argmax(), values.shape)
    return {
        str(dim): scores[dim].values.tolist()[i] for dim, i in zip(scores.dims, at, strict=True)
    }


def _check_rule(rule: str) -> None:
    if rule not in RULES:
        raise ValueError(f"rule must be one of {RULES}, got {rule!r}.")


class ThresholdedKNNClassifierCV(NeighborVoting):
    """Thresholded k-NN that picks its own setting in `fit`, by cross-validation.

    It :ref:`sets copied rows aside <copies>` while it chooses, and then learns from every row. It
    does not depend on the order of the rows.

    Parameters
    ----------
    thresholds : iterable of float, optional
        By default 20 even steps from 0 toward the largest difference of a typical pair of rows.
        Where most rows are copies, they stop short of the closest pair of originals.
    exponents : iterable of float, optional
        By default 15 from 0.25 to 32, evenly spaced in their logarithm.
    ks : iterable of int, optional
        By default 1 to the square root of the number of rows, kept between 5 and 30.
    weightings : iterable of str or callable, optional
        By default all five.
    cv : int, splitter or iterable of splits, optional
        By default leave-one-out, which costs one sweep. If `fit` is given `groups`, the default and
        an int mean folds that keep each group together.
    rule : {"plateau", "best"}
        How to pick from the scores; see :func:`choose_setting`.
    n_jobs : int
        Threads, with -1 for all cores.
    progress : bool
        Show progress bars.

    Attributes
    ----------
    cv_scores_ : xarray.DataArray
        Accuracy over `weighting, k, threshold, exponent`, pooled over the splits.
    best_params_ : dict
        The chosen setting, as arguments of :class:`ThresholdedKNNClassifier`.
    best_score_ : float
        Its accuracy in `cv_scores_`. This is optimistic, since those scores chose it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> model = ThresholdedKNNClassifierCV().fit(*load_iris(return_X_y=True))
    >>> sorted(model.best_params_)
    ['exponent', 'n_neighbors', 'threshold', 'weighting']
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    best_params_: dict[str, Any]
    _rows: np.ndarray

    def __init__(
        self,
        thresholds: Iterable[float] | None = None,
        exponents: Iterable[float] | None = None,
        ks: Iterable[int] | None = None,
        weightings: Iterable[Weighting] | None = None,
        cv: Splits = None,
        rule: str = "plateau",
        n_jobs: int | None = -1,
        progress: bool = False,
    ) -> None:
        self.thresholds = thresholds
        self.exponents = exponents
        self.ks = ks
        self.weightings = weightings
        self.cv = cv
        self.rule = rule
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Score the grid, pick a setting, and keep the training rows."""
        _check_rule(self.rule)
        whole = checks.check_table(X, "X")
        refuse_identifiers(whole, checks.column_names(X))
        targets, classes = class_targets(y, weights=np.ones(len(whole)))
        rows = ValidationRows(whole, targets, groups, self.cv)
        table, labels = whole[rows.kept], rows.labels
        search, splits = NeighborSearch(table), rows.splits()
        available = len(table) - 1 if splits is None else min(len(train) for train, _ in splits)
        grid = self._grid(table, available)
        if self.thresholds is None and len(whole) > 2 * len(table):
            # New rows will mostly repeat these, so no threshold may make two of them look the same.
            closest = search.kneighbors(k=1, exponent=np.inf, n_jobs=self.n_jobs)[0].min()
            grid = grid._replace(threshold=[t for t in grid.threshold if t < closest] or [0.0])
        if splits is None:
            correct = count_correct(search, labels, None, labels, grid, self.n_jobs, self.progress)
        else:
            counts = (
                count_correct(
                    NeighborSearch(table[train]), labels[train], table[test], labels[test],
                    grid, self.n_jobs, progress=False,
                )
                for train, test in tqdm(splits, desc="splits", disable=not self.progress)
            )  # fmt: skip
            correct = sum(counts, next(counts))
        n_scored = len(table) if splits is None else sum(len(test) for _, test in splits)
        scores = (correct / n_scored).rename("accuracy").assign_attrs(n_scored=n_scored)
        chosen = choose_setting(correct, self.rule)
        best_score = scores.drop_duplicates(...).sel(chosen).item()
        chosen["weighting"] = grid.weighting[grid.labels()["weighting"].index(chosen["weighting"])]
        return self._become_fitted(
            X,
            cv_scores_=scores,
            best_score_=best_score,
            best_params_={"n_neighbors": chosen.pop("k"), **chosen},
            classes_=classes,
            n_samples_fit_=len(whole),
            _flags=targets.matrix[rows.all_rows],
            _search=search if len(table) == len(whole) else NeighborSearch(whole[rows.all_rows]),
            _rows=rows.all_rows,
        )

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Find each query's voters, by their row numbers in the table that `fit` was given."""
        distances, rows = super().kneighbors(X, n_neighbors)
        if X is None:
            as_given = self._rows.argsort()
            distances, rows = distances[as_given], rows[as_given]
        return (distances, self._rows[rows]) if return_distance else self._rows[rows]

    def _setting(self) -> dict[str, Any]:
        return self.best_params_

    def _grid(self, X: np.ndarray, available: int) -> Grid:
        largest_k = min(available, int(np.clip(np.sqrt(len(X)), 5, 30)))
        return check_grid(
            default_thresholds(X) if self.thresholds is None else self.thresholds,
            DEFAULT_EXPONENTS if self.exponents is None else self.exponents,
            range(1, largest_k + 1) if self.ks is None else self.ks,
            self.weightings,
            available,
        )


def default_thresholds(X: np.ndarray) -> np.ndarray:
    """Past a typical pair's largest difference, most distances are zero and row order decides."""
    first, second = np.random.default_rng(0).integers(len(X), size=(2, 200))
    peaks = np.array(
        [np.abs(X[a] - X[b].astype(float)).max() for a, b in zip(first, second, strict=True)]
    )
    typical = np.quantile(peaks[peaks > 0], 0.5, method="higher") if peaks.any() else 0.0
    return np.unique(typical * np.arange(20) / 20)
