"""Share the repulsion between a mesh and near pairs, in whichever way is quickest for this map.

A finer mesh has more nodes, and leaves fewer pairs within its cutoff. So a tiny or crowded map
gets a mesh alone, a map of few points gets pairs alone, and most get some of each.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from .._jit import kernel
from .frame import Frame
from .mesh import Mesh, smoothed_kernel
from .near_pairs import NearPairs, push_from_all

FINE_SPACING = 0.3  # A mesh this fine follows the whole kernel, and needs no pairs.
_FEWEST_NODES, _MOST_NODES = 24, 2048  # Along the longer side.
_CUTOFF_IN_NODES = 3
# Nanoseconds, from timing each kernel alone on maps of digits. Only their ratios matter.
_PER_NODE, _PER_PAIR, _PER_MESHED_POINT, _PER_PAIRED_POINT, _PER_MESH = 14, 0.08, 18, 18, 60_000
_PER_DISTANT_PAIR = 0.13  # A list of all the points does not stay in the fastest cache.
_DENSITY_BINS, _DENSITY_SAMPLE = 32, 2000
_MESHED_FROM = 4500  # Points of a finished map. With fewer, summing over them all is quick.


class Repulsion:
    """The push of all a map's points on each other. Run its `tasks`, in any order, and then `total`."""

    def __init__(
        self, points: np.ndarray, low: np.ndarray, high: np.ndarray, parts: list[slice]
    ) -> None:
        spacing, cutoff = _cheapest_split(points, low, high)
        self._far, self._near = np.zeros((2, len(points), 3), np.float32)
        self._own_potential = 0.0
        self.tasks: list[Callable[[], None]] = []
        if spacing:
            self.tasks.append(
                lambda: Mesh(points, low, high, spacing, cutoff).read(points, self._far)
            )
            self._own_potential = smoothed_kernel(np.float64(0), cutoff)
        if cutoff:
            pairs = NearPairs(points, low, high, cutoff)
            self.tasks += [partial(pairs.push, part, self._near) for part in parts]

    def total(self) -> tuple[np.ndarray, float]:
        """Return each point's push in its first two columns, and the sum of all similarities."""
        both = np.add(self._far, self._near, out=self._far)
        return both, both[:, 2].sum(dtype=float) - len(both) * self._own_potential


class FinishedMap:
    """The push of a map that no longer moves. Its mesh is made once, so it can be a fine one."""

    def __init__(self, embedding: np.ndarray) -> None:
        if not np.isfinite(embedding).all():
            raise ValueError("The finished map holds NaN or infinity.")
        self.embedding, self._mesh = embedding.copy(), None
        self.frame = Frame.of(embedding, may_stretch=False)  # New points need not be as thin.
        self.points = points = self.frame.apply(
            embedding, np.arange(len(embedding), dtype=np.uint32)
        )
        low, high = self.frame.low, self.frame.high
        extent = float((high - low).max())
        self._low, self._high = low - extent / 8, high + extent / 8
        if len(points) > _MESHED_FROM and 1 < extent < FINE_SPACING * _MOST_NODES:
            spacing = min(FINE_SPACING, extent / _FEWEST_NODES)
            self._mesh = Mesh(points, self._low, self._high, spacing, cutoff=0)

    def push(self, new: np.ndarray, out: np.ndarray) -> None:
        """Write the push on each new point, and its potential, into a row of `out`."""
        if self._mesh is None:
            return push_from_all(new, self.points, out)
        on_mesh = _clipped(new, self._low, self._high)
        self._mesh.read(on_mesh, out)
        if len(strays := np.unique(np.flatnonzero(on_mesh != new) // 2)):
            exact = np.empty_like(out[strays])
            push_from_all(new[strays], self.points, exact)
            out[strays] = exact


@kernel
def _clipped(points: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """NumPy's own takes as long on two columns as reading the mesh does."""
    out = np.empty_like(points)
    for i, axis in np.ndindex(points.shape):
        out[i, axis] = min(max(points[i, axis], low[axis]), high[axis])
    return out


def _cheapest_split(points: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[float, float]:
    """Return the mesh's spacing, or 0 for no mesh, and the cutoff of the pairs."""
    sample = points[:: len(points) // _DENSITY_SAMPLE + 1].copy()
    return _compare_costs(len(points), _crowding(sample, low, high), *(high - low))


@kernel
def _crowding(sample: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """Estimate the share of all points that lie in one unit of area around a typical point."""
    width = max(high[0] - low[0], high[1] - low[1], 1.0) / _DENSITY_BINS
    counts, n_pairs = np.zeros((_DENSITY_BINS + 1, _DENSITY_BINS + 1)), 0.0
    for i in range(len(sample)):
        bin_ = int((sample[i, 0] - low[0]) / width), int((sample[i, 1] - low[1]) / width)
        n_pairs += 2 * counts[bin_]
        counts[bin_] += 1
    return n_pairs / (len(sample) * width) ** 2


@kernel
def _compare_costs(n: int, crowding: float, height: float, width: float) -> tuple[float, float]:
    least, best = n * n * _PER_DISTANT_PAIR, (0.0, np.inf)
    extent = max(height, width)
    # Spacings come from a fixed ladder, so that the mesh's kernel can be used again.
    for rung in range(-50, 40):
        spacing = FINE_SPACING * 2 ** (rung / 3)
        if not _FEWEST_NODES <= extent / spacing <= _MOST_NODES:
            continue
        cutoff = _CUTOFF_IN_NODES * spacing if rung > 0 else 0.0
        n_nodes = (height / spacing + _FEWEST_NODES) * (width / spacing + _FEWEST_NODES)
        cost = _PER_MESH + n_nodes * _PER_NODE + n * _PER_MESHED_POINT
        if cutoff:
            n_partners = n * min(1, 9 * cutoff**2 * crowding)
            cost += n * (_PER_PAIRED_POINT + n_partners * _PER_PAIR)
        if cost < least:
            least, best = cost, (spacing, cutoff)
    return best
