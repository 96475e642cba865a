"""Choose the neighbor search for affinities, so that a metric means the same under every method."""

from collections.abc import Callable
from typing import Any

import numpy as np
from openTSNE.affinity import get_knn_index
from openTSNE.nearest_neighbors import HNSW, Annoy, KNNIndex, NNDescent

from .._checks import standard_frame
from .._parallel import count_threads
from .approximate import ApproximateNeighbors
from .graph import GraphNeighbors
from .index import ThresholdedNeighbors

EXPONENTS = {
    **dict.fromkeys(["euclidean", "l2", "cosine"], 2.0),
    **dict.fromkeys(["manhattan", "l1", "cityblock", "taxicab"], 1.0),
    **dict.fromkeys(["chebyshev", "infinity"], np.inf),
}
# Rows² × columns up to which an exact search is quick: some ten seconds on two cores.
MOST_EXACT_WORK = 5e11


def choose_index(
    points: Any,
    k: int,
    method: str,
    metric: str | Callable[..., float],
    *,
    n_jobs: int | None,
    verbose: bool,
    metric_params: dict[str, Any] | None = None,
    random_state: int | np.random.RandomState | None = None,
    knn_kwargs: dict[str, Any] | None = None,
) -> KNNIndex:
    """Return the search that `method` asks for. "auto" is exact while that is quick, and repeats."""
    if metric == "precomputed":
        return GraphNeighbors(points, k)
    exponent, on_sphere = _exponent_of(metric, metric_params or {}), metric == "cosine"
    rows = on_unit_sphere(points) if on_sphere else points
    use_faiss = method == "auto" and exponent == 2 and len(points) * points.size > MOST_EXACT_WORK
    if method in ("auto", "exact") and exponent is not None and not use_faiss:
        index = ThresholdedNeighbors(rows, k, exponent=exponent, n_jobs=n_jobs)
        index.verbose = verbose
        return Adapted(index, points, on_sphere) if on_sphere else index

    origin, unit = (0.0, 1.0) if exponent is None or on_sphere else standard_frame(points)
    rows = _in_frame(rows, origin, unit)
    if use_faiss:
        return Adapted(
            ApproximateNeighbors(rows, k, n_jobs, verbose), points, on_sphere, origin, unit
        )
    if exponent in (1, 2):  # openTSNE's searches know these under one name each.
        metric, metric_params = "manhattan" if exponent == 1 else "euclidean", None
    if method == "auto":  # They repeat only with a seed and one thread.
        n_jobs, random_state = 1, random_state or 0
    n_threads = count_threads(n_jobs)
    index = get_knn_index(
        rows, method, k, metric, metric_params, n_threads, random_state, verbose, knn_kwargs
    )
    return Adapted(index, points, on_sphere, origin, unit)


def _exponent_of(metric: object, parameters: dict[str, Any]) -> float | None:
    """Return the exponent under which this package's search finds the metric's neighbors, if any."""
    if metric in ("minkowski", "p") and set(parameters) <= {"p"}:
        return parameters.get("p", 2.0)
    return None if parameters else EXPONENTS.get(str(metric))


def minkowski_form(points: np.ndarray, metric: str) -> tuple[np.ndarray, float]:
    """Return rows and an exponent whose distance orders neighbors as `metric` does on `points`."""
    if not isinstance(metric, str) or metric not in EXPONENTS:
        raise ValueError(f"metric must be one of {sorted(EXPONENTS)}, got {metric!r}.")
    return on_unit_sphere(points) if metric == "cosine" else points, EXPONENTS[metric]


def adapted(index: KNNIndex) -> KNNIndex:
    """Return a caller's own index, with its distances converted if it is an approximate one."""
    return Adapted(index, index.data) if isinstance(index, Annoy | HNSW | NNDescent) else index


def on_unit_sphere(points: np.ndarray) -> np.ndarray:
    """Return rows of length 1, whose squared distances are twice their cosine distances.

    A row of zeros has no direction. It gets an axis of its own, at a right angle to all the others.
    """
    rows = points.astype(np.float64)
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    rows = np.hstack([rows / np.where(peaks > 0, peaks, 1), peaks == 0])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Adapted(KNNIndex):
    """An index over transformed points, which takes and answers in the terms of the original."""

    def __init__(
        self,
        index: KNNIndex,
        data: np.ndarray,
        on_sphere: bool = False,
        origin: np.ndarray | float = 0.0,
        unit: float = 1.0,
    ) -> None:
        self.index, self.on_sphere, self.origin, self.unit = index, on_sphere, origin, unit
        self.data, self.n_samples, self.k = data.copy(), index.n_samples, index.k
        self.metric = "cosine" if on_sphere else index.metric

    def build(self) -> tuple[np.ndarray, np.ndarray]:
        return self._converted(*self.index.build())

    def query(self, query: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        rows = on_unit_sphere(query) if self.on_sphere else query
        return self._converted(*self.index.query(_in_frame(rows, self.origin, self.unit), k))

    def _converted(self, rows: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances = np.asarray(found, np.float64)
        if isinstance(self.index, HNSW) and self.index.metric in ("euclidean", "l2"):
            distances = np.sqrt(distances)
        if self.on_sphere or (isinstance(self.index, Annoy) and self.index.metric == "cosine"):
            distances = distances**2 / 2
        if self.metric == "cosine":
            distances = np.maximum(distances, 0)  # One less a cosine can round to below zero.
        return rows, distances * self.unit


def _in_frame(points: np.ndarray, origin: np.ndarray | float, unit: float) -> np.ndarray:
    if unit != 1 or np.any(origin):
        points = (points.astype(np.float64) - origin) / unit
    # The approximate searches square their input in float32.
    if float(np.abs(points).max()) > 1e15:
        raise ValueError("data has values too large for an approximate search.")
    return np.array(points, np.float32 if points.dtype == np.float32 else np.float64, order="C")
