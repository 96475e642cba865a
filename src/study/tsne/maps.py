"""The t-SNE protocol that the chapters share, and the measures of a map."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import openTSNE
import xarray as xr
from joblib import cpu_count
from openTSNE.affinity import Affinities
from openTSNE.nearest_neighbors import PrecomputedNeighbors
from scipy import ndimage
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from neighborlab import (
    GammaSmoothedPerplexityNN,
    NeighborSearch,
    global_spearman,
    sweep_maps,
)
from neighborlab.tsne.descent import make_map
from neighborlab.tsne.quality import overlap_of_neighbors
from neighborlab.tsne.start import find_start

from ..data import images

PURITY_NEIGHBORS = 10
SPEARMAN_POINTS = 5000


def fit_pca(X: np.ndarray) -> PCA:
    """Fit the protocol's 50 principal components, with a solver that needs no seed."""
    return PCA(50, svd_solver="covariance_eigh").fit(X)


def near_and_broad(overlap: xr.DataArray) -> xr.Dataset:
    """Summarize overlap as the paper does: its mean over k 1..10, and over k 11..90."""
    spans = {"near": slice(1, 10), "broad": slice(11, 90)}
    return xr.Dataset({name: overlap.sel(k=span).mean("k") for name, span in spans.items()})


def schedule(iterations: Sequence[int]) -> dict[str, Any]:
    """Return the options of a quiet `sweep_maps`: `iterations` at exaggeration 12, then without."""
    early, late = iterations
    return {"early_exaggeration_iter": early, "n_iter": late, "progress": False}


class LabeledPoints:
    """Labeled points to map and measure, under gamma or under its rivals."""

    def __init__(self, x: np.ndarray, labels: np.ndarray, n_neighbors: int = 200) -> None:
        self.x, self.labels, self.n_neighbors = x, labels, min(n_neighbors, len(x) - 1)

    @classmethod
    def of_images(
        cls, dataset: str, start: int, stop: int, n_neighbors: int = 200
    ) -> "LabeledPoints":
        X, labels = images(dataset, start, stop)
        return cls(fit_pca(X).transform(X), labels, n_neighbors)

    @cached_property
    def _search(self) -> tuple[np.ndarray, np.ndarray]:
        return NeighborSearch(self.x).kneighbors(k=self.n_neighbors)

    def index(self, k: float) -> PrecomputedNeighbors:
        """Return each point's `k` nearest neighbors in the form that openTSNE takes."""
        if min(k, len(self.x) - 1) > self.n_neighbors:
            raise ValueError(f"k = {k} is more than n_neighbors = {self.n_neighbors}.")
        distances, rows = self._search
        return PrecomputedNeighbors(rows[:, : int(k)].copy(), distances[:, : int(k)].copy())

    def affinities(self, perplexity: float, gamma: float) -> GammaSmoothedPerplexityNN:
        index = self.index(3 * perplexity)
        return GammaSmoothedPerplexityNN(knn_index=index, perplexity=perplexity, gamma=gamma)

    def embed(
        self, affinities: Affinities, iterations: Sequence[int], **options: Any
    ) -> openTSNE.TSNEEmbedding:
        """Optimize a map of affinities that `sweep` cannot make. `options` go to TSNE."""
        early, late = iterations
        start = find_start("pca", self.x, "euclidean", 2, random_state=0)
        steps: dict[str, Any] = {"early_exaggeration_iter": early, "n_iter": late}
        return make_map(affinities, start, cpu_count(), **steps, **options)

    def measure(self, embedding: np.ndarray, spearman_points: int, seed: int = 0) -> xr.Dataset:
        """Return the measures of such a map, as `sweep` would. `seed` picks Spearman's points."""
        embedding, k_max = np.asarray(embedding), min(200, self.n_neighbors)
        _, found = NeighborSearch(embedding).kneighbors(k=k_max)
        overlap = overlap_of_neighbors(self.index(k_max).indices, found)
        curve = xr.DataArray(overlap, {"k": np.arange(1, k_max + 1)})
        return self._layout(embedding, spearman_points, seed).assign(overlap=curve)

    def sweep(
        self,
        perplexities: Sequence[float],
        gammas: Sequence[float],
        iterations: Sequence[int],
        spearman_points: int,
        **options: Any,
    ) -> xr.Dataset:
        """Return `sweep_maps`, with each map's global Spearman and cluster measures."""
        maps = sweep_maps(self.x, perplexities, gammas, **schedule(iterations), **options)
        layouts = [
            [self._layout(embedding, spearman_points) for embedding in row]
            for row in maps.embedding.values
        ]
        maps = maps.merge(xr.combine_nested(layouts, ["perplexity", "gamma"], data_vars="all"))
        return maps.assign(embedding=maps.embedding.astype(np.float32))

    def _layout(self, embedding: np.ndarray, spearman_points: int, seed: int = 0) -> xr.Dataset:
        _, found = NeighborSearch(embedding).kneighbors(k=PURITY_NEIGHBORS)
        spearman = global_spearman(self.x, embedding, spearman_points, seed)
        return cluster_measures(embedding, self.labels, found).assign(spearman=spearman)


