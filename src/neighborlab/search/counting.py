"""Count, for every row, how many of its differences from a query lie between cuts.

In a grid, this is the only work done for every pair. Counts that overflow wrap around, which
makes them too small, and so leaves the bounds that are built on them true.
"""

import numpy as np

from .._jit import kernel

BLOCK = 512  # Rows whose counters stay in the first-level cache.
_FEATURES_PER_PASS = 252  # A byte counts this many without overflow.
_CUT_SHIFT = 49  # Keeping a float's exponent and three more bits allows eight cuts per octave.


def transposed_blocks(levels: np.ndarray) -> np.ndarray:
    """Lay the rows out as (block, feature, row), padded with zeros, to put rows in vector lanes."""
    n, width = levels.shape
    blocks = np.zeros((-(-n // BLOCK), -(-width // 4) * 4, BLOCK), np.uint8)
    for block, start in zip(blocks, range(0, n, BLOCK), strict=True):
        rows = levels[start : start + BLOCK]
        block[:width, : len(rows)] = rows.T
    return blocks


@kernel
def count_levels(blocks: np.ndarray, queries: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Return counts over (query, cut, row)."""
    counts = np.zeros((len(queries), len(cuts), len(blocks) * BLOCK), np.uint16)
    differences, width = np.empty((4, BLOCK), np.uint8), queries.shape[1]
    for b, q in np.ndindex(len(blocks), len(queries)):
        for first in range(0, width, _FEATURES_PER_PASS):
            at_least = np.zeros((len(cuts) + 1, BLOCK), np.uint8)
            for f in range(first, min(first + _FEATURES_PER_PASS, width), 4):
                _subtract_four(blocks, b, queries[q], f, differences)
                _add_reached(differences, cuts, at_least)
            for c in range(len(cuts)):
                between = counts[q, c, b * BLOCK :]
                for row in range(BLOCK):
                    between[row] += at_least[c, row] - at_least[c + 1, row]
    return counts


@kernel
def _subtract_four(blocks: np.ndarray, b: int, query: np.ndarray, f: int, out: np.ndarray) -> None:
    for i in range(4):
        level, levels = query[f + i], blocks[b, f + i]
        for row in range(BLOCK):
            out[i, row] = max(levels[row], level) - min(levels[row], level)


@kernel
def _add_reached(differences: np.ndarray, cuts: np.ndarray, at_least: np.ndarray) -> None:
    # Four features at a time, since storing the counters is what takes longest.
    for c in range(len(cuts)):
        cut = cuts[c]
        for row in range(BLOCK):
            reached = 0
            for i in range(4):
                reached += differences[i, row] >= cut
            at_least[c, row] += reached


def float_cuts(scale: float) -> np.ndarray:
    """Return cuts where a float's leading bits change: dense near `scale`, and sparse below."""
    eighths = np.r_[-160:-64:16, -64:-32:4, -32:0, 0:17:4]
    cuts = eighths + (int(np.float64(scale).view(np.int64)) >> _CUT_SHIFT)
    return (cuts[cuts > 0] << _CUT_SHIFT).view(np.float64)


@kernel
def count_floats(
    values: np.ndarray, queries: np.ndarray, cuts: np.ndarray, eps: float
) -> np.ndarray:
    """Return counts over (query, cut, row)."""
    counts = np.zeros((len(queries), len(cuts), len(values)), np.uint16)
    cuts_reached = np.zeros(1 << (63 - _CUT_SHIFT), np.uint8)
    for c, bits in enumerate(cuts.view(np.int64)):
        cuts_reached[bits >> _CUT_SHIFT :] = c + 1
    least = np.empty(values.shape[1])  # The differences, less what rounding could have added.
    least_bits = least.view(np.int64)
    for q, row in np.ndindex(len(queries), len(values)):
        for f in range(len(least)):
            a, b = values[row, f], queries[q, f]
            least[f] = max(abs(a - b) - 2 * eps * max(abs(a), abs(b)), 0.0)
        for bits in least_bits:
            reached = cuts_reached[bits >> _CUT_SHIFT]
            if reached:
                counts[q, reached - 1, row] += 1
    return counts
