"""The sharp, short-range part of the repulsion, summed pair by pair.

It is what `mesh.smoothed_kernel` leaves out. Points are sorted into square cells as wide as the
cutoff, so that all of a point's partners lie in the nine cells around it. With an infinite cutoff
there is one cell, and the sum is the whole repulsion.
"""

from typing import Any

import numpy as np

from .._jit import kernel, lane_kernel

f32: Any = np.float32  # Kernels spell it out, or numba would widen to float64.
_LANES = 32  # Lists of partners are padded to a multiple of this, since a loop's tail is slow.
_NOWHERE = 1e9  # A partner here has no effect.


class NearPairs:
    """Points sorted into cells, with an empty border of cells around them."""

    def __init__(
        self, points: np.ndarray, low: np.ndarray, high: np.ndarray, cutoff: float
    ) -> None:
        # A pair's closeness is `peak - falloff * distance²`, which reaches 0 at the cutoff.
        self._falloff = f32(1 / (1 + cutoff**2))
        self._peak = f32(1 if cutoff == np.inf else cutoff**2 / (1 + cutoff**2))
        n_rows, self._row_length = (int(length / cutoff) + 4 for length in high - low)
        self._cells = _sort_into_cells(points, low, 1 / cutoff, n_rows, self._row_length)

    def push(self, part: slice, out: np.ndarray) -> None:
        """For a part of the sorted points, write the push and the potential into their rows of `out`."""
        falloff, peak = self._falloff, self._peak
        _push_in_cells(*self._cells, self._row_length, part.start, part.stop, falloff, peak, out)


@kernel
def _sort_into_cells(
    points: np.ndarray, low: np.ndarray, per_unit: float, n_rows: int, row_length: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted coordinates by axis, each one's point and cell, and where each cell starts."""
    n = len(points)
    cell_of, starts = np.empty(n, np.uint32), np.zeros(n_rows * row_length + 1, np.uint32)
    for i in range(n):
        row = int((points[i, 0] - low[0]) * per_unit) + 1
        cell_of[i] = row * row_length + int((points[i, 1] - low[1]) * per_unit) + 1
        starts[cell_of[i] + 1] += 1
    for cell in range(len(starts) - 1):
        starts[cell + 1] += starts[cell]
    coordinates, owners, next_free = np.empty((2, n), f32), np.empty(n, np.uint32), starts.copy()
    for i in range(n):
        place = next_free[cell_of[i]]
        next_free[cell_of[i]] += 1
        coordinates[0, place], coordinates[1, place], owners[place] = points[i, 0], points[i, 1], i
    return coordinates, owners, cell_of, starts


@lane_kernel
def _push_in_cells(
    coordinates: np.ndarray,
    owners: np.ndarray,
    cell_of: np.ndarray,
    starts: np.ndarray,
    row_length: int,
    first: int,
    stop: int,
    falloff: float,
    peak: float,
    out: np.ndarray,
) -> None:
    xs, ys = np.empty(len(owners) + _LANES, f32), np.empty(len(owners) + _LANES, f32)
    cell = n_partners = shift = np.int64(-1)
    for place in range(first, stop):
        point = owners[place]
        if cell_of[point] != cell:
            cell, n_partners = np.int64(cell_of[point]), np.int64(0)
            # Three cells side by side hold one run of the sorted points.
            for middle in (cell - row_length, cell + row_length, cell):
                start = np.int64(starts[middle - 1])
                length = starts[middle + 2] - starts[middle - 1]
                shift = n_partners - start
                for j in range(np.uint64(length)):
                    xs[np.uint64(n_partners) + j] = coordinates[0, np.uint64(start) + j]
                    ys[np.uint64(n_partners) + j] = coordinates[1, np.uint64(start) + j]
                n_partners += np.int64(length)
            for j in range(_LANES):
                xs[np.uint64(n_partners + j)] = ys[np.uint64(n_partners + j)] = _NOWHERE
            n_partners = -(-n_partners // _LANES) * _LANES
        x, y, own = coordinates[0, place], coordinates[1, place], np.int32(place + shift)
        push_x = push_y = potential = f32(0)
        for j in range(np.uint64(n_partners)):
            dx, dy = x - xs[j], y - ys[j]
            strength, share = _pair(dx * dx + dy * dy, falloff, peak)
            push_x += strength * dx
            push_y += strength * dy
            potential += share if np.int32(j) != own else f32(0)
        out[point, 0], out[point, 1], out[point, 2] = push_x, push_y, potential


@lane_kernel
def push_from_all(points: np.ndarray, others: np.ndarray, out: np.ndarray) -> None:
    """Write the whole push of the `others` on each point, and their potential, into `out`."""
    xs, ys = others[:, 0].copy(), others[:, 1].copy()
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        push_x = push_y = potential = f32(0)
        for j in range(len(xs)):
            dx, dy = x - xs[j], y - ys[j]
            similarity = f32(1) / (f32(1) + dx * dx + dy * dy)
            push_x += similarity * similarity * dx
            push_y += similarity * similarity * dy
            potential += similarity
        out[i, 0], out[i, 1], out[i, 2] = push_x, push_y, potential


@lane_kernel
def _pair(square: float, falloff: float, peak: float) -> tuple[float, float]:
    """Return a pair's push, for each unit of its distance, and its potential.

    The potential is `similarity * closeness³`, and the push is minus half its slope.
    """
    similarity = f32(1) / (f32(1) + square)
    closeness = max(peak - falloff * square, f32(0))
    shared = similarity * closeness * closeness
    return shared * (similarity * closeness + f32(3) * falloff), shared * closeness
