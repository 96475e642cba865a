"""Shortlist by rough distances to every row, in float32, with the rows in vector lanes.

Rounding moves a rough distance by a known amount. So the last one on a shortlist gives a floor,
below which no other row's true distance lies. The allowance for rounding, or *slack*, is worked out
from the query alone. A row near the query has values of the same size, and so the same rounding.
A row far from it may be rounded more, but by far less than its distance.
"""

from functools import partial
from typing import Any

import numpy as np

from .._jit import kernel, rough_kernel
from .exact import STEEP
from .spaces import Space

_TILE, _GROUP, _RUN = 128, 64, 32  # Rows and queries whose sums stay in the cache; rows per check.
_MOST_KEPT, _FEW_QUERIES = 1 << 23, 8
_HEAP_PAYS_ABOVE = 40  # Rows in the table for each one on the shortlist.
_CACHE_LINE = 64
# The forms of a rough distance, besides exponents 1, 2 and 3.
_ANY_POWER, _LARGEST_DIFFERENCE = 0, -1
_FARTHEST = 1e9  # Values are clipped here, so that cubes fit. That can only shorten a distance.
_LOG_ERROR, _EXP_ERROR = 1e-3, 2e-4  # Of `_rough_power`'s two polynomials.
f32: Any = np.float32  # Kernels spell it out, or numba would widen to float64.
inlined = partial(rough_kernel, forceinline=True)
Four = tuple[float, float, float, float]


def is_plain(threshold: float, exponent: float) -> bool:
    """These settings need only products, not `_rough_power`, so they are faster and more precise."""
    return threshold == 0 and exponent in (1, 2, 3)


def rows_held(space: Space, size: int) -> int:
    """Where a shortlist is a large part of the rows, holding all is faster than keeping a heap."""
    return len(space.values) if len(space.values) <= _HEAP_PAYS_ABOVE * size else size


