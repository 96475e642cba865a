"""The forces are summed in float32, around the map's center, where that is at its most precise."""

from typing import NamedTuple

import numpy as np

from .._jit import kernel

_WIDEST = 1e4  # Beyond this, float32 no longer resolves the distances between neighbors.


class Frame(NamedTuple):
    """A map's center, and its lowest and highest coordinates as `centered` gives them."""

    center: np.ndarray
    low: np.ndarray
    high: np.ndarray
    is_too_wide: bool

    @staticmethod
    def of(embedding: np.ndarray) -> "Frame":
        return Frame(*_measure(embedding.reshape(len(embedding), -1)))


@kernel
def _measure(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    found, is_too_wide = np.empty((3, points.shape[1])), False
    for axis in range(points.shape[1]):
        low = high = points[0, axis]
        for i in range(len(points)):
            low, high = min(low, points[i, axis]), max(high, points[i, axis])
        center = (low + high) / 2
        found[0, axis] = center
        found[1, axis], found[2, axis] = np.float32(low - center), np.float32(high - center)
        is_too_wide |= high - low > _WIDEST
    return found[0], found[1], found[2], is_too_wide


@kernel
def centered(points: np.ndarray, order: np.ndarray, center: np.ndarray) -> np.ndarray:
    """Return the points in this order, less the center, in float32."""
    out = np.empty((len(order), 2), np.float32)
    for place, i in enumerate(order):
        out[place, 0], out[place, 1] = points[i, 0] - center[0], points[i, 1] - center[1]
    return out
