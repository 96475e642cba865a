"""The pull between neighbors: for each point, the sum of `p * (own - other) / (1 + distance²)`.

Most of the time goes to fetching the neighbors' positions. So a position is two float32 that are
fetched as one word, and the points are put in an order that keeps neighbors close in memory.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee

from .._jit import kernel, lane_kernel

f32: Any = np.float32  # Kernels spell it out, or numba would widen to float64.
_N_WATCHED = 256


class Attraction:
    """A compact copy of the affinities `P`, whose rows and columns are points in `order`.

    When new points are placed, the columns are the finished map's points, and no order changes.
    """

    def __init__(self, P: sp.csr_matrix, is_placing: bool) -> None:
        P.check_format()  # The kernels trust its indices.
        self._source, self._is_placing = P, is_placing
        self.order = np.arange(P.shape[0]) if is_placing else reverse_cuthill_mckee(P, True)
        self.order = self.order.astype(np.uint32)
        new_place = np.arange(P.shape[1]) if is_placing else self.order.argsort()
        self._rows = _reordered(P.indptr, P.indices, P.data, self.order, new_place)
        self._watched = np.linspace(0, P.nnz, min(_N_WATCHED, P.nnz), endpoint=False).astype(int)
        self._watched_values = P.data[self._watched]

    def scale_of(self, P: sp.csr_matrix, is_placing: bool) -> float | None:
        """Return how many times this copy `P` now is, or None if it is another matrix.

        openTSNE multiplies `P` in place to exaggerate it, and a sample of its values shows that.
        """
        if P is not self._source or is_placing != self._is_placing or P.nnz != len(self._rows[1]):
            return None
        now, before = P.data[self._watched], self._watched_values
        scale = now.sum() / before.sum() if before.any() else 1.0
        return float(scale) if (np.abs(now - scale * before) <= 1e-5 * now).all() else None

    def pull(self, points: np.ndarray, others: np.ndarray, part: slice, out: np.ndarray) -> None:
        """Write the pull on this part of the points into `out`."""
        starts, columns, weights = self._rows
        words = others.view(np.uint64).ravel()
        _pull(starts[part.start : part.stop + 1], columns, weights, points[part], words, out[part])

    def divergence(
        self, points: np.ndarray, others: np.ndarray, scale: float, total: float
    ) -> float:
        """Return the KL divergence of `scale * P` from similarities that add up to `total`."""
        weighted_logs, mass = _weighted_logs(*self._rows, points, others)
        return scale * (weighted_logs + mass * np.log(scale * total))


@kernel
def _reordered(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    new_place: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    new_starts = np.zeros(len(order) + 1, np.int64)
    new_columns, new_weights = np.empty(starts[-1], np.uint32), np.empty(starts[-1], f32)
    filled = 0
    for new_row, row in enumerate(order):
        for entry in range(starts[row], starts[row + 1]):
            new_columns[filled] = new_place[columns[entry]]
            # Weights too small to matter would make float32 arithmetic very slow on some CPUs.
            new_weights[filled] = weights[entry] if weights[entry] > 1e-25 else 0
            filled += 1
        new_starts[new_row + 1] = filled
    return new_starts, new_columns, new_weights


@lane_kernel
def _pull(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    points: np.ndarray,
    words: np.ndarray,
    out: np.ndarray,
) -> None:
    for i in range(len(points)):
        x, y, pull_x, pull_y = points[i, 0], points[i, 1], f32(0), f32(0)
        for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            word = words[columns[entry]]
            dx = x - np.uint32(word).view(f32)
            dy = y - np.uint32(word >> np.uint64(32)).view(f32)
            strength = weights[entry] / (f32(1) + dx * dx + dy * dy)
            pull_x += strength * dx
            pull_y += strength * dy
        out[i, 0], out[i, 1] = pull_x, pull_y


@kernel
def _weighted_logs(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    points: np.ndarray,
    others: np.ndarray,
) -> tuple[float, float]:
    """Return the sums of `p * log(p * (1 + distance²))` and of `p`."""
    total = mass = 0.0
    for i in range(len(points)):
        for entry in range(starts[i], starts[i + 1]):
            p, j = weights[entry], columns[entry]
            dx, dy = points[i, 0] - others[j, 0], points[i, 1] - others[j, 1]
            if p > 0:
                total += p * np.log(p * (f32(1) + dx * dx + dy * dy))
                mass += p
    return total, mass
