"""Thresholded k-NN as a scikit-learn classifier."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from .. import _checks as checks
from .._estimator import Estimator
from ..search import BatchSearch, NeighborSearch
from ..validation.targets import check_labels, class_flags
from . import local_scaling as local
from .tally import heaviest_class
from .voters import Voters, find_voters, weighted_means
from .weights import Weighting, check_weighting


class _Vote(NamedTuple):
    """How a chunk of queries gets its answers. `flags` holds the training rows' classes."""

    k: int
    weighting: Weighting
    local_scaling: local.LocalScaling | None
    flags: sp.csr_array

    def neighbors(self, voters: Voters) -> tuple[np.ndarray, np.ndarray]:
        return voters.neighbors.roots(), voters.rows

    def winners(self, voters: Voters) -> np.ndarray:
        classes = self.flags.indices[voters.rows].astype(np.int32)
        return heaviest_class(classes, voters.weights(self.weighting))

    def probabilities(self, voters: Voters) -> np.ndarray:
        return weighted_means(voters.rows, voters.weights(self.weighting), self.flags)


def _answer_chunk(
    batches: BatchSearch, queries: np.ndarray | range, _: slice, vote: _Vote, answer: Callable
) -> Any:
    return answer(vote, find_voters(batches, queries, vote.k, vote.local_scaling))


class NeighborVoting(ClassifierMixin, Estimator):
    """Prediction at one setting, which a subclass supplies."""

    n_jobs: int | None
    classes_: np.ndarray
    _flags: sp.csr_array
    _search: NeighborSearch

    def _setting(self) -> dict[str, Any]:
        raise NotImplementedError

    def _scaling(self) -> local.LocalScaling | None:
        return None

    def _n_to_find(self, k: int) -> int:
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
        distances : ndarray of shape (n_queries, n_neighbors)
            As from :meth:`NeighborSearch.kneighbors`. Under local scaling, the distances are
            the scaled ones. Left out unless `return_distance` is true.
        rows : ndarray of shape (n_queries, n_neighbors)
        """
        distances, parts = zip(*self._in_chunks(_Vote.neighbors, X, n_neighbors), strict=True)
        rows = np.concatenate(parts, dtype=np.intp)
        return (np.concatenate(distances), rows) if return_distance else rows

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the class with the most weight. A tie goes to the first in sorted order."""
        won = np.concatenate(self._in_chunks(_Vote.winners, X))
        return self.classes_[won]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each class's share of the vote, in the order of `classes_`."""
        return np.concatenate(self._in_chunks(_Vote.probabilities, X))

    def _in_chunks(self, answer: Callable, X: Any, k: int | None = None) -> list[Any]:
        self._check_columns(X)
        setting, search = self._setting(), self._search
        if X is None and answer is _Vote.neighbors:
            queries, n_queries, available = None, search.shape[0], search.shape[0] - 1
        else:
            queries = search.check_queries(X, "X")
            n_queries, available = len(queries), search.shape[0]
        k = setting["n_neighbors"] if k is None else k
        k = checks.check_count(k, "n_neighbors", available=available)
        n_classes, limit = len(self.classes_), checks.MAX_NEIGHBOR_PAIRS
        checks.check_limit("neighbors (queries × k)", n_queries * k, limit)
        if answer is _Vote.probabilities:
            checks.check_limit("probabilities (queries × classes)", n_queries * n_classes, limit)
        vote = _Vote(k, setting["weighting"], self._scaling(), self._flags)
        n_to_find = min(available, self._n_to_find(k))
        batches = BatchSearch(search, [setting["threshold"]], [setting["exponent"]], n_to_find)
        chunks = batches.in_chunks(_answer_chunk, queries, self.n_jobs, vote, answer)
        return [found for _, found in chunks]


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

    _fitted_scaling: local.LocalScaling | None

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
        scaling = None
        if self.local_scaling:
            others = len(labels) - 1
            n_nearest = checks.check_count(self.local_scaling, "local_scaling", available=others)
            scaling = local.LocalScaling(
                search, n_nearest, self.threshold, self.exponent, self.n_jobs
            )
        return self._become_fitted(
            X,
            classes_=classes,
            n_samples_fit_=len(labels),
            _flags=class_flags(labels, len(classes)),
            _search=search,
            _fitted_scaling=scaling,
        )

    def _scaling(self) -> local.LocalScaling | None:
        if not self.local_scaling:
            return None
        scaling = self._fitted_scaling
        if not scaling or scaling.setting != (self.local_scaling, self.threshold, self.exponent):
            raise ValueError("local_scaling or the distance has changed since `fit`. Fit again.")
        return scaling

    def _n_to_find(self, k: int) -> int:
        if not self.local_scaling:
            return k
        if self.n_candidates is None:
            return max(local.CANDIDATES, 2 * k)
        return max(checks.check_count(self.n_candidates, "n_candidates"), k)

    def _setting(self) -> dict[str, Any]:
        return {
            "n_neighbors": checks.check_count(self.n_neighbors, "n_neighbors"),
            "threshold": checks.check_number(self.threshold, "threshold"),
            "exponent": checks.check_exponent(self.exponent),
            "weighting": check_weighting(self.weighting),
        }
