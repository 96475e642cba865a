"""Neighbors at many settings: rule out, with true bounds, the rows that are a neighbor at none.

1. Rounding each difference down to one of a few sizes, the *cuts*, gives a lower bound on a row's
   distance.
2. The rows with the smallest bounds, the *guesses*, are ranked exactly. Their k-th distance is a
   *limit*: the real k-th neighbor is no farther.
3. A row whose bound is above the limit is no neighbor. For each row, `needed_from` notes the lowest
   threshold at which it passes that check at some exponent.

In units of the largest difference, a distance can only fall as the threshold or the exponent
grows. So one check serves a whole *block* of neighboring settings. It compares a row's bound at the
block's highest threshold and exponent with the limit at its lowest.
"""

import numpy as np

from .._jit import kernel, rough_kernel
from . import counting
from .exact import rank_grid
from .lattice import TOP_LEVEL
from .neighbors import Neighbors
from .spaces import Space

TILE = 1 << 16  # Rows that are bounded at a time.
_RANKED_AT_ONCE = 1 << 22  # Rows times their width, or times the length of an axis.
_EXPONENT_BLOCKS = 24
_IN_PLACE_OF_INFINITY = 32.0  # The exponent of the bounds, where the real one is infinite.
_NEVER = np.iinfo(np.int16).max  # In `needed_from`, a row that is a neighbor at no setting.


