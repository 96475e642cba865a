"""Choose a setting from the training rows alone."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
import xarray as xr
from scipy.ndimage import convolve1d
from sklearn.model_selection import GroupKFold, check_cv
from tqdm import tqdm

from .arguments import check_grid
from .classifier import NeighborVoting
from .sweep import sweep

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
        of each numeric axis, which is less luck. Ties go to the smallest values.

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

    Parameters
    ----------
    thresholds : iterable of float, optional
        By default 20 even steps from 0 toward the largest difference of a typical pair of rows.
    exponents : iterable of float, optional
        By default 15 from 0.25 to 32, evenly spaced in their logarithm.
    ks : iterable of int, optional
        By default 1 to the square root of the number of rows, kept between 5 and 30.
    weightings : iterable of str, optional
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

    def __init__(
        self,
        thresholds: Iterable[float] | None = None,
        exponents: Iterable[float] | None = None,
        ks: Iterable[int] | None = None,
        weightings: Iterable[str] | None = None,
        cv: Any = None,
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

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Score the grid, pick a setting, and keep all the training rows."""
        _check_rule(self.rule)
        X, y = self._check_training(X, y)
        if len(X) == 1:
            raise ValueError("X has 1 sample, and cross-validation needs at least 2.")
        if self.cv is None and groups is None:
            correct = sweep(X, y, **self._grid(X, len(X) - 1), progress=self.progress)
            n_scored = len(X)
        else:
            splits = self._splits(X, y, groups)
            grid = self._grid(X, min(len(y[train]) for train, _ in splits))
            counts = (
                sweep(X[train], y[train], X[test], y[test], **grid, progress=False)
                for train, test in tqdm(splits, desc="splits", disable=not self.progress)
            )
            correct = sum(counts, next(counts))
            n_scored = sum(len(y[test]) for _, test in splits)
        chosen = choose_setting(correct, self.rule)
        self.cv_scores_ = (correct / n_scored).rename("accuracy").assign_attrs(n_scored=n_scored)
        self.best_score_ = self.cv_scores_.drop_duplicates(...).sel(chosen).item()
        self.best_params_ = {"n_neighbors": chosen.pop("k"), **chosen}
        return self._remember(X, y)

    def _setting(self) -> dict[str, Any]:
        return self.best_params_

    def _splits(self, X: np.ndarray, y: np.ndarray, groups: Any) -> list[tuple[Any, Any]]:
        cv = self.cv
        if groups is not None and (cv is None or isinstance(cv, Integral)):
            cv = GroupKFold(min(5, max(2, len(np.unique(groups)))) if cv is None else cv)
        splits = list(check_cv(cv, y, classifier=True).split(X, y, groups))
        if not splits:
            raise ValueError("cv gave no splits.")
        return splits

    def _grid(self, X: np.ndarray, available: int) -> dict[str, Any]:
        largest_k = min(available, int(np.clip(np.sqrt(len(X)), 5, 30)))
        axes = check_grid(
            default_thresholds(X) if self.thresholds is None else self.thresholds,
            DEFAULT_EXPONENTS if self.exponents is None else self.exponents,
            range(1, largest_k + 1) if self.ks is None else self.ks,
            self.weightings,
            X,
            available,
        )
        return {f"{name}s": values for name, values in axes.items()} | {"n_jobs": self.n_jobs}


def default_thresholds(X: np.ndarray) -> np.ndarray:
    """Past a typical pair's largest difference, most distances are zero and row order decides."""
    first, second = np.random.default_rng(0).integers(len(X), size=(2, 200))
    peaks = np.array(
        [np.abs(X[a] - X[b].astype(float)).max() for a, b in zip(first, second, strict=True)]
    )
    typical = np.quantile(peaks[peaks > 0], 0.5, method="higher") if peaks.any() else 0.0
    return np.unique(typical * np.arange(20) / 20)
