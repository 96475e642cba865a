"""Recognize data on at most 256 evenly spaced levels, whatever its dtype and scale."""

from dataclasses import dataclass, replace

import numpy as np

from .._jit import kernel

TOP_LEVEL = 255
_BLOCK_VALUES = 1 << 17
_BY_CHANCE = 1e-9
_MOST_VALUES = 4 * TOP_LEVEL  # Rounding can spell one level in several ways.


@dataclass(frozen=True)
class Lattice:
    """The levels `low + step * i`, for `i` from 0 to `top`."""

    low: float
    step: float
    values: np.ndarray  # The value that the data has at each level, or NaN.
    eps: float  # The relative rounding error of those values.

    @property
    def top(self) -> int:
        return len(self.values) - 1

    def tolerance(self, eps: float = 0.0) -> float:
        """How far from a level, in levels, rounding can have moved a value."""
        magnitude = max(abs(self.low), abs(self.low + self.step * self.top))
        rounding = 2 * max(eps, self.eps) * magnitude / self.step
        return min(0.125, rounding + 1e-13 * self.top)

    def locate(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return into how many parts a step must be cut to hold each query, and its levels then.

        No parts means that the query is off the lattice. Other queries have no say in it.
        """
        # Half precision is so coarse that it would put any query on some level.
        eps = min(precision(queries.dtype), precision(np.dtype(np.float32)))
        lattice = self.low, self.step, self.values, max(eps, self.eps), self.tolerance(eps)
        return _locate(np.ascontiguousarray(queries, np.float64), *lattice)


def precision(dtype: np.dtype) -> float:
    """The relative size of one ulp; integers are exact."""
    return float(np.finfo(dtype).eps) if dtype.kind == "f" else 0.0


def snap(X: np.ndarray) -> tuple[Lattice, np.ndarray] | None:
    """Return the lattice of `X` and its levels as bytes, or None if it has no lattice."""
    if len(np.unique(X.flat[:: X.size // 2048 + 1])) > _MOST_VALUES:
        return None
    distinct = np.unique([X.min(), X.max()]).astype(np.float64)
    lattice = _fit(distinct, X.dtype)
    levels = np.empty(X.shape, np.uint8)
    start, rows = 0, max(1, _BLOCK_VALUES // X.shape[1])
    while lattice is not None and start < len(X):
        block = np.ascontiguousarray(X[start : start + rows], np.float64).ravel()
        out = levels[start : start + rows].ravel()
        if _snap_known_values(block, lattice.low, lattice.step, lattice.values, lattice.eps, out):
            start += rows
            continue
        # The block holds new values: fit again, and start over if that moves the levels.
        known, top = len(distinct), lattice.top
        distinct = np.union1d(distinct, block)
        lattice = _fit(distinct, X.dtype) if len(distinct) > known else None
        if lattice is not None and lattice.top != top:
            start = 0
    return None if lattice is None else (lattice, levels)


def _fit(distinct: np.ndarray, dtype: np.dtype) -> Lattice | None:
    """Find the coarsest lattice that holds these sorted values, and keeps different ones apart."""
    low, span = distinct[0], distinct[-1] - distinct[0]
    if not span > 1e-300 or len(distinct) > _MOST_VALUES:
        return None
    eps = precision(dtype)
    if np.all(distinct == np.rint(distinct)) and np.abs(distinct).max() * eps < 1:
        eps = 0.0
    elif len(distinct) >= 8 and np.abs(distinct).max() < 1e38:
        # Widened float32 keeps its rounding. Among so many values, a fit cannot be chance.
        was_float32 = np.all(distinct == distinct.astype(np.float32))
        eps = max(eps, precision(np.dtype(np.float32))) if was_float32 else eps
    # A few of the values rule out most numbers of levels at once. No tolerance is above an eighth.
    tops = np.arange(1, TOP_LEVEL + 1)
    positions = np.outer(tops, (distinct[:: len(distinct) // 32 + 1] - low) / span)
    for top in tops[np.abs(positions - np.rint(positions)).max(axis=1) < 0.13].tolist():
        lattice = Lattice(low, span / top, np.full(top + 1, np.nan), eps)
        # A few coarsely rounded values fit some lattice by chance, so those must fit it exactly.
        if (2 * lattice.tolerance()) ** (len(distinct) - 2) > _BY_CHANCE:
            lattice = replace(lattice, eps=min(eps, precision(np.dtype(np.float64))))
        position = (distinct - low) / lattice.step
        levels = np.rint(position)
        if np.abs(position - levels).max() <= lattice.tolerance():
            lattice.values[levels.astype(int)] = distinct
            if not _contradicts(distinct, levels, lattice.values, lattice.eps):
                return lattice
    return None


@kernel
def _locate(
    queries: np.ndarray, low: float, step: float, known: np.ndarray, eps: float, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    found, levels = np.zeros(len(queries), np.int64), np.zeros(queries.shape, np.int16)
    top = len(known) - 1
    for q in range(len(queries)):
        position = (queries[q] - low) / step
        reach = max(position.max(), top - position.min(), top)
        for parts in range(1, int((TOP_LEVEL + 0.5) / reach) + 1):
            for f in range(len(position)):
                levels[q, f] = level = np.rint(position[f] * parts)
                if abs(position[f] * parts - level) > min(0.125, tolerance * parts):
                    break
            else:
                found[q] = 0 if _contradicts(queries[q], levels[q] / parts, known, eps) else parts
                break
    return found, levels


@kernel
def _contradicts(values: np.ndarray, levels: np.ndarray, known: np.ndarray, eps: float) -> bool:
    """Would snapping merge a value with a different one, as it would 1 and 2 next to 1e30?"""
    for i in range(len(values)):
        is_known_level = 0 <= levels[i] < len(known) and levels[i] == int(levels[i])
        if is_known_level and abs(values[i] - known[int(levels[i])]) > 2 * eps * abs(values[i]):
            return True
    return False


@kernel
def _snap_known_values(
    values: np.ndarray, low: float, step: float, known: np.ndarray, eps: float, out: np.ndarray
) -> bool:
    misses = 0
    per_step = 1 / step
    for i in range(len(values)):
        level = np.uint8((values[i] - low) * per_step + 0.5)
        error = abs(values[i] - known[min(int(level), len(known) - 1)])
        misses += not error <= 2 * eps * abs(values[i])  # NaN, at a level not yet seen, misses too.
        out[i] = level
    return misses == 0
