"""Gamma-smoothed affinities for openTSNE."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import KNNIndex

from .. import _checks as checks
from .._parallel import count_workers
from .graph import GraphNeighbors, check_points
from .metrics import adapted, choose_index
from .rows import gamma_rows

MAX_AFFINITIES = 200_000_000
_FAR = 3  # A new point is far out at this many times the radius of the widest neighborhoods.


class GammaSmoothedPerplexityNN(PerplexityBasedNN):
    """t-SNE affinities with each row raised to the power `gamma` before symmetrizing.

    The parameters that are not listed here are those of openTSNE's `PerplexityBasedNN`.

    Parameters
    ----------
    data : array-like or sparse matrix of shape (n_points, n_features)
        The points. Leave it out if `knn_index` is given.
    perplexity : float
        The perplexity of every row before smoothing.
    gamma : float
        1 is standard t-SNE. Below 1 smooths the rows, above 1 sharpens them, and 0 makes them
        uniform. New points are placed with the attribute `gamma`.
    method : str or KNNIndex
        Any that openTSNE takes. The default is :ref:`exact while that is quick <neighbor-search>`,
        and repeatable.
    metric : str or callable
        Under every method, Euclidean distances are not squared, and the cosine distance is one less
        the cosine.

    Attributes
    ----------
    P : sparse matrix of shape (n_points, n_points)
        The affinities that t-SNE fits.
    neighbors_ : ndarray of shape (n_points, n_neighbors)
        Each point's neighbors, nearest first.
    distances_ : ndarray of shape (n_points, n_neighbors)
        The distances to those neighbors. Infinity pads the short rows of a sparse graph.
    rows_ : ndarray of shape (n_points, n_neighbors)
        The smoothed probabilities of those neighbors, before symmetrizing.

    Examples
    --------
    >>> import openTSNE
    >>> x = np.random.default_rng(0).normal(size=(100, 5))
    >>> affinities = GammaSmoothedPerplexityNN(x, perplexity=10, gamma=0.5)
    >>> openTSNE.TSNE().fit(x, affinities=affinities).shape
    (100, 2)
    """

    knn_index: KNNIndex

    def __init__(
        self,
        data: ArrayLike | None = None,
        perplexity: float = 30,
        method: str | KNNIndex = "auto",
        metric: str | Callable[..., float] = "euclidean",
        metric_params: dict[str, Any] | None = None,
        symmetrize: bool = True,
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
        k_neighbors: int | str = "auto",
        knn_kwargs: dict[str, Any] | None = None,
        knn_index: KNNIndex | None = None,
        gamma: float = 1.0,
    ) -> None:
        # The parent's constructor is not called: it has no hook for computing the rows.
        self.gamma = checks.check_number(gamma, "gamma")
        checks.check_number(perplexity, "perplexity", positive=True)
        if (data is None) == (knn_index is None):
            raise ValueError("Pass either `data` or `knn_index`, and not both.")
        self.symmetrize, self.n_jobs, self.verbose = symmetrize, count_workers(n_jobs), verbose
        self.knn_kwargs = knn_kwargs
        self._columns = getattr(knn_index, "columns", checks.column_names(data))
        if data is not None:
            points = check_points(data, metric, "data")
            k = neighbor_count(k_neighbors, perplexity, points.shape[0], points.shape[0] - 1)
            if isinstance(method, KNNIndex):
                knn_index = method
            else:
                knn_index = choose_index(
                    points, k, method, metric, metric_params=metric_params, n_jobs=self.n_jobs,
                    random_state=random_state, verbose=verbose, knn_kwargs=knn_kwargs,
                )  # fmt: skip
        self.knn_index = knn_index = adapted(knn_index)
        self._neighbors, self._distances = self._checked(*knn_index.build())
        self._replace_own_rows()
        self._set_rows(perplexity, knn_index.k)
        radii = self._distances.max(axis=1, initial=0, where=np.isfinite(self._distances))
        self._reach = _FAR * np.quantile(radii, 0.999) or np.inf

    def set_perplexity(self, new_perplexity: float) -> None:
        """Recompute `P` at another perplexity, with the same gamma and no new search."""
        checks.check_number(new_perplexity, "new_perplexity", positive=True)
        if new_perplexity == self.perplexity:
            return
        if new_perplexity > self.knn_index.k:
            raise RuntimeError(  # The type that openTSNE raises here.
                f"new_perplexity = {new_perplexity} needs more than the {self.knn_index.k} "
                "neighbors that were found. Create new affinities."
            )
        k = neighbor_count("auto", new_perplexity, self.n_samples, self.knn_index.k)
        self._set_rows(new_perplexity, k)

    def to_new(
        self,
        data: ArrayLike,
        perplexity: float | None = None,
        return_distances: bool = False,
        k_neighbors: int | str = "auto",
    ) -> Any:
        """Return new points' smoothed affinities to the mapped ones. `transform` calls this."""
        perplexity = self.perplexity if perplexity is None else perplexity
        checks.check_number(perplexity, "perplexity", positive=True)
        points = self.check_new(data)
        k = neighbor_count(k_neighbors, perplexity, points.shape[0], self.n_samples)
        neighbors, distances = self._checked(*self.knn_index.query(points, k))
        if n_far := np.sum(distances[:, 0] > self._reach):
            warnings.warn(
                f"{n_far} of the {len(distances)} new points lie far from all the mapped ones, but "
                "the map will show them among the rest. Were they prepared in the same way?",
                stacklevel=2,
            )
        perplexity = self.check_perplexity(perplexity, distances.shape[1])
        P = self._sparse(neighbors, _ragged_rows(distances, perplexity, self.gamma))
        return (P, neighbors, distances) if return_distances else P

    def check_new(self, data: ArrayLike) -> np.ndarray | sp.csr_array:
        """Return new points as the search takes them."""
        if isinstance(self.knn_index, GraphNeighbors):
            return check_points(data, "precomputed", "data")
        # An index over precomputed distances keeps no data, and takes one column for each point.
        width = self.knn_index.data.shape[1] if hasattr(self.knn_index, "data") else self.n_samples
        return checks.check_queries(data, "data", width, self._columns, densify=True)

    def forget_lists(self) -> None:
        """Free each point's neighbors, distances and row. Mapping and placing do not need them."""
        del self.neighbors_, self.distances_, self.rows_, self._neighbors, self._distances

    def _set_rows(self, perplexity: float, k: int) -> None:
        self.perplexity = perplexity
        self.effective_perplexity_ = self.check_perplexity(perplexity, k)
        self.neighbors_, self.distances_ = self._neighbors[:, :k], self._distances[:, :k]
        self.rows_ = _ragged_rows(self.distances_, self.effective_perplexity_, self.gamma)
        P = self._sparse(self.neighbors_, self.rows_)
        self.P = P + P.T if self.symmetrize else P
        self.P.data /= self.P.data.sum()

    def _sparse(self, neighbors: np.ndarray, rows: np.ndarray) -> sp.csr_matrix:
        starts = np.arange(0, rows.size + 1, rows.shape[1])
        shape = (len(rows), self.n_samples)
        return sp.csr_matrix(
            (rows.flatten(), neighbors.astype(np.int32).ravel(), starts), shape=shape
        )

    def _checked(self, neighbors: ArrayLike, distances: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows = np.asarray(neighbors)
        if rows.shape != np.shape(distances) or rows.dtype.kind not in "iu":
            raise ValueError("The search must give one row number for each distance.")
        if rows.min() < 0 or rows.max() >= self.n_samples:
            raise ValueError(f"The search gave row numbers outside 0..{self.n_samples - 1}.")
        return rows.astype(np.int32), np.array(distances, dtype=np.float64)

    def _replace_own_rows(self) -> None:
        """Approximate searches drop each point's first hit, which among copies is another point."""
        own = np.flatnonzero((self._neighbors == np.arange(self.n_samples)[:, None]).any(axis=1))
        if len(own) and not hasattr(self.knn_index, "data"):
            raise ValueError(f"knn_index lists point {own[0]} as its own neighbor.")
        if len(own):
            k = self.knn_index.k
            rows, distances = self._checked(*self.knn_index.query(self.knn_index.data[own], k + 1))
            others = np.argsort(rows == own[:, None], axis=1, kind="stable")[:, :k]
            self._neighbors[own] = np.take_along_axis(rows, others, axis=1)
            self._distances[own] = np.take_along_axis(distances, others, axis=1)


def _ragged_rows(distances: np.ndarray, perplexity: float, gamma: float) -> np.ndarray:
    """Return `gamma_rows`, with no weight where an infinite distance pads a short row."""
    lengths = np.sum(distances != np.inf, axis=1)
    if lengths.min() == distances.shape[1]:
        return gamma_rows(distances, perplexity, gamma)
    rows = np.zeros_like(distances)
    for length in np.unique(lengths):
        alike = lengths == length
        rows[alike, :length] = gamma_rows(distances[alike, :length], perplexity, gamma)
    return rows


def neighbor_count(requested: int | str, perplexity: float, n_points: int, available: int) -> int:
    """Return how many neighbors a row has: by default, three times the perplexity."""
    if requested == "auto":
        requested = max(1, int(min(available, 3 * perplexity)))
    k = checks.check_count(requested, "k_neighbors", available=available)
    checks.check_limit("neighbors (points × k)", n_points * k, MAX_AFFINITIES)
    return k
