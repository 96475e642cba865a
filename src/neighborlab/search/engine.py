"""The search's own copy of the rows, and its work cut into batches of queries."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from .. import _checks as checks
from .._parallel import count_workers, spread
from .exact import STEEP
from .grid import GridSearch
from .lattice import Lattice, precision, snap
from .neighbors import Neighbors
from .scan import is_plain
from .single import nearest, tree_wins
from .spaces import Space

Answer = TypeVar("Answer")
Queries = np.ndarray | range  # A range stands for those rows, each left out of its own list.

_CHUNK_NANOSECONDS, _MOST_QUERIES, _MOST_NEIGHBORS = 5e8, 50_000, 1 << 21
_SHORTLIST_SURPLUS = 8  # About how many rows beyond k a shortlist has.
# Rough nanoseconds on one core of a recent processor. They only size the chunks, and change no answer.
_COST = {
    "row": 150,  # Putting one row of a shortlist in order,
    "row's value": 4,  # with this for each of its values,
    "setting": 25,  # and this for each setting.
    "grid level": 0.3,  # Counting one difference in a grid, on levels
    "grid float": 3,  # or on floats.
    "steep power": 10,  # One difference raised to an exponent above `STEEP`.
    "bound": 4,  # Checking one row's bound at one exponent.
    "leaf": 100,  # Visiting a leaf of the tree,
    "branch": 50,  # and descending one level.
    "scan": 0.05,  # One difference in a scan at exponent 1, 2 or 3,
    "scan power": 0.5,  # or at any other setting.
}


class NeighborSearch:
    """Exact nearest rows under the thresholded distance, with no labels.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The rows to search. The search keeps a copy of its own.

    Attributes
    ----------
    shape : tuple
        That of `X`.
    span : float
        The range of values in the column where that is largest. It is the unit of the votes' weights.

    Examples
    --------
    >>> distances, rows = NeighborSearch([[0], [1], [3]]).kneighbors([[2]], k=2)
    >>> distances.tolist(), rows.tolist()
    ([[1.0, 1.0]], [[1, 2]])
    """

    def __init__(self, X: ArrayLike) -> None:
        self.columns = checks.column_names(X)
        table = checks.check_table(X, "X")
        self.shape, self._eps = table.shape, precision(table.dtype)
        self._spaces: dict[tuple[int, float], Space] = {}
        self._lattice: Lattice | None = None
        if snapped := snap(table):
            self._lattice, self._values = snapped
            share = self._space(1).span / self._lattice.top
            self.span = float(np.ptp(self._lattice.values[[0, -1]])) * share
        else:
            is_short = table.dtype.kind == "f" and table.dtype.itemsize <= 4
            self._values = np.array(table, np.float32 if is_short else np.float64, order="C")
            checks.check_values(self._values, "X")  # Kernels run on the copy.
            self.span = self._space(0).span

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_spaces": {}}

    def kneighbors(
        self,
        queries: ArrayLike | None = None,
        k: int = 5,
        threshold: float = 0.0,
        exponent: float = 2.0,
        n_jobs: int | None = -1,
        progress: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find each query's nearest rows, ordered by (distance, row).

        `threshold`, `exponent` and `n_jobs` are as in :class:`ThresholdedKNNClassifier`.

        Parameters
        ----------
        queries : array-like of shape (n_queries, n_features), optional
            By default the rows themselves, each left out of its own list.
        k : int
            How many rows to find for each query.
        progress : bool
            Show a progress bar once the search has run for two seconds.

        Returns
        -------
        distances : ndarray of shape (n_queries, k)
            Rooted, in the units of the data, as in scikit-learn. At exponents near 0 a root can
            pass the largest float and read `inf`; the order and the votes are still right.
        rows : ndarray of shape (n_queries, k)
        """
        points = None if queries is None else self.check_queries(queries, "queries")
        k = checks.check_count(k, "k", available=self.shape[0] - (points is None))
        threshold = checks.check_number(threshold, "threshold")
        batches = BatchSearch(self, [threshold], [checks.check_exponent(exponent)], k)
        n = self.shape[0] if points is None else len(points)
        checks.check_limit("neighbors (queries × k)", n * k, checks.MAX_NEIGHBOR_PAIRS)
        distances, rows = np.empty((n, k)), np.empty((n, k), np.intp)
        chunks = batches.in_chunks(_roots_and_rows, points, n_jobs)
        for part, found in _with_progress(chunks, n) if progress else chunks:
            distances[part], rows[part] = found
        return distances, rows

    def check_queries(self, queries: ArrayLike, name: str) -> np.ndarray:
        """Check that queries have this table's columns."""
        return checks.check_queries(queries, name, self.shape[1], self.columns)

    def locate(self, queries: Queries) -> Iterator[tuple[Space, np.ndarray, np.ndarray]]:
        """Sort the queries by the space that can hold them: the rows' levels, finer ones, or floats.

        Yield each such space, the numbers of its queries, and those queries in its unit.
        """
        everyone = np.arange(len(queries))
        if isinstance(queries, range):
            own_rows = self._values[queries.start : queries.stop]
            on_levels = self._lattice is not None
            points = own_rows.astype(np.int16 if on_levels else float)
            yield self._space(on_levels), everyone, points
            return
        # The caller may have changed its array since the check. Kernels get a checked copy.
        queries = checks.check_values(queries.copy(), "queries")
        parts, levels = self._lattice.locate(queries) if self._lattice else (0 * everyone, queries)
        for n_parts in sorted(set(parts.tolist())):
            members = everyone[parts == n_parts]
            points = levels[members] if n_parts else queries[members].astype(np.float64)
            yield self._space(n_parts, precision(queries.dtype)), members, points

    def _space(self, parts: int, eps: float = 0.0) -> Space:
        """Return the rows with each step of their lattice cut into `parts`, or with 0, as floats."""
        key = parts, 0.0 if parts else max(eps, self._eps)
        if key not in self._spaces:
            lattice, values = self._lattice, self._values
            if lattice and parts:
                tolerance = min(1e-3, lattice.tolerance(self._eps) * parts)
                values = values if parts == 1 else values * np.uint8(parts)
                self._spaces[key] = Space(values, lattice.step / parts, tolerance)
            else:
                self._spaces[key] = Space(lattice.values[values] if lattice else values, eps=key[1])
        return self._spaces[key]


