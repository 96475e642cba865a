"""Thresholded k-NN as a scikit-learn classifier."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks as checks
from ..search import NeighborSearch, Plan, Ranking
from . import hubs
from .arguments import check_labels
from .base import Classifier
from .votes import class_totals, slots, winners
from .weights import Weighting, check_weighting, shares


class Ballot(NamedTuple):
    """What a vote needs beside the search. `log_radii` are there under local scaling."""

    k: int
    weighting: Weighting
    labels: np.ndarray
    n_classes: int
    log_radii: np.ndarray | None

    def voters(self, plan: Plan, queries: np.ndarray | range) -> tuple[Ranking, float]:
        """Return the lists that vote, and the unit of their distances."""
        lists = plan.lists(queries)
        if self.log_radii is None:
            return lists, plan.search.span
        return hubs.rescaled(lists, self.log_radii[lists.rows], self.k), plan.search.span**0.5


class NeighborVoting(Classifier):
    """Prediction at one setting, which a subclass supplies."""

    n_jobs: int | None
    classes_: np.ndarray
    _labels: np.ndarray
    _search: NeighborSearch

    def _setting(self) -> dict[str, Any]:
        raise NotImplementedError

    def _radii(self) -> np.ndarray | None:
        return None

    def _n_listed(self, k: int) -> int:
        """How many of the nearest rows the search must find, for `k` of them to vote."""
        return k

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Find each query's nearest training rows, ordered by (distance, row).

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features), optional
            Without it, the queries are the training rows, each left out of its own list.
        n_neighbors : int, optional
            By default, the classifier's.
        return_distance : bool
            Whether to return the distances as well.

        Returns
        -------
        distances, rows : ndarray of shape (n_queries, n_neighbors)
            As from :meth:`NeighborSearch.kneighbors`. Under local scaling, the distances are
            the scaled ones.
        """
        distances, parts = zip(*self._in_chunks(_neighbors, X, n_neighbors), strict=True)
        rows = np.concatenate(parts, dtype=np.intp)
        return (np.concatenate(distances), rows) if return_distance else rows

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the class with the most weight. A tie goes to the first in sorted order."""
        won = np.concatenate(self._in_chunks(_predict, X))
        return self.classes_[won]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each class's share of the vote, in the order of `classes_`."""
        return np.concatenate(self._in_chunks(_predict_proba, X))

    def _in_chunks(self, work: Callable[..., Any], X: Any, k: int | None = None) -> list[Any]:
        self._check_columns(X)
        setting, search, log_radii = self._setting(), self._search, self._radii()
        queries = None if X is None and work is _neighbors else search.check_queries(X, "X")
        n, available = (
            search.shape[0] if queries is None else len(queries),
            search.shape[0] - (queries is None),
        )
        k = setting["n_neighbors"] if k is None else k
        k = checks.check_count(k, "n_neighbors", available=available)
        n_classes, limit = len(self.classes_), checks.MAX_NEIGHBOR_PAIRS
        checks.check_limit("neighbors (queries × k)", n * k, limit)
        if work is _predict_proba:
            checks.check_limit("probabilities (queries × classes)", n * n_classes, limit)
        listed = min(available, self._n_listed(k))
        plan = Plan(search, [setting["threshold"]], [setting["exponent"]], listed)
        ballot = Ballot(k, setting["weighting"], self._labels, n_classes, log_radii)
        return [answer for _, answer in plan.in_chunks(work, queries, self.n_jobs, ballot)]


def _neighbors(plan: Plan, queries: np.ndarray | range, _: slice, ballot: Ballot) -> tuple:
    lists, _span = ballot.voters(plan, queries)
    return lists.roots(), lists.rows


def _predict(plan: Plan, queries: np.ndarray, _: slice, ballot: Ballot) -> np.ndarray:
    return _winners(*ballot.voters(plan, queries), ballot)


