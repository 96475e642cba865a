"""The ways in which `AutoKNNClassifier` may scale the columns and measure distance."""

from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler, normalize

from .._checks import check_count, check_exponent, check_number
from ..search import NeighborSearch, Plan
from .weights import Weighting, check_weighting

_MOST_COMPONENTS, _MOST_PAIRED_ROWS, _LISTED, _PAIRS = 64, 5000, 48, 5
_UNITS = ("as given", "standardized", "compressed")
_METRICS = ("plain", "relevance", "whitened")
_DISTANCE_NAMES = {1: "L1", 2: "Euclidean", "cosine": "cosine"}


class Recipe(NamedTuple):
    """A scaling of the columns, and a distance.

    `units` is "as given", "standardized" or "compressed". `metric` is "plain", or is fitted to the
    labels: "relevance" or "whitened". `distance` is an exponent, or "cosine".
    """

    units: str
    metric: str
    distance: float | str
    threshold: float = 0.0

    @property
    def exponent(self) -> float:
        return 2.0 if self.distance == "cosine" else float(self.distance)

    @property
    def distance_name(self) -> str:
        name = _DISTANCE_NAMES.get(self.distance, f"exponent {self.distance}")
        return f"{name}, threshold {self.threshold:g}" if self.threshold else name


RECIPES = (
    *(
        Recipe(units, "plain", d)
        for units in ("as given", "standardized")
        for d in (1, 2, "cosine")
    ),
    Recipe("compressed", "plain", 1),
    Recipe("standardized", "relevance", 2),
    *(Recipe(units, "relevance", 1) for units in ("standardized", "compressed")),
    *(Recipe(units, "whitened", 2) for units in ("standardized", "compressed")),
    *(Recipe(units, "whitened", "cosine") for units in ("as given", "standardized")),
)


class Choices(NamedTuple):
    """What `AutoKNNClassifier` chooses from, and how many of the best it may average."""

    recipes: tuple[Recipe, ...] = RECIPES
    local_scalings: tuple[int, ...] = (0, 10)
    weightings: tuple[Weighting, ...] = ("linear_rooted", "linear")
    n_best: int = 5

    def check(self) -> None:
        """Refuse choices that could not be tried."""
        check_count(self.n_best, "n_best")
        for name in ("recipes", "local_scalings", "weightings"):
            if not len(getattr(self, name)):
                raise ValueError(f"choices has no {name}.")
        for weighting in self.weightings:
            check_weighting(weighting, "Each of weightings")
        for n_nearest in filter(None, self.local_scalings):
            check_count(n_nearest, "Each of local_scalings")
        for recipe in self.recipes:
            if recipe.units not in _UNITS or recipe.metric not in _METRICS:
                raise ValueError(f"choices holds an unknown recipe: {recipe}.")
            check_number(recipe.threshold, "A recipe's threshold")
            if recipe.distance != "cosine":
                check_exponent(recipe.distance, "A recipe's distance, unless it is 'cosine',")


class Scaling:
    """A recipe fitted to rows. Of their columns the first `n_numbers` have units, the rest none."""

    def __init__(self, recipe: Recipe, X: np.ndarray, n_numbers: int) -> None:
        self.recipe, self.n_numbers = recipe, n_numbers
        if recipe.units == "compressed":
            self.median = np.median(X[:, :n_numbers], axis=0)
            deviations = np.abs(X[:, :n_numbers] - self.median).T
            self.typical = [np.median(d[d > 0]) if d.any() else 1.0 for d in deviations]
        self.scaler = StandardScaler().fit(self._compressed(X))
        self.scaler.scale_[0 if recipe.units == "as given" else n_numbers :] = 1
        self.pca = None
        if recipe.metric == "whitened" and X.shape[1] > _MOST_COMPONENTS:
            sample = self.unsupervised(X[:_MOST_PAIRED_ROWS])
            self.pca = PCA(min(_MOST_COMPONENTS, len(X)), random_state=0).fit(sample)

    def unsupervised(self, X: np.ndarray) -> np.ndarray:
        """Take the steps that owe nothing to the labels."""
        scaled = (self._compressed(X) - self.scaler.mean_) / self.scaler.scale_
        return scaled if self.pca is None else (scaled - self.pca.mean_) @ self.pca.components_.T

    def finish(self, Z: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """Apply what `MetricFitter` found, and put the rows on a sphere for the cosine."""
        if weights is not None:
            Z = Z * weights if weights.ndim == 1 else Z @ weights
        return normalize(Z) if self.recipe.distance == "cosine" else Z

    def _compressed(self, X: np.ndarray) -> np.ndarray:
        if self.recipe.units != "compressed":
            return X
        # Linear near the median and logarithmic far from it, which tames long tails.
        numbers = np.arcsinh((X[:, : self.n_numbers] - self.median) / self.typical)
        return np.hstack([numbers, X[:, self.n_numbers :]])


class MetricFitter:
    """Fits a recipe's metric to the labels of any subset of the rows, from one search."""

    def __init__(self, metric: str, Z: np.ndarray, labels: np.ndarray) -> None:
        self.metric, self.Z, self.labels = metric, Z, labels
        if metric == "whitened":
            plan = Plan(NeighborSearch(Z), [0], [2], min(_LISTED, len(Z) - 1))
            self.near = plan.lists(range(min(len(Z), _MOST_PAIRED_ROWS))).rows

    def fit(self, known: np.ndarray) -> np.ndarray | None:
        """Return a weight for each column, or a matrix. Only the `known` rows' labels are used."""
        if self.metric == "plain":
            return None
        return self._relevance(known) if self.metric == "relevance" else self._whitening(known)

    def _relevance(self, known: np.ndarray) -> np.ndarray:
        """The correlation ratio: the root of the share of a column's variance between classes."""
        Z, labels = self.Z[known] - self.Z[known].mean(axis=0), self.labels[known]
        between = sum(Z[labels == c].sum(axis=0) ** 2 / np.sum(labels == c) for c in set(labels))
        return np.sqrt(between / np.maximum(np.square(Z).sum(axis=0), 1e-300))

    def _whitening(self, known: np.ndarray) -> np.ndarray:
        """Shrink the directions toward neighbors of the same class, and stretch those to others."""
        n, width = len(self.near), self.Z.shape[1]
        usable = known[self.near] & known[:n, None]
        same = self.labels[self.near] == self.labels[:n, None]
        within, between = self._scatter(usable & same), self._scatter(usable & ~same)
        if not within.any():
            return np.eye(width)
        # Leaning toward the plain metric keeps directions that few pairs show from blowing up.
        within = 0.9 * within + 0.1 * np.trace(within) / width * np.eye(width)
        values, vectors = np.linalg.eigh(within)
        whiten = vectors / np.sqrt(values) @ vectors.T
        values, vectors = np.linalg.eigh(whiten @ between @ whiten)
        stretch = np.maximum(values, 0) + 0.02 * (values.max() or 1)
        return whiten @ (vectors * np.sqrt(stretch / stretch.max()) @ vectors.T)

    def _scatter(self, pairs: np.ndarray) -> np.ndarray:
        rows, places = np.nonzero(pairs & (pairs.cumsum(axis=1) <= _PAIRS))
        differences = self.Z[rows] - self.Z[self.near[rows, places]]
        return differences.T @ differences / max(1, len(rows))