class GridSearch:
    """The blocks of one grid, for one space. Thresholds are in the space's unit."""

    def __init__(self, space: Space, thresholds: np.ndarray, exponents: np.ndarray, k: int) -> None:
        self.space, self.thresholds, self.exponents, self.k = space, thresholds, exponents, k
        self.cuts = _cuts(space, thresholds)
        # A block of thresholds shares the first cut that counts.
        first_cuts = np.searchsorted(self.cuts, thresholds, side="right")
        self.first_cuts, self.first_thresholds = np.unique(first_cuts, return_index=True)
        self.first_exponents = _block_starts(exponents, space.on_levels)
        finite = np.where(exponents == np.inf, _IN_PLACE_OF_INFINITY, exponents)
        self.lowest_exponents = finite[self.first_exponents]
        self.highest_exponents = highest = finite[np.append(self.first_exponents, 0)[1:] - 1]
        self.unit = self.cuts.max(initial=space.span if space.on_levels else space.scale)
        # What one difference adds to a bound: (block of exponents, cut).
        self.terms = (self.cuts / self.unit) ** highest[:, None]
        # Guessing at three or four exponents, spread over the range, serves all the others.
        spaced = np.geomspace(highest[0], highest.max(), 5)
        spaced = spaced[[1, 2, 4] if space.on_levels else [0, 1, 2, 4]]
        self.guess_terms = self.terms[np.unique([np.abs(highest - p).argmin() for p in spaced])]

    def rank(self, queries: np.ndarray, excluded: np.ndarray) -> tuple[Neighbors, np.ndarray]:
        """Return lists, and the number of each (query, threshold, exponent)'s list."""
        needed_from = self.shortlists(queries, excluded)
        leaving_out = np.flatnonzero(excluded >= 0)
        needed_from[leaving_out, excluded[leaving_out]] = _NEVER
        longest_axis = max(queries.shape[1], len(self.exponents), len(self.thresholds), 256)
        most = max(4 * self.k, _RANKED_AT_ONCE // longest_axis)
        for q in np.flatnonzero((needed_from != _NEVER).sum(axis=1) > most):
            needed_from[q] = self._thinned(queries[q : q + 1], needed_from[q], most)
        return rank_grid(self.space, queries, needed_from, self.thresholds, self.exponents, self.k)

    def shortlists(self, queries: np.ndarray, excluded: np.ndarray) -> np.ndarray:
        """Return the lowest threshold at which a row may be a neighbor: (query, row)."""
        n = len(self.space.values)
        needed_from = np.zeros((len(queries), n), np.int16)
        for start in range(0, n, TILE):
            stop = min(start + TILE, n)
            if stop - start > 8 * self.k:  # Fewer rows are not worth bounding, and all stay.
                counts = self._counts(queries, start, stop)
                guesses = np.full(needed_from.shape, _NEVER, np.int16)
                tile = counts, self.first_cuts, start, stop
                _mark_first_guesses(*tile, self.guess_terms, self.k, excluded, guesses)
                limits, last_rows = self._limits(queries, guesses)
                _mark_rows_within_limits(
                    *tile, self.terms, limits, last_rows, self.first_thresholds, needed_from
                )
        return needed_from

    def _counts(self, queries: np.ndarray, start: int, stop: int) -> np.ndarray:
        """Count the differences that round down to each cut: (query, cut, row)."""
        if not self.space.on_levels:
            values = self.space.values[start:stop]
            return counting.count_floats(values, queries, self.cuts, self.space.eps)
        blocks = self.space.blocks[start // counting.BLOCK : -(-stop // counting.BLOCK)]
        inside = np.zeros((len(queries), blocks.shape[1]), np.uint8)
        inside[:, : queries.shape[1]] = queries.clip(0, TOP_LEVEL)  # This can only lower a bound.
        return counting.count_levels(blocks, inside, self.cuts.astype(np.uint8))

    def _limits(self, queries: np.ndarray, guesses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each block's limit, and the last row that could still be a neighbor in it."""
        exponents = self.exponents[self.first_exponents]
        corners = self.thresholds[self.first_thresholds], exponents
        neighbors, list_numbers = rank_grid(self.space, queries, guesses, *corners, self.k)
        log_farthest = neighbors.log_farthest()[list_numbers] - np.log(self.unit)
        # Differences above the unit grow with the exponent, so the limit must grow as they can.
        log_excess = np.log(np.maximum(1, self.space.reach(queries) / self.unit))
        low, high = self.lowest_exponents, self.highest_exponents
        logs = low * log_farthest + (high - low) * log_excess[:, None, None]
        # At infinity the limit is on the largest difference, which every column may have.
        logs[:, :, exponents == np.inf] += np.log(queries.shape[1])
        # The allowance covers rounding, which grows with the exponent, and underflow.
        limits = np.exp(np.minimum(logs + 1e-4 + 1e-11 * high, 700)) + 1e-300
        # Once k rows lie at distance zero, no later row can displace them.
        last_rows = neighbors.rows[list_numbers[:, :, 0], -1].astype(np.int64)
        return limits, np.where(log_farthest[:, :, 0] == -np.inf, last_rows, len(self.space.values))

    def _thinned(self, query: np.ndarray, needed_from: np.ndarray, most: int) -> np.ndarray:
        """Rank a long shortlist in pieces, carrying over the rows that have made a list so far."""
        rows, kept = np.flatnonzero(needed_from != _NEVER), np.full_like(needed_from, _NEVER)
        for start in range(0, len(rows), most):
            kept[rows[start : start + most]] = 0
            grid = self.thresholds, self.exponents, self.k
            neighbors, _ = rank_grid(self.space, query, kept[None], *grid)
            kept[:] = _NEVER
            kept[neighbors.rows] = 0
        return kept


def _cuts(space: Space, thresholds: np.ndarray) -> np.ndarray:
    """Choose the sizes of difference that the bounds tell apart, in rising order."""
    if not space.on_levels:
        cuts = counting.float_cuts(space.scale)
        return cuts[cuts > thresholds[0]]
    differences = np.abs(np.diff(space.sample, axis=0))
    differences = np.append(differences[differences > thresholds[0]], thresholds[0] + 1)
    common = np.quantile(differences, np.linspace(0, 1, 13), method="lower")
    spread = thresholds[np.linspace(0, len(thresholds) - 1, 9).astype(int)] + 1
    cuts = np.union1d(common, spread)
    return cuts[cuts <= TOP_LEVEL]


def _block_starts(exponents: np.ndarray, on_levels: bool) -> np.ndarray:
    """Return the number of the first exponent in each block.

    Floats have no common largest difference, so their bounds loosen fast, and their blocks are narrow.
    """
    if len(exponents) <= _EXPONENT_BLOCKS:
        return np.arange(len(exponents))
    width = np.log1p(20) / _EXPONENT_BLOCKS
    places = np.log1p(exponents) / width if on_levels else np.log(exponents) / 0.04
    return np.unique(np.floor(places), return_index=True)[1]


@kernel
def _mark_first_guesses(
    counts: np.ndarray,
    first_cuts: np.ndarray,
    start: int,
    stop: int,
    terms: np.ndarray,
    k: int,
    excluded: np.ndarray,
    needed_from: np.ndarray,
) -> None:
    """Mark the k rows with the smallest bounds, in each block of thresholds and of exponents."""
    for q, block in np.ndindex(len(counts), len(terms)):
        bounds, top = np.zeros(stop - start), counts.shape[1]
        if start <= excluded[q] < stop:
            bounds[excluded[q] - start] = np.inf
        for t in range(len(first_cuts) - 1, -1, -1):
            _add_cuts(bounds, counts[q], terms[block], first_cuts[t], top)
            top = first_cuts[t]
            best, rows, worst = np.full(k, np.inf), np.zeros(k, np.int64), np.inf
            for row in range(len(bounds)):
                if bounds[row] < worst:
                    worst = _insert(best, rows, bounds[row], start + row)
                    if worst == 0:
                        break
            for guess in rows:
                needed_from[q, guess] = min(needed_from[q, guess], t)


@rough_kernel
def _mark_rows_within_limits(
    counts: np.ndarray,
    first_cuts: np.ndarray,
    start: int,
    stop: int,
    terms: np.ndarray,
    limits: np.ndarray,
    last_rows: np.ndarray,
    first_thresholds: np.ndarray,
    needed_from: np.ndarray,
) -> None:
    """Note the lowest block of thresholds in which each row's bound is within the limit."""
    n_cuts, run = counts.shape[1], 512  # A run of rows stays in the cache for all the blocks.
    run_counts, bounds = np.zeros((n_cuts, run), np.float32), np.empty(run, np.float32)
    scaled, marks = np.empty(terms.shape, np.float32), np.empty(run, np.int32)
    for q in range(len(counts)):
        # In units of its limit a bound fits in float32. Capping or dropping a term only lowers it.
        for block, cut in np.ndindex(terms.shape):
            term = min(terms[block, cut] / limits[q, 0, block], 1e30)
            scaled[block, cut] = term if term > 1e-30 else 0.0
        for first in range(start, stop, run):
            size = min(run, stop - first)
            for cut in range(n_cuts):
                of_cut = counts[q, cut, first - start :]
                for row in range(size):
                    run_counts[cut, row] = of_cut[row]
            marks[:] = _NEVER
            for block in range(len(terms)):
                bounds[:], top = 0, n_cuts
                for t in range(len(first_cuts) - 1, -1, -1):
                    if block and last_rows[q, t] < needed_from.shape[1]:
                        continue  # A limit of zero is the same for every exponent.
                    _add_cuts(bounds, run_counts, scaled[block], first_cuts[t], top)
                    top, mark = first_cuts[t], np.int32(first_thresholds[t])
                    limit = np.float32(limits[q, t, block] / limits[q, 0, block])
                    for row in range(min(size, last_rows[q, t] + 1 - first)):
                        within = mark if bounds[row] <= limit else np.int32(_NEVER)
                        marks[row] = min(marks[row], within)
            for row in range(size):
                needed_from[q, first + row] = marks[row]


@rough_kernel
def _add_cuts(
    bounds: np.ndarray, counts: np.ndarray, terms: np.ndarray, first: int, stop: int
) -> None:
    """Add to each row's bound its differences at the cuts from `first` to `stop`."""
    # Four cuts at a time, since storing the bounds is what takes longest.
    for cut in range(first, stop - 3, 4):
        a, b, c, d = terms[cut], terms[cut + 1], terms[cut + 2], terms[cut + 3]
        four_cuts = counts[cut:]
        for row in range(len(bounds) if d else 0):
            bounds[row] += (
                a * four_cuts[0, row]
                + b * four_cuts[1, row]
                + c * four_cuts[2, row]
                + d * four_cuts[3, row]
            )
    for cut in range(stop - (stop - first) % 4, stop):
        term, of_cut = terms[cut], counts[cut]
        for row in range(len(bounds)):
            bounds[row] += term * of_cut[row]


@kernel
def _insert(best: np.ndarray, rows: np.ndarray, value: float, row: int) -> float:
    """Put a row among the sorted `best`, in place of the last. Return the new last value."""
    j = len(best) - 1
    while j and value < best[j - 1]:
        best[j], rows[j] = best[j - 1], rows[j - 1]
        j -= 1
    best[j], rows[j] = value, row
    return best[-1]