def _predict_proba(plan: Plan, queries: np.ndarray, _: slice, ballot: Ballot) -> np.ndarray:
    lists, span = ballot.voters(plan, queries)
    weights = shares(lists, span, ballot.weighting)
    proba = class_totals(ballot.labels[lists.rows], weights, ballot.n_classes)
    # Normalizing can move a near tie by a rounding error, which must not change the winner.
    won = _winners(lists, span, ballot)
    moved = np.flatnonzero(proba.argmax(axis=1) != won)
    proba[moved, won[moved]] = np.nextafter(proba[moved].max(axis=1), 1)
    return np.minimum(proba, 1)


def _winners(lists: Ranking, span: float, ballot: Ballot) -> np.ndarray:
    asked = [ballot.weighting]
    won = winners(lists, ballot.labels[lists.rows], span, asked, [ballot.k])
    return won[:, slots(asked).index(ballot.weighting), -1].copy()


class ThresholdedKNNClassifier(NeighborVoting):
    """k-NN whose distance sums `|a - b| ** exponent` over the differences above `threshold`.

    Parameters
    ----------
    n_neighbors : int
        The number of voters, k.
    threshold : float
        In the units of the data. A difference that is no larger is ignored.
    exponent : float
        Above 0. At infinity the distance is the largest difference.
    weighting : str or callable
        One of `WEIGHTINGS`, or a function from the voters' rooted distances (queries, k), in units
        of the training range, to their weights.
    n_jobs : int
        Threads, with -1 for all cores.
    local_scaling : int
        If above 0, correct for hubs: divide the rooted distance to a training row by the square
        root of that row's mean distance to this many nearest others. A row with that many copies takes
        the smallest such mean above 0.
    n_candidates : int, optional
        How many of the nearest rows local scaling ranks again. By default 600, or twice k if that
        is more.

    Attributes
    ----------
    classes_ : ndarray
        The training labels, sorted.

    Examples
    --------
    >>> from neighborlab.datasets import load_mnist
    >>> X_train, y_train, X_test, y_test = load_mnist(n_train=1000, n_test=1000)
    >>> ThresholdedKNNClassifier(n_neighbors=1).fit(X_train, y_train).score(X_test, y_test)
    0.828
    """

    _log_radii: dict[tuple, np.ndarray | None]

    def __init__(
        self,
        n_neighbors: int = 5,
        threshold: float = 0.0,
        exponent: float = 2.0,
        weighting: Weighting = "average",
        n_jobs: int | None = -1,
        local_scaling: int = 0,
        n_candidates: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.threshold = threshold
        self.exponent = exponent
        self.weighting = weighting
        self.n_jobs = n_jobs
        self.local_scaling = local_scaling
        self.n_candidates = n_candidates

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check the training rows, and keep a copy."""
        k, search = self._setting()["n_neighbors"], NeighborSearch(X)
        classes, labels = np.unique(check_labels(y, "y", search.shape[0]), return_inverse=True)
        checks.check_count(k, "n_neighbors", available=len(labels))
        log_radii, distance = None, (self.threshold, self.exponent)
        if self.local_scaling:
            m = checks.check_count(self.local_scaling, "local_scaling", available=len(labels) - 1)
            log_radii = hubs.find_log_radii(search, m, *distance, self.n_jobs)
        return self._become_fitted(
            X,
            classes_=classes,
            n_samples_fit_=len(labels),
            _labels=labels.astype(np.int32),
            _search=search,
            _log_radii={(self.local_scaling, *distance): log_radii},
        )

    def _radii(self) -> np.ndarray | None:
        key = self.local_scaling, self.threshold, self.exponent
        if self.local_scaling and key not in self._log_radii:
            raise ValueError("local_scaling or the distance has changed since `fit`. Fit again.")
        return self._log_radii.get(key)

    def _n_listed(self, k: int) -> int:
        if not self.local_scaling:
            return k
        if self.n_candidates is None:
            return max(hubs.CANDIDATES, 2 * k)
        return max(checks.check_count(self.n_candidates, "n_candidates"), k)

    def _setting(self) -> dict[str, Any]:
        return {
            "n_neighbors": checks.check_count(self.n_neighbors, "n_neighbors"),
            "threshold": checks.check_number(self.threshold, "threshold"),
            "exponent": checks.check_exponent(self.exponent),
            "weighting": check_weighting(self.weighting),
        }
