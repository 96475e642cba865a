"""Move a map to where float32, in which the forces are summed, loses nothing that matters.

The map's center goes to the origin. And early exaggeration can shrink a map, or one of its axes, by
dozens of powers of ten, from which it must grow back. Along so thin an axis the forces are
proportional to the coordinates. So the axis is stretched, and the forces are shrunk by as much.
"""

from typing import NamedTuple

import numpy as np

from .._jit import kernel

_THINNEST = 1e-3  # Its square, which is how far from proportional the forces are, does not count.
_WIDEST = 1e4  # Beyond this, float32 no longer resolves the distances between neighbors.


class Frame(NamedTuple):
    """For each axis: the map's center, the stretch, and the ends of the map after both."""

    center: np.ndarray
    stretch: np.ndarray
    low: np.ndarray
    high: np.ndarray
    is_too_wide: bool

    @staticmethod
    def of(embedding: np.ndarray, may_stretch: bool) -> "Frame":
        return Frame(*_measure(embedding.reshape(len(embedding), -1), may_stretch))

    def apply(self, points: np.ndarray, order: np.ndarray) -> np.ndarray:
        """Return the points in this frame and this order, in float32."""
        return _moved(points, order, self.center, self.stretch)


@kernel
def _measure(
    points: np.ndarray, may_stretch: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, bool]:
    center, stretch, lows, highs = np.ones((4, points.shape[1]))
    is_too_wide = False
    for axis in range(points.shape[1]):
        low = high = points[0, axis]
        for i in range(len(points)):
            low, high = min(low, points[i, axis]), max(high, points[i, axis])
        center[axis] = (low + high) / 2
        if may_stretch and 1e-300 < high - low < _THINNEST:
            stretch[axis] = _THINNEST / (high - low)
        lows[axis] = np.float32((low - center[axis]) * stretch[axis])
        highs[axis] = np.float32((high - center[axis]) * stretch[axis])
        is_too_wide |= high - low > _WIDEST
    return center, stretch, lows, highs, is_too_wide


@kernel
def _moved(
    points: np.ndarray, order: np.ndarray, center: np.ndarray, stretch: np.ndarray
) -> np.ndarray:
    out = np.empty((len(order), 2), np.float32)
    for place, i in enumerate(order):
        for axis in range(2):
            out[place, axis] = (points[i, axis] - center[axis]) * stretch[axis]
    return out