def scan(
    space: Space,
    queries: np.ndarray,
    excluded: np.ndarray,
    threshold: float,
    exponent: float,
    size: int,
    log_farthest: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's `size` rows of least rough distance, and the logarithm of its floor.

    Rows at distance zero are listed in order, so the floor is always above zero. `log_farthest` are
    the k-th distances from an earlier try, and tell whether float32 is fine enough.
    """
    unit, center = (1.0, 0 * space.low) if space.on_levels else (space.scale, space.center)
    with np.errstate(over="ignore"):
        points = np.clip((queries - center) / unit, -_FARTHEST, _FARTHEST)
        ulps = np.minimum(2.1 * space.eps * np.abs(queries) / unit, 2 * _FARTHEST)
    slack = ulps + (0.0 if space.on_levels else 1.3e-7) * np.abs(points)
    form = _LARGEST_DIFFERENCE if exponent > STEEP else _ANY_POWER
    dtype: type = f32
    if (
        log_farthest is not None
        and (100 * slack.max(1) > np.exp(log_farthest.clip(max=600)) / unit).any()
    ):
        dtype, slack = np.float64, ulps + 3e-16 * np.abs(points)
    elif is_plain(threshold, exponent):
        form = int(exponent)
    logs = np.full(len(points), np.log(space.scale)) if log_farthest is None else log_farthest
    # The three whole exponents take the slack off the whole distance, and the others off each term.
    shifts = ((logs - np.log(unit)).clip(-60, 60) * (form == _ANY_POWER)).astype(f32)
    total_slack = np.linalg.norm(slack, form, axis=1) if form > 0 else np.zeros(len(points))
    zero_below = (2 * total_slack) ** max(form, 1) + 1e-30

    width = -(-points.shape[1] // 4) * 4
    padded = np.zeros((2, len(points) + len(points) % 2, width), dtype)
    padded[:, : len(points), : points.shape[1]] = points, slack
    cut = min(threshold / unit * (1 + 1e-6 + 2.1 * space.eps), 3 * _FARTHEST) + 1e-30
    offsets = np.append(shifts, f32(0)) * f32(-1 / np.log(2))
    setting = form, f32(cut), f32(min(exponent, STEEP))
    infinite_key = np.int64(f32(np.inf).view(np.int32)) << 32
    keys = np.full((len(points), rows_held(space, size)), infinite_key)
    rows = space.values, center, 1 / unit
    # For a few queries, laying the rows out is most of the work, so a small table keeps its tiles.
    is_kept = len(points) < _FEW_QUERIES and dtype is f32 and len(space.values) * width < _MOST_KEPT
    if is_kept and space.tiles is None:
        space.tiles = _all_tiles(*rows, width)
    tiles = space.tiles if is_kept else _aligned_zeros((1, width, _TILE), dtype)
    # Even and odd queries' sums lie apart, or the compiler fears an overlap and uses no lanes.
    sums, zero_below = _aligned_zeros((2, _GROUP // 2, _TILE), f32), zero_below.astype(f32)
    _scan(*rows, tiles, is_kept, *padded, offsets, *setting, excluded, zero_below, sums, keys)
    if keys.shape[1] > size:
        keys.partition(size - 1, axis=1)
    keys = np.sort(keys[:, :size], axis=1)

    last = (keys[:, -1] >> 32).astype(np.int32).view(f32).astype(np.float64)
    power, error = 1 if form == _LARGEST_DIFFERENCE else exponent, (width + 16) * 2.0**-23
    with np.errstate(divide="ignore", over="ignore"):
        if form == _ANY_POWER:
            floors = shifts + (np.log(last) - error - _EXP_ERROR) / power - _LOG_ERROR
        else:
            floors = np.log(np.maximum(last ** (1 / power) * (1 - error) - total_slack, 0))
    if space.on_levels and (form > 0 or exponent == np.inf):
        floors[last < 2**24] = np.inf  # Whole numbers this small are exact, ties and all.
    return keys.astype(np.uint32), np.maximum(floors + np.log(unit), -1e308)


@kernel
def _scan(
    values: np.ndarray,
    center: np.ndarray,
    per_unit: float,
    tiles: np.ndarray,
    is_filled: bool,
    points: np.ndarray,
    slack: np.ndarray,
    offsets: np.ndarray,
    form: int,
    cut: float,
    exponent: float,
    excluded: np.ndarray,
    zero_below: np.ndarray,
    sums: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Keep each query's smallest keys, in a heap if there is no room for all.

    A key holds a rough distance and then its row, so that keys sort as the rows should.
    """
    limits = np.full(len(keys), np.inf, f32)
    for start in range(0, len(values), _TILE):
        rows, tile = values[start : start + _TILE], tiles[start // _TILE if is_filled else 0]
        if not is_filled:
            _transpose(rows, center, per_unit, tile)
        done = True
        for first in range(0, len(keys), _GROUP):
            part = slice(first, first + _GROUP)
            _rough_sums(tile, points[part], slack[part], offsets[part], form, cut, exponent, sums)
            for q in range(first, min(first + _GROUP, len(keys))):
                side, pair, limit, hits = q % 2, (q - first) // 2, limits[q], np.int32(0)
                for row in range(_TILE):  # Most tiles hold nothing for a query.
                    hits = np.int32(hits + (sums[side, pair, row] < limit))
                if keys.shape[1] == len(values):
                    for row in range(len(rows)):
                        if start + row != excluded[q]:
                            key = _key(sums[side, pair, row], zero_below[q], start + row)
                            keys[q, np.uint64(start + row)] = key
                elif hits:
                    tile_rows = len(rows), start, excluded[q] - start
                    limits[q] = _add_to_heap(
                        sums[side, pair], *tile_rows, zero_below[q], limit, keys[q]
                    )
                done &= limits[q] == 0
        if done:
            return


def _aligned_zeros(shape: tuple[int, int, int], dtype: type) -> np.ndarray:
    """Start at a cache line. Otherwise every load of a vector touches two, and takes twice as long."""
    n_bytes = shape[0] * shape[1] * shape[2] * np.dtype(dtype).itemsize
    room = np.zeros(n_bytes + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:n_bytes].view(dtype).reshape(shape)


def _all_tiles(values: np.ndarray, center: np.ndarray, per_unit: float, width: int) -> np.ndarray:
    tiles = _aligned_zeros((-(-len(values) // _TILE), width, _TILE), f32)
    for i, tile in enumerate(tiles):
        _transpose(values[i * _TILE : (i + 1) * _TILE], center, per_unit, tile)
    return tiles


@kernel
def _transpose(rows: np.ndarray, center: np.ndarray, per_unit: float, tile: np.ndarray) -> None:
    for f in range(rows.shape[1]):
        origin, column = center[f], tile[f]
        for row in range(len(rows)):
            column[row] = min(max((rows[row, f] - origin) * per_unit, -_FARTHEST), _FARTHEST)


@inlined
def _rough_power(base: float, offset: float, exponent: float) -> float:
    """Raise to any power by a few vector instructions: a float's bits are nearly its logarithm."""
    bits = f32(base).view(np.int32)
    m = np.int32((bits & 0x7FFFFF) | 0x3F800000).view(f32) - f32(1)
    log = f32(np.int32(bits >> 23)) + m * (f32(1.42459) + m * (f32(-0.58921) + m * f32(0.16538)))
    # Terms too large to hold are capped and those too small dropped, which keeps the sum a bound.
    power = min((log + (offset - f32(127))) * exponent, f32(100))
    whole = np.floor(power)
    m = power - whole
    near_one = f32(0.99993) + m * (f32(0.69583) + m * (f32(0.22607) + m * f32(0.07802)))
    result = np.int32(f32(near_one).view(np.int32) + (np.int32(whole) << 23)).view(f32)
    return result if power > f32(-100) else f32(0)


@inlined
def _with_term(
    total: float, gap: float, slack: float, offset: float, form: int, cut: float, exponent: float
) -> float:
    if form == 1:
        return total + f32(abs(gap))
    if form == 2:
        return total + f32(gap) * f32(gap)
    if form == 3:
        return total + f32(gap) * f32(gap) * f32(abs(gap))
    least = f32(abs(gap) - slack)
    if form == _LARGEST_DIFFERENCE:
        return max(total, least if least > cut else f32(0))
    power = _rough_power(least, offset, exponent)
    return total + (power if least > cut else f32(0))


@inlined
def _with_terms(
    total: float, x: Four, y: Four, slack: Four, offset: float, form: int, cut: float, p: float
) -> float:
    total = _with_term(total, x[0] - y[0], slack[0], offset, form, cut, p)
    total = _with_term(total, x[1] - y[1], slack[1], offset, form, cut, p)
    total = _with_term(total, x[2] - y[2], slack[2], offset, form, cut, p)
    return _with_term(total, x[3] - y[3], slack[3], offset, form, cut, p)


@kernel
def _four(table: np.ndarray, row: int, f: int) -> Four:
    return table[row, f], table[row, f + 1], table[row, f + 2], table[row, f + 3]


@inlined
def _sums_of_form(
    tile: np.ndarray,
    points: np.ndarray,
    slack: np.ndarray,
    offsets: np.ndarray,
    form: int,
    cut: float,
    exponent: float,
    sums: np.ndarray,
) -> None:
    # Four features of two queries at a time, since loading and storing is what takes longest.
    for four in range(len(tile) // 4):
        f, columns = 4 * four, tile[4 * four :]
        for pair in range(len(points) // 2):
            q, r = 2 * pair, 2 * pair + 1
            a, b = _four(points, q, f), _four(points, r, f)
            slack_a, slack_b = _four(slack, q, f), _four(slack, r, f)
            of_a, of_b, offset_a, offset_b = sums[0, pair], sums[1, pair], offsets[q], offsets[r]
            for row in range(_TILE):
                s, t = of_a[row], of_b[row]
                x = columns[0, row], columns[1, row], columns[2, row], columns[3, row]
                s = _with_terms(s, x, a, slack_a, offset_a, form, cut, exponent)
                t = _with_terms(t, x, b, slack_b, offset_b, form, cut, exponent)
                of_a[row], of_b[row] = s, t


@rough_kernel
def _rough_sums(
    tile: np.ndarray,
    points: np.ndarray,
    slack: np.ndarray,
    offsets: np.ndarray,
    form: int,
    cut: float,
    exponent: float,
    sums: np.ndarray,
) -> None:
    sums[:, : len(points) // 2] = 0
    # Spelling each form out compiles a loop of its own for it, without branches.
    if form == 1:
        _sums_of_form(tile, points, slack, offsets, 1, cut, exponent, sums)
    elif form == 2:
        _sums_of_form(tile, points, slack, offsets, 2, cut, exponent, sums)
    elif form == 3:
        _sums_of_form(tile, points, slack, offsets, 3, cut, exponent, sums)
    elif form == _LARGEST_DIFFERENCE:
        _sums_of_form(tile, points, slack, offsets, _LARGEST_DIFFERENCE, cut, exponent, sums)
    else:
        _sums_of_form(tile, points, slack, offsets, _ANY_POWER, cut, exponent, sums)


@kernel
def _add_to_heap(
    sums: np.ndarray, n: int, start: int, own: int, zero: float, limit: float, heap: np.ndarray
) -> float:
    """Put the rows below `limit` into the heap, and return the new limit."""
    for run in range((n + _RUN - 1) // _RUN):
        these, hits = sums[run * _RUN :], np.int32(0)
        for i in range(_RUN):
            hits = np.int32(hits + (these[i] < limit))
        for i in range(min(_RUN, n - run * _RUN) if hits else 0):
            row = run * _RUN + i
            if these[i] < limit and row != own:
                _replace_largest(heap, _key(these[i], zero, start + row))
                limit = np.int32(heap[0] >> 32).view(f32)
    return limit


@kernel
def _key(distance: float, zero: float, row: int) -> np.int64:
    bits = np.int64(f32(distance).view(np.int32) if distance > zero else 0)
    return (bits << 32) | row


@kernel
def _replace_largest(heap: np.ndarray, key: np.int64) -> None:
    one, last = np.uint64(1), np.uint64(len(heap) - 1)
    parent, child = np.uint64(0), one
    while child <= last:
        child += np.uint64(heap[min(child + one, last)] > heap[child])
        if heap[child] <= key:
            break
        heap[parent] = heap[child]
        parent, child = child, child + child + one
    heap[parent] = key