def cluster_measures(embedding: np.ndarray, labels: np.ndarray, nearest: np.ndarray) -> xr.Dataset:
    """Measure the classes in a map, in ways that ignore its scale.

    `radius` is a class's median distance from its median point, over the same for the whole map.
    `separation` is the distance between two classes' median points, over the sum of their radii.
    `mixing` is the share of a class's `nearest` neighbors in the map that belong to each class.
    """
    classes, codes = np.unique(labels, return_inverse=True)
    members = [codes == code for code in range(len(classes))]
    groups = [embedding[member] for member in members] + [embedding]
    centers = np.array([np.median(group, axis=0) for group in groups])
    radii = np.array([np.median(cdist(g, [c])) for g, c in zip(groups, centers, strict=True)])
    separation = cdist(centers, centers) / np.add.outer(radii, radii)
    mixing = np.array([np.bincount(codes[nearest[m]].ravel(), None, len(classes)) for m in members])
    return xr.Dataset(
        {
            "radius": ("label", radii[:-1] / radii[-1]),
            "separation": (("label", "other"), separation[:-1, :-1]),
            "mixing": (("label", "other"), mixing / mixing.sum(axis=1, keepdims=True)),
            "purity": np.trace(mixing) / mixing.sum(),
        },
        {"label": classes, "other": classes},
    )


def density_between(embedding: np.ndarray, is_first: np.ndarray, is_second: np.ndarray) -> float:
    """Measure how two classes touch: 0 if white space parts them, and near 1 if they run together.

    It is the highest density at which their points still join up, over their typical density.
    Density is counted in cells, and smoothed over 3% of the map's radius. Points more than three
    radii out along an axis are moved in to that limit.
    """
    centered = embedding - np.median(embedding, axis=0)
    cells = np.rint(centered / (0.015 * np.median(np.hypot(*centered.T)))).clip(-200, 200)
    cells = (cells - cells.min(axis=0)).astype(int)
    first, second, both = (
        tuple(cells[rows].T) for rows in (is_first, is_second, is_first | is_second)
    )
    counts = np.zeros(cells.max(axis=0) + 1)
    np.add.at(counts, both, 1)
    density = ndimage.gaussian_filter(counts, 2)
    for step in range(1, 51):
        regions, _ = ndimage.label(density >= step / 50 * np.median(density[both]))
        homes = {np.bincount(regions[at], regions[at] > 0).argmax() for at in (first, second)}
        if len(homes) > 1:
            return (step - 1) / 50
    return 1.0


def measure_placed(
    true_neighbors: np.ndarray,
    embedding: np.ndarray,
    placed: np.ndarray,
    map_labels: np.ndarray,
    new_labels: np.ndarray,
) -> xr.Dataset:
    """Measure new points by the mapped points around them: their overlap curve and label purity."""
    k_max = true_neighbors.shape[1]
    _, found = NeighborSearch(embedding).kneighbors(placed, k_max)
    overlap = overlap_of_neighbors(true_neighbors, found)
    return xr.Dataset(
        {
            "overlap": xr.DataArray(overlap, {"k": np.arange(1, k_max + 1)}),
            "purity": np.mean(map_labels[found[:, :PURITY_NEIGHBORS]] == new_labels[:, None]),
        }
    )
