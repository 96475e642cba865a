"""The smooth, long-range part of the repulsion, summed on a mesh.

The push on a point is minus half the slope of one potential, the sum of `1 / (1 + distance²)` over
all points. Spreading the points on a mesh turns that sum into a convolution, which takes one
Fourier transform each way. This is the smooth particle mesh method of molecular simulation.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import fft

from .._jit import lane_kernel

f32: Any = np.float32  # Kernels spell it out, or numba would widen to float64.
Four = tuple[float, float, float, float]
_MARGIN = 8  # Nodes over which the ripple dies out that comes from where the kernel wraps around.


class Mesh:
    """The potential of some points, which can be read anywhere between `low` and `high`.

    Within `cutoff` of a point the mesh holds a smoothed potential. `near_pairs` adds the rest.
    """

    def __init__(
        self, points: np.ndarray, low: np.ndarray, high: np.ndarray, spacing: float, cutoff: float
    ) -> None:
        # A point touches the node before it and the two after it.
        self._frame = f32(low[0] - 1.5 * spacing), f32(low[1] - 1.5 * spacing), f32(1 / spacing)
        n_rows, n_columns = (int(length / spacing) + 5 for length in high - low)
        counts = np.zeros((n_rows, n_columns), f32)
        _spread(points, *self._frame, counts)

        # Doubling the mesh keeps its two ends from feeling each other. The added rows are zero on
        # the way in and not needed on the way out, so they are left out of the transforms.
        height, width = _padded(n_rows), _padded(n_columns)
        kernel, floor = _kernel_spectrum(height, width, spacing, cutoff)
        spectrum = fft.fft(fft.rfft(counts, width), height, axis=0, overwrite_x=True)
        spectrum *= kernel
        self._potential = fft.irfft(fft.ifft(spectrum, axis=0, overwrite_x=True)[:n_rows], width)
        self._floor = floor * len(points)

    def read(self, points: np.ndarray, out: np.ndarray) -> None:
        """Write each point's push along both axes, and its potential, into a row of `out`."""
        _read(self._potential, self._floor, points, *self._frame, out)


def smoothed_kernel(squares: Any, cutoff: float) -> Any:
    """Return `1 / (1 + squares)`, less a peak that falls smoothly to nothing at the cutoff."""
    closeness = np.maximum(cutoff**2 - squares, 0) / (1 + cutoff**2)
    return (1 - closeness**3) / (1 + squares)


def _padded(n_nodes: int) -> int:
    """Sizes come in steps, so that a growing map seldom needs a new kernel."""
    step = 1 << max(3, n_nodes.bit_length() - 4)
    return 2 * fft.next_fast_len(-(-(n_nodes + _MARGIN) // step), real=True) * step


@lru_cache(maxsize=4)
def _kernel_spectrum(
    height: int, width: int, spacing: float, cutoff: float
) -> tuple[np.ndarray, float]:
    """Return the kernel's spectrum, with the splines' blur undone, and the floor taken off it."""
    down, across = np.arange(height // 2 + 1), np.arange(width // 2 + 1)
    kernel = smoothed_kernel(np.add.outer(down**2, across**2) * spacing**2, cutoff)
    # On a tiny map the kernel is 1 but for digits that float32 lacks, unless its floor comes off.
    floor = float(kernel[-1, -1])
    spectrum = fft.dctn(kernel - floor, type=1)  # The transform of a kernel that is symmetric.
    blur_down, blur_across = ((2 + np.cos(np.pi * k / k[-1])) / 3 for k in (down, across))
    spectrum /= np.outer(blur_down, blur_across) ** 2  # Once for spreading, and once for reading.
    return np.vstack([spectrum, spectrum[-2:0:-1]], dtype=np.complex64), floor


@lane_kernel
def _locate(position: float) -> tuple[np.uint32, Four, Four]:
    """Return the first of the four nodes around a position, their weights, and those's slopes.

    The weights are those of a cubic B-spline.
    """
    node = np.int32(position)
    t = position - f32(node)
    s, sixth, half = f32(1) - t, f32(1 / 6), f32(0.5)
    weights = (
        sixth * s * s * s,
        f32(2 / 3) + t * t * (half * t - f32(1)),
        f32(2 / 3) + s * s * (half * s - f32(1)),
        sixth * t * t * t,
    )
    slopes = -half * s * s, t * (f32(1.5) * t - f32(2)), s * (f32(2) - f32(1.5) * s), half * t * t
    return np.uint32(node - 1), weights, slopes


@lane_kernel
def _spread(points: np.ndarray, x0: float, y0: float, per_unit: float, counts: np.ndarray) -> None:
    for i in range(len(points)):
        row, down, _ = _locate((points[i, 0] - x0) * per_unit)
        column, across, _ = _locate((points[i, 1] - y0) * per_unit)
        for a in range(4):
            for b in range(4):
                counts[row + a, column + b] += down[a] * across[b]


@lane_kernel
def _read(
    potential: np.ndarray,
    floor: float,
    points: np.ndarray,
    x0: float,
    y0: float,
    per_unit: float,
    out: np.ndarray,
) -> None:
    for i in range(len(points)):
        row, down, slope_down = _locate((points[i, 0] - x0) * per_unit)
        column, across, slope_across = _locate((points[i, 1] - y0) * per_unit)
        value = slope_x = slope_y = f32(0)
        for a in range(4):
            along = sloped = f32(0)
            for b in range(4):
                along += potential[row + a, column + b] * across[b]
                sloped += potential[row + a, column + b] * slope_across[b]
            value += down[a] * along
            slope_x += slope_down[a] * along
            slope_y += down[a] * sloped
        out[i, 0], out[i, 1] = f32(-0.5) * per_unit * slope_x, f32(-0.5) * per_unit * slope_y
        out[i, 2] = value + floor
