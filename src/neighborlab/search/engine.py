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
from .ranking import Ranking
from .scan import is_plain
from .single import nearest, tree_wins
from .spaces import Space

Answer = TypeVar("Answer")
Queries = np.ndarray | range  # A range stands for those rows, each left out of its own list.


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
        The range of its widest column, which is the unit of the votes' weights.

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
            share = self._space(1).widest / self._lattice.top
            self.span = float(np.ptp(self._lattice.values[[0, -1]])) * share
        else:
            is_short = table.dtype.kind == "f" and table.dtype.itemsize <= 4
            self._values = np.array(table, np.float32 if is_short else np.float64, order="C")
            checks.check_values(self._values, "X")  # Kernels run on the copy.
            self.span = self._space(0).widest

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

        Parameters
        ----------
        queries : array-like of shape (n_queries, n_features), optional
            By default the rows themselves, each left out of its own list.
        k, threshold, exponent, n_jobs
            As in :class:`ThresholdedKNNClassifier`, where `k` is `n_neighbors`.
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
        plan = Plan(self, [threshold], [checks.check_exponent(exponent)], k)
        n = self.shape[0] if points is None else len(points)
        checks.check_limit("neighbors (queries × k)", n * k, checks.MAX_NEIGHBOR_PAIRS)
        distances, rows = np.empty((n, k)), np.empty((n, k), np.intp)
        chunks = plan.in_chunks(_roots_and_rows, points, n_jobs)
        for part, found in _with_progress(chunks, n) if progress else chunks:
            distances[part], rows[part] = found
        return distances, rows

    def check_queries(self, queries: ArrayLike, name: str) -> np.ndarray:
        """Check that queries have this table's columns."""
        return checks.check_queries(queries, name, self.shape[1], self.columns)

    def locate(self, queries: Queries) -> Iterator[tuple[Space, np.ndarray, np.ndarray]]:
        """Yield each space that the queries call for, which of them do, and those in its unit."""
        everyone = np.arange(len(queries))
        if isinstance(queries, range):
            own = self._values[queries.start : queries.stop]
            on_levels = self._lattice is not None
            yield self._space(on_levels), everyone, own.astype(np.int16 if on_levels else float)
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


class Plan:
    """A search at a grid of rising, distinct thresholds and exponents, perhaps one of each."""

    def __init__(
        self, search: NeighborSearch, thresholds: ArrayLike, exponents: ArrayLike, k: int
    ) -> None:
        self.search, self.k = search, k
        self.thresholds, self.exponents = np.array(thresholds, float), np.array(exponents, float)
        self._settings = len(self.thresholds) * len(self.exponents)

    def __sizeof__(self) -> int:
        # joblib sends an argument to Dask once, not with every task, if it reports a large size.
        return 4096 + self.search.shape[0] * self.search.shape[1]

    def rankings(self, queries: Queries) -> Iterator[tuple[np.ndarray, Ranking, np.ndarray]]:
        """Yield batches: which queries, their lists, and each (query, threshold, exponent)'s list."""
        excluded = np.array(queries) if isinstance(queries, range) else np.full(len(queries), -1)
        for space, members, points in self.search.locate(queries):
            thresholds, own = space.convert(self.thresholds), excluded[members]
            if self._is_single(space):
                setting = float(thresholds[0]), float(self.exponents[0]), self.k
                lists = nearest(space, points, own, *setting)
                found = iter([(members, lists, np.arange(len(members)).reshape(-1, 1, 1))])
            else:
                grid = GridSearch(space, thresholds, self.exponents, self.k)
                size = max(1, (1 << 19) // max(self._settings * self.k, 4 * len(space.values)))
                batches = (slice(i, i + size) for i in range(0, len(members), size))
                found = ((members[b], *grid.rank(points[b], own[b])) for b in batches)
            for batch, lists, at in found:
                yield batch, lists._replace(scales=lists.scales * space.step), at

    def lists(self, queries: Queries) -> Ranking:
        """Return a list for each query, at a single setting."""
        members, parts, _ = zip(*self.rankings(queries), strict=True)
        if len(parts) == 1:
            return parts[0]
        return Ranking.join(list(parts)).take(np.argsort(np.concatenate(members)))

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
        """On long rows of bytes, a grid's counts are cheaper than rough powers, even for one setting."""
        plain = is_plain(space.convert(self.thresholds)[0], self.exponents[0])
        return self._settings == 1 and (plain or not space.on_levels or len(space.low) < 200)

    def _chunk_size(self) -> int:
        """About half a second's queries, so that Ctrl-C is prompt."""
        space = self.search._space(self.search._lattice is not None)
        (n, width), steep = self.search.shape, np.sum(self.exponents > STEEP)
        setting = space.convert(self.thresholds)[0], self.exponents[0]
        nanoseconds = (150 + 4 * width + 25 * self._settings) * (self.k + 8)
        if not self._is_single(space):
            per_value = (0.3 if space.on_levels else 3) + 10 * steep
            nanoseconds += n * (width * per_value + 4 * len(self.exponents))
        elif tree_wins(space, *setting):
            nanoseconds += 100 * 2**width + 50 * np.log2(space.tree.n)  # Built before any thread.
        else:
            nanoseconds += n * width * (0.05 if is_plain(*setting) else 0.5)
        return int(np.clip(5e8 / nanoseconds, 1, min(50_000, max(1, (1 << 21) // self.k))))


def _with_progress(chunks: Iterator[tuple[slice, Any]], n: int) -> Iterator[tuple[slice, Any]]:
    with tqdm(desc="neighbors", total=n, leave=False, delay=2) as bar:
        for part, answer in chunks:
            bar.update(part.stop - part.start)
            yield part, answer


def _roots_and_rows(plan: Plan, queries: Queries, _: slice) -> tuple[np.ndarray, np.ndarray]:
    lists = plan.lists(queries)
    return lists.roots(), lists.rows
