"""Rank shortlists exactly, for a batch of queries.

Differences are divided by a unit before they are raised to a power, so that the powers fit in a
float. At moderate exponents one unit serves all of a query's rows. At "steep" ones it cannot, and a
slower pass divides each pair's differences by their own largest.
"""

from functools import lru_cache

import numpy as np

from . import sums as kernels
from .lattice import TOP_LEVEL
from .neighbors import Neighbors
from .spaces import Space, power_of_two_above
from .sums import SMALLEST_TERM, GridLists, Powers

# Above this exponent, 255 ** exponent summed over the features nears the largest float.
STEEP = 100


def rank_single(
    space: Space, queries: np.ndarray, rows: np.ndarray, threshold: float, exponent: float, k: int
) -> Neighbors:
    """Return a list for each query, from its shortlist in `rows`."""
    if exponent > STEEP:
        return _rank_steep(space, queries, rows, np.array([threshold]), exponent, k)
    powers, units = _powers((exponent,)), _units(space, queries)
    if space.on_levels:
        sums = kernels.level_sums(space.values, queries, rows, int(threshold), powers.of_levels)
    else:
        power = powers.tenths[0], powers.rests[0]
        sums = kernels.float_sums(space.values, queries, rows, threshold, space.eps, units, *power)
    exponents = np.full((len(queries), 1), exponent)
    nearest, found = kernels.nearest_first(rows, sums, k)
    neighbors = Neighbors(nearest, found, units[:, None], exponents)
    if len(underflowed := _underflowed(neighbors)):
        steep = _rank_steep(
            space, queries[underflowed], rows[underflowed], np.array([threshold]), exponent, k
        )
        order = np.arange(len(queries))
        order[underflowed] = len(queries) + np.arange(len(underflowed))
        return Neighbors.join([neighbors, steep]).take(order)
    return neighbors


def rank_grid(
    space: Space,
    queries: np.ndarray,
    needed_from: np.ndarray,
    thresholds: np.ndarray,
    exponents: np.ndarray,
    k: int,
) -> tuple[Neighbors, np.ndarray]:
    """Return lists, and the number of each (query, threshold, exponent)'s list.

    `needed_from` holds, for each query and row, the number of the lowest threshold at which the row
    may be a neighbor. Past the last threshold means never.
    """
    list_numbers = np.empty((len(queries), len(thresholds), len(exponents)), np.int64)
    moderate = exponents[exponents <= STEEP]
    steep = np.tile(exponents > STEEP, (len(queries), 1))
    parts, count = [], 0
    if len(moderate):
        of_moderate = np.ascontiguousarray(list_numbers[:, :, : len(moderate)])
        size = of_moderate.size
        lists, sums = np.empty((size, k), np.uint32), np.empty((size, k))
        out = GridLists(lists, sums, np.empty((size, 2), np.int64), of_moderate)
        powers, units = _powers(tuple(moderate.tolist())), _units(space, queries)
        shortlists = space.values, queries, needed_from, thresholds
        if space.on_levels:
            count = kernels.rank_level_grid(*shortlists, powers.of_levels, out)
        else:
            count = kernels.rank_float_grid(*shortlists, space.eps, units, powers, out)
        list_numbers[:, :, : len(moderate)], (q, e) = out.list_numbers, out.origins[:count].T
        scales, powers_of = units.take(q)[:, None], moderate.take(e)[:, None]
        parts = [Neighbors(out.rows[:count], out.sums[:count], scales, powers_of)]
        underflowed = _underflowed(parts[0])
        steep[q[underflowed], e[underflowed]] = True
    for query, exponent_number in np.argwhere(steep):
        rows = np.flatnonzero(needed_from[query] < len(thresholds)).astype(np.uint32)
        exponent = exponents[exponent_number]
        parts.append(_rank_steep(space, queries[[query]], rows[None], thresholds, exponent, k))
        list_numbers[query, :, exponent_number] = count + np.arange(len(thresholds))
        count += len(thresholds)
    return Neighbors.join(parts), list_numbers


def _rank_steep(
    space: Space,
    queries: np.ndarray,
    rows: np.ndarray,
    thresholds: np.ndarray,
    exponent: float,
    k: int,
) -> Neighbors:
    """Return a list for each query (slowest) and threshold."""
    found = kernels.steep_sums(space.values, queries, rows, thresholds, space.eps, exponent)
    peaks, sums = (values.reshape(-1, rows.shape[1]) for values in found)
    rows = rows.repeat(len(thresholds), axis=0)
    if exponent == np.inf:
        peaks, sums, exponent = np.ones_like(peaks), peaks, 1.0
    # Where two roots round to the same float, their sums still tell them apart.
    order = np.lexsort((rows, sums, peaks * np.float_power(sums, 1 / exponent)))[:, :k]
    rows, sums, peaks = (np.take_along_axis(a, order, axis=1) for a in (rows, sums, peaks))
    return Neighbors(rows, sums, np.where(sums > 0, peaks, 1), np.full((len(order), 1), exponent))


def _units(space: Space, queries: np.ndarray) -> np.ndarray:
    return np.ones(len(queries)) if space.on_levels else power_of_two_above(space.reach(queries))


def _underflowed(neighbors: Neighbors) -> np.ndarray:
    small = np.flatnonzero(neighbors.sums[:, 0] < 1e40 * SMALLEST_TERM)
    small = small[neighbors.sums[small, -1] > 0]
    sums = neighbors.sums[small]
    return small[((sums > 0) & (sums < 1e40 * SMALLEST_TERM)).any(axis=1)]


@lru_cache(maxsize=32)
def _powers(exponents: tuple[float, ...]) -> Powers:
    tenths = np.floor(np.multiply(exponents, 10) + 1e-13).astype(np.int64)
    rests = exponents - tenths / 10
    # Python's power is exact wherever the answer is a float; NumPy's vectorized one need not be.
    of_levels = np.array([[float(level) ** p for p in exponents] for level in range(TOP_LEVEL + 1)])
    return Powers(tenths, rests, of_levels)