class BatchSearch:
    """Finds the k nearest rows for many queries, at one setting or at a grid of them.

    The thresholds must rise and be distinct, and so must the exponents.
    """

    def __init__(
        self, search: NeighborSearch, thresholds: ArrayLike, exponents: ArrayLike, k: int
    ) -> None:
        self.search, self.k = search, k
        self.thresholds, self.exponents = np.array(thresholds, float), np.array(exponents, float)
        self._settings = len(self.thresholds) * len(self.exponents)

    def __sizeof__(self) -> int:
        # joblib sends an argument to Dask once, not with every task, if it reports a large size.
        return 4096 + self.search.shape[0] * self.search.shape[1]

    def neighbors_by_setting(
        self, queries: Queries
    ) -> Iterator[tuple[np.ndarray, Neighbors, np.ndarray]]:
        """Yield batches: the numbers of some queries, lists of neighbors, and which list is whose.

        Settings often share a list. So the last array gives a list's number for each query,
        threshold and exponent.
        """
        excluded = np.array(queries) if isinstance(queries, range) else np.full(len(queries), -1)
        for space, members, points in self.search.locate(queries):
            thresholds, own_rows = space.convert(self.thresholds), excluded[members]
            if self._is_single(space):
                setting = float(thresholds[0]), float(self.exponents[0]), self.k
                neighbors = nearest(space, points, own_rows, *setting)
                found = iter([(members, neighbors, np.arange(len(members)).reshape(-1, 1, 1))])
            else:
                grid = GridSearch(space, thresholds, self.exponents, self.k)
                size = max(1, (1 << 19) // max(self._settings * self.k, 4 * len(space.values)))
                batches = (slice(i, i + size) for i in range(0, len(members), size))
                found = ((members[b], *grid.rank(points[b], own_rows[b])) for b in batches)
            for batch, neighbors, list_numbers in found:
                yield batch, neighbors._replace(scales=neighbors.scales * space.step), list_numbers

    def neighbors(self, queries: Queries) -> Neighbors:
        """Return a list for each query, at a single setting."""
        members, parts, _ = zip(*self.neighbors_by_setting(queries), strict=True)
        if len(parts) == 1:
            return parts[0]
        return Neighbors.join(list(parts)).take(np.argsort(np.concatenate(members)))

    def in_chunks(
        self,
        work: Callable[..., Answer],
        queries: np.ndarray | None,
        n_jobs: int | None,
        *shared: object,
    ) -> Iterator[tuple[slice, Answer]]:
        """Run `work(self, chunk of queries, their slice, *shared)` in parallel, yielding in order.

        No queries means the rows themselves, each left out of its own lists.
        """
        everything = range(self.search.shape[0]) if queries is None else queries
        n, size = len(everything), self._chunk_size()
        # Starting threads takes some milliseconds, so a small job stays whole.
        workers = count_workers(n_jobs, n > size / 50)
        chunks = -(-n // (size * workers)) * workers
        ends = np.unique(np.linspace(0, n, chunks + 1).astype(int)).tolist()
        slices = list(map(slice, ends, ends[1:]))
        jobs = [(self, everything[part], part, *shared) for part in slices]
        for answer, part in zip(spread(work, jobs, workers), slices, strict=True):
            yield part, answer

    def _is_single(self, space: Space) -> bool:
        """Say whether `single` does the search. On wide images `grid` can be faster for one setting too."""
        plain = is_plain(space.convert(self.thresholds)[0], self.exponents[0])
        return self._settings == 1 and (plain or not space.on_levels or len(space.low) < 200)

    def _chunk_size(self) -> int:
        """About half a second's queries, so that Ctrl-C is prompt."""
        space = self.search._space(self.search._lattice is not None)
        size = _CHUNK_NANOSECONDS / self._nanoseconds_per_query(space)
        return int(np.clip(size, 1, min(_MOST_QUERIES, max(1, _MOST_NEIGHBORS // self.k))))

    def _nanoseconds_per_query(self, space: Space) -> float:
        n_rows, width = self.search.shape
        setting = space.convert(self.thresholds)[0], self.exponents[0]
        per_row = _COST["row"] + _COST["row's value"] * width + _COST["setting"] * self._settings
        ordering = per_row * (self.k + _SHORTLIST_SURPLUS)
        if not self._is_single(space):
            per_value = _COST["grid level" if space.on_levels else "grid float"]
            per_value += _COST["steep power"] * np.sum(self.exponents > STEEP)
            return ordering + n_rows * (width * per_value + _COST["bound"] * len(self.exponents))
        if tree_wins(space, *setting):
            # Asking for the tree builds it now, so that the threads do not each build their own.
            return ordering + _COST["leaf"] * 2**width + _COST["branch"] * np.log2(space.tree.n)
        return ordering + n_rows * width * _COST["scan" if is_plain(*setting) else "scan power"]


def _with_progress(chunks: Iterator[tuple[slice, Any]], n: int) -> Iterator[tuple[slice, Any]]:
    with tqdm(desc="neighbors", total=n, leave=False, delay=2) as bar:
        for part, answer in chunks:
            bar.update(part.stop - part.start)
            yield part, answer


def _roots_and_rows(
    batches: BatchSearch, queries: Queries, _: slice
) -> tuple[np.ndarray, np.ndarray]:
    neighbors = batches.neighbors(queries)
    return neighbors.roots(), neighbors.rows
