"""A pull toward the true distances, which keeps the layout that t-SNE otherwise lets drift.

t-SNE looks only at each point's neighbors. Here each point also has a few fixed partners, drawn at
random and so mostly far away. A pair that is too far apart on the map is pulled together, and a
pair that is too close is pushed apart. The loss is the *stress* of metric scaling, on those pairs.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp

from .._checks import standard_frame
from .._jit import lane_kernel
from .gradient import FastGradient

# A strong pull sets the layout but blurs the neighborhoods, so it fades over the first half of the steps.
_FIRST_STRENGTH, _LAST_STRENGTH = 1.0, 0.05
_SMALL_MAP = 2000  # On more points t-SNE's own forces weaken, and the last strength with them.
_N_SHIFTS = 16  # Each gives a point two partners: one ahead of it, and one behind.
_VALUES_AT_ONCE = 1 << 18
f32: Any = np.float32  # Kernels spell it out, or numba would widen to float64.


class Partners:
    """The points stand in a random ring, and are paired with those a few fixed shifts along it."""

    def __init__(self, points: np.ndarray, exponent: float) -> None:
        rng, n = np.random.default_rng(0), len(points)
        self.ring = rng.permutation(n)
        self.shifts = 1 + rng.choice(n - 1, min(_N_SHIFTS, n - 1), replace=False)
        origin, unit = standard_frame(points)  # So that no power overflows or vanishes.
        distances = np.empty((len(self.shifts), n))
        for places in np.array_split(np.arange(n), 1 + points.size // _VALUES_AT_ONCE):
            own = (points[self.ring[places]] - origin) / unit
            for of_shift, shift in zip(distances, self.shifts, strict=True):
                partners = (points[self.ring[(places + shift) % n]] - origin) / unit
                of_shift[places] = np.linalg.norm(own - partners, exponent, axis=1)
        self.relative_distances = (distances / (distances.mean() or 1)).astype(np.float32)

    def stress_gradient(self, embedding: np.ndarray) -> np.ndarray:
        """Return each point's mean error over its partners, along the line to each of them.

        A pair's error is its distance on the map less its true one, each as a share of its mean.
        """
        in_ring = np.ascontiguousarray((embedding - embedding[0])[self.ring].T, np.float32)
        gradient = np.empty_like(embedding)
        gradient[self.ring] = _mean_errors(in_ring, self.shifts, self.relative_distances).T
        return gradient


class PulledGradient(FastGradient):
    """t-SNE's gradient with the pull added, for one run of `n_steps`. Each call is the next step."""

    def __init__(self, partners: Partners, n_steps: int) -> None:
        super().__init__()
        last = _LAST_STRENGTH * min(1, np.sqrt(_SMALL_MAP / len(partners.ring)))
        self._fading = iter(np.linspace(_FIRST_STRENGTH, last, n_steps // 2))
        self._partners, self._last_strength = partners, last

    def __call__(  # type: ignore[override]
        self, embedding: np.ndarray, P: sp.csr_matrix, **options: Any
    ) -> tuple[float, np.ndarray]:
        error, gradient = super().__call__(embedding, P, **options)
        strength = next(self._fading, self._last_strength) / len(embedding)
        return error, gradient + strength * self._partners.stress_gradient(np.asarray(embedding))


@lane_kernel
def _mean_errors(points: np.ndarray, shifts: np.ndarray, true: np.ndarray) -> np.ndarray:
    n = points.shape[1]
    twice = np.concatenate((points, points), axis=1)  # So that a shift needs no wrapping around.
    x, y, distances, total = twice[0], twice[1], np.empty_like(true), 0.0
    for s, shift in enumerate(shifts):
        far_x, far_y, of_shift, subtotal = x[shift:], y[shift:], distances[s], f32(0)
        for i in range(n):
            dx, dy = x[i] - far_x[i], y[i] - far_y[i]
            of_shift[i] = np.sqrt(dx * dx + dy * dy) + f32(1e-20)
            subtotal += of_shift[i]
        total += subtotal
    per_mean = f32(true.size / total)
    sums, force = np.zeros_like(twice), np.empty(n, np.float32)
    for s, shift in enumerate(shifts):
        for i in range(n):
            force[i] = per_mean - true[s, i] / distances[s, i]
        for axis in range(2):
            own, far = twice[axis], twice[axis, shift:]
            of_own, of_far = sums[axis], sums[axis, shift:]
            for i in range(n):
                of_own[i] += force[i] * (own[i] - far[i])
            for i in range(n):
                of_far[i] -= force[i] * (own[i] - far[i])
    return (sums[:, :n] + sums[:, n:]) / (2 * len(shifts))
