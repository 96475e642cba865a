"""Where a map starts."""

import numpy as np
import scipy.sparse as sp
import sklearn
from numpy.typing import ArrayLike
from openTSNE import initialization
from sklearn.utils import check_random_state

from .. import _checks as checks
from .metrics import on_unit_sphere

Start = str | ArrayLike


def check_start(given: Start, shape: tuple[int, int]) -> Start:
    """Refuse a bad start before the search for neighbors, which can take long."""
    if isinstance(given, str):
        if given not in ("pca", "random"):
            raise ValueError(f"initialization must be 'pca', 'random' or an array, got {given!r}.")
        return given
    start = checks.check_table(given, "initialization").astype(np.float64)
    if start.shape != shape:
        raise ValueError(f"initialization has shape {start.shape}, not {shape}.")
    return start


def find_start(
    given: Start,
    data: np.ndarray | sp.csr_matrix,
    metric: object,
    n_axes: int,
    random_state: int | None,
) -> np.ndarray:
    """Return a checked start as coordinates. `data` holds the points, or for a graph, its affinities."""
    n = data.shape[0]
    if not isinstance(given, str):
        return _pulled_apart(np.array(given), random_state)
    if given == "random" or n <= n_axes + 1:
        return initialization.random(n, n_axes, random_state)
    if metric == "precomputed":  # A graph has no principal components, but has eigenvectors.
        return initialization.spectral(data, n_axes, random_state=random_state)
    points = on_unit_sphere(data) if metric == "cosine" else data
    origin, unit = checks.standard_frame(points)
    # Columns of zeros give a narrow table the axes that it lacks.
    table = np.pad((points - origin) / unit, [(0, 0), (0, max(0, n_axes - points.shape[1]))])
    with sklearn.config_context(transform_output="default"):
        return initialization.pca(table, n_axes, random_state=random_state)


def _pulled_apart(start: np.ndarray, random_state: int | None) -> np.ndarray:
    """Points on one spot feel no force from each other, and could stay there for good."""
    _, spot_of, counts = np.unique(start, axis=0, return_inverse=True, return_counts=True)
    shares_spot = counts[spot_of.ravel()] > 1
    nudge = 0.01 * start.std(axis=0).max() or 1e-4
    shape = shares_spot.sum(), start.shape[1]
    start[shares_spot] += check_random_state(random_state).normal(0, nudge, shape)
    return start
