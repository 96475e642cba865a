"""How well an embedding keeps the neighborhoods and the distances of its input."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist

from .. import _checks as checks
from .._jit import kernel
from ..search import BatchSearch, NeighborSearch
from .metrics import minkowski_form

MAX_SPEARMAN_POINTS = 15_000


def neighborhood_overlap(
    x: ArrayLike,
    embedding: ArrayLike,
    k_max: int = 200,
    *,
    metric: str = "euclidean",
    per_point: bool = False,
    new: ArrayLike | None = None,
    placed: ArrayLike | None = None,
) -> np.ndarray:
    """Return the share of a point's k nearest neighbors that the embedding keeps.

    Parameters
    ----------
    x : array-like of shape (n_points, n_features)
        The data. Its neighbors are found exactly.
    embedding : array-like of shape (n_points, n_components)
        The same points on the map.
    k_max : int
        The largest neighborhood, below `n_points`. A point is never its own neighbor.
    metric : {"euclidean", "manhattan", "chebyshev", "cosine"}
        The distance between rows of `x`. In the embedding it is always Euclidean.
    per_point : bool
        Whether to return a row for each point, in place of their mean.
    new : array-like of shape (n_new, n_features), optional
        Other points. If given, they are the ones scored, by their neighbors among the mapped points.
    placed : array-like of shape (n_new, n_components), optional
        Where the `new` points lie on the map, as :func:`place_points` returns them.

    Returns
    -------
    ndarray of shape (k_max,), or with `per_point`, (points scored, k_max)
        The overlap at k = 1, 2, ..., `k_max`.

    Examples
    --------
    >>> x, embedding = [[0], [1], [3], [7]], [[0], [2], [3], [7]]
    >>> neighborhood_overlap(x, embedding, k_max=2).tolist()
    [0.75, 1.0]
    >>> neighborhood_overlap(x, embedding, k_max=1, per_point=True).tolist()
    [[1.0], [0.0], [1.0], [1.0]]
    """
    columns = checks.column_names(x)
    x, embedding = check_pair(x, embedding)
    if new is None and placed is None:
        asked = spots = None
    elif new is None or placed is None:
        raise ValueError("Pass both `new` and `placed`, or neither.")
    else:
        asked = checks.check_queries(new, "new", x.shape[1], columns, densify=True)
        spots = checks.check_queries(placed, "placed", embedding.shape[1], None)
        if len(asked) != len(spots):
            raise ValueError(f"new has {len(asked)} rows, but placed has {len(spots)}.")
        asked, _ = minkowski_form(asked, metric)
    n = len(x if asked is None else asked)
    k_max = checks.check_count(k_max, "k_max", available=len(x) - (asked is None))
    checks.check_limit("neighbors (points × k_max)", n * k_max, checks.MAX_NEIGHBOR_PAIRS)
    x, exponent = minkowski_form(x, metric)
    before = BatchSearch(NeighborSearch(x), [0], [exponent], k_max)
    after = BatchSearch(NeighborSearch(embedding), [0], [2], k_max)
    counts = np.zeros((n if per_point else 1, k_max))
    for part, shared in before.in_chunks(_count_chunk, asked, -1, after, spots):
        if per_point:
            counts[part] = shared
        else:
            counts += shared.sum(axis=0)
    return _shares(counts, 1) if per_point else _shares(counts[0], n)


def global_spearman(
    x: ArrayLike,
    embedding: ArrayLike,
    n_points: int = 5000,
    random_state: int = 0,
    *,
    metric: str = "euclidean",
) -> float:
    """Return the rank correlation of all pairwise distances, input against embedding.

    Parameters
    ----------
    x : array-like of shape (n, n_features)
        The data.
    embedding : array-like of shape (n, n_components)
        The same points on the map.
    n_points : int
        The size of the sample whose pairs are compared. Smaller inputs are used whole.
    random_state : int
        Picks the sample. Keep it fixed when comparing embeddings.
    metric : str
        The distance between rows of `x`, as in :func:`neighborhood_overlap`.

    Examples
    --------
    >>> round(global_spearman([[0], [1], [3]], [[0], [-2], [-6]]), 6)
    1.0
    """
    x, embedding = check_pair(x, embedding)
    n_points = min(checks.check_count(n_points, "n_points"), len(x))
    checks.check_limit("n_points", n_points, MAX_SPEARMAN_POINTS)
    sample = np.random.default_rng(random_state).choice(len(x), n_points, replace=False)
    first = _centered_ranks(*minkowski_form(x[sample], metric))
    second = _centered_ranks(embedding[sample], 2)
    if n_points < 3 or not (first.any() and second.any()):
        raise ValueError("x and embedding must each have pairs of points at different distances.")
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def overlap_of_neighbors(
    first: np.ndarray, second: np.ndarray, per_point: bool = False
) -> np.ndarray:
    """Return the overlap at every k of two equally long lists of each point's neighbors."""
    if first.shape != second.shape or min(first.min(), second.min()) < 0:
        raise ValueError("first and second must be row numbers in arrays of one shape.")
    counts = _count_shared(first, second)
    if per_point:
        return _shares(counts.astype(np.float64), 1)
    return _shares(counts.sum(axis=0, dtype=np.float64), len(first))


def _count_chunk(
    before: BatchSearch,
    points: np.ndarray | range,
    part: slice,
    after: BatchSearch,
    spots: np.ndarray | None,
) -> np.ndarray:
    on_map = points if spots is None else spots[part]
    return _count_shared(before.neighbors(points).rows, after.neighbors(on_map).rows)


def _shares(shared: np.ndarray, n_points: int) -> np.ndarray:
    """Turn counts into overlaps in place, since a row for each point can be large."""
    np.cumsum(shared, axis=-1, out=shared)
    shared /= n_points * np.arange(1, shared.shape[-1] + 1)
    return shared


@kernel
def _count_shared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Count each point's neighbors on both lists, by the later of their two places."""
    n, k = first.shape
    counts, place = np.zeros((n, k), np.uint8), np.full(max(first.max(), second.max()) + 1, k)
    for point in range(n):
        for j in range(k):
            place[first[point, j]] = j
        for j in range(k):
            other = place[second[point, j]]
            if other < k:
                counts[point, max(j, other)] += 1
        for j in range(k):
            place[first[point, j]] = k
    return counts


def _centered_ranks(points: np.ndarray, exponent: float) -> np.ndarray:
    """Rank the pairs' distances in place. SciPy's ranking holds several copies of them."""
    origin, unit = checks.standard_frame(points)
    distances = pdist((points - origin) / unit, "minkowski", p=exponent)
    _replace_by_ranks(distances, distances.argsort())
    return distances


@kernel
def _replace_by_ranks(values: np.ndarray, order: np.ndarray) -> None:
    start = 0
    for stop in range(1, len(values) + 1):
        if stop == len(values) or values[order[stop]] != values[order[start]]:
            for tied in range(start, stop):
                values[order[tied]] = (start + stop - len(values)) / 2
            start = stop


def check_pair(x: ArrayLike, embedding: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the same points in two spaces. Where all coincide, row order alone would decide."""
    x = checks.check_table(x, "x", min_rows=2, densify=True)
    embedding = checks.check_table(embedding, "embedding", densify=True)
    if len(x) != len(embedding):
        raise ValueError(f"x has {len(x)} rows, but embedding has {len(embedding)}.")
    for name, points in (("x", x), ("embedding", embedding)):
        if (points.min(axis=0) == points.max(axis=0)).all():
            raise ValueError(f"All rows of {name} are identical, so none is nearer than another.")
    return x, embedding
