"""Synthetic data whose true structure is known, and measures of the structure that a map shows."""

import numpy as np
import xarray as xr
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from neighborlab import NeighborSearch

TOY_SHAPES = ["uneven clusters", "curve", "sheet", "noise"]
# Four clusters in a row: each one's share of the points, and its place along the first axis.
UNEVEN_SHARES, UNEVEN_PLACES = (0.01, 0.6, 0.3, 0.09), (-15, 0, 12, 50)


def make_shape(shape: str, n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `n` points in ten dimensions, and for each its group or its place on the shape."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n, 10))
    along, across = rng.uniform(size=(2, n))
    axes = np.eye(10)
    if shape == "noise":
        return noise, np.zeros(n)
    if shape == "curve":
        arc = np.outer(np.cos(np.pi * along), axes[0]) + np.outer(np.sin(np.pi * along), axes[1])
        return 100 * arc + noise, along
    if shape == "sheet":
        return 100 * (np.outer(along, axes[0]) + np.outer(across, axes[1])) + noise, along
    if shape == "clusters":
        group = np.arange(n) % 5
        return noise + 6 * axes[group], group.astype(float)
    if shape == "uneven clusters":
        group = np.searchsorted(np.cumsum(UNEVEN_SHARES), np.arange(n) / n, side="right")
        return noise + np.outer(np.take(UNEVEN_PLACES, group), axes[0]), group.astype(float)
    raise ValueError(f"Unknown shape {shape!r}.")


def apparent_clusters(embedding: np.ndarray) -> xr.Dataset:
    """Measure how clustered a map looks, without labels and whatever its scale.

    `silhouette` is the best that k-means reaches with 2 to 10 clusters.
    """
    fits = [KMeans(k, n_init=2, random_state=0).fit_predict(embedding) for k in range(2, 11)]
    silhouette = max(silhouette_score(embedding, fit) for fit in fits)
    return xr.Dataset({"silhouette": silhouette, "islands": count_islands(embedding)})


def count_islands(embedding: np.ndarray) -> int:
    """Count the groups of at least ten points that lie clear of all the others."""
    return int(np.sum(np.bincount(_islands(embedding)) >= 10))


def stands_apart(embedding: np.ndarray, is_member: np.ndarray) -> bool:
    """Tell whether one island holds most of a group, and consists mostly of that group."""
    islands = _islands(embedding)
    on_it = islands == np.bincount(islands[is_member]).argmax()
    return bool(2 * np.sum(on_it & is_member) > max(on_it.sum(), is_member.sum()))


def _islands(embedding: np.ndarray) -> np.ndarray:
    """Number each point's island. A gap is twice the median distance to a tenth neighbor."""
    gap = 2 * np.median(NeighborSearch(embedding).kneighbors(k=10)[0][:, -1])
    return connected_components(
        NearestNeighbors(radius=gap).fit(embedding).radius_neighbors_graph()
    )[1]
