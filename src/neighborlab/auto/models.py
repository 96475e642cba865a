"""A recipe fitted to training rows, the votes that it can take, and the average of several votes.

Tuning fits these to part of the rows, and the final model to all of them. Nothing else differs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from ..knn.local_scaling import LocalScaling
from ..knn.recipes import Recipe
from ..knn.voters import Voters, find_voters, weighted_means
from ..knn.weights import Weighting
from ..search import BatchSearch, NeighborSearch
from ..tables.encoding import Layout
from ..validation.targets import Targets
from .effects import Effects
from .scalings import METRICS, Units
from .tilt import DAMPING, tilt


class Vote(NamedTuple):
    """How a recipe's neighbors are counted. `local_scaling` is a number of nearest rows, or 0."""

    local_scaling: int
    is_tilted: bool
    weighting: Weighting
    k: int


class FittedRecipe:
    """Fitted to a table in the recipe's units. Only its first `n_originals` rows shape the metric.

    `n_candidates` is how many of the nearest rows local scaling ranks again. Call `prepare` with the
    votes that `weigh` will be asked for.
    """

    def __init__(
        self,
        recipe: Recipe,
        table: np.ndarray,
        layout: Layout,
        targets: Targets,
        n_originals: int,
        n_candidates: int,
    ) -> None:
        self.recipe, self.targets, self._n_candidates = recipe, targets, n_candidates
        originals = slice(n_originals)
        self.metric = METRICS[recipe.metric](table[originals], layout, targets.take(originals))
        points, self._expected = self._place(table)
        self._search = NeighborSearch(points)
        self._local_scalings: dict[int, LocalScaling] = {}
        self._has_weights = bool(np.ptp(targets.weights))
        if self._expected is not None:
            self._added_variance = DAMPING * self._expected.var(axis=0).sum() + 1e-300

    def prepare(self, votes: list[Vote], n_jobs: int | None = 1) -> None:
        """Find the training rows' radii, for each local scaling among the `votes`."""
        distance = self.recipe.threshold, self.recipe.exponent
        for n_nearest in {vote.local_scaling for vote in votes}:
            if n_nearest and (usable := min(n_nearest, self._search.shape[0] - 1)):
                scaling = LocalScaling(self._search, usable, *distance, n_jobs)
                self._local_scalings[n_nearest] = scaling

    def weigh(
        self, table: np.ndarray, votes: list[Vote]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, for each vote, each query's nearest rows and the weights of the first `vote.k`."""
        points, expected = self._place(table)
        found: dict[int, Voters] = {}
        for vote in votes:
            if vote.local_scaling not in found:  # The search for the largest k serves the rest.
                k = max(other.k for other in votes if other.local_scaling == vote.local_scaling)
                found[vote.local_scaling] = self._voters(points, vote.local_scaling, k)
            voters = found[vote.local_scaling]
            weights = voters.weights(vote.weighting, vote.k)
            if self._has_weights:
                weights *= self.targets.weights[voters.rows[:, : vote.k]]
            if vote.is_tilted:
                tilt(weights, voters.rows, self._expected, expected, self._added_variance)
            yield voters.rows, weights

    def _place(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Return rows as the points that are searched, and under effects, their expected targets."""
        points = self.metric.transform(table)
        expected = self.metric.expected(points) if isinstance(self.metric, Effects) else None
        # Between points of length 1, the Euclidean distance ranks as the cosine does.
        return normalize(points) if self.recipe.distance == "cosine" else points, expected

    def _voters(self, points: np.ndarray, local_scaling: int, k: int) -> Voters:
        n_to_find = min(self._n_candidates if local_scaling else k, self._search.shape[0])
        distance = [self.recipe.threshold], [self.recipe.exponent]
        batches = BatchSearch(self._search, *distance, n_to_find)
        return find_voters(batches, points, k, self._local_scalings.get(local_scaling))


class Member(NamedTuple):
    """A fitted recipe, and the share in the average of each vote that it takes."""

    units: Units
    fitted: FittedRecipe
    votes: list[tuple[float, Vote]]

    @property
    def share(self) -> float:
        return sum(share for share, _ in self.votes)


class Average:
    """The final model. A prediction is a weighted mean of training rows' targets."""

    def __init__(self, members: list[Member], targets: Targets, is_balanced: bool) -> None:
        self.members, self.targets = members, targets
        self.prior = Prior(targets, is_balanced)

    def __sizeof__(self) -> int:
        # joblib sends an argument to Dask once, not with every task, if it reports a large size.
        return 4096 + self.targets.weights.nbytes

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Return a row for each query: its probabilities, or its number."""
        means = np.zeros((len(table), self.targets.matrix.shape[1]))
        for share, rows, weights in self._votes(table):
            means += share * weighted_means(rows, weights, self.targets.matrix)
        return self.prior.apply(means)

    def shares(self, table: np.ndarray) -> sp.csr_array:
        """Return each training row's share in each query's prediction."""
        shares = sp.csr_array((len(table), len(self.targets.labels)))
        for share, rows, weights in self._votes(table):
            queries = np.arange(len(table)).repeat(rows.shape[1])
            values = share * weights / weights.sum(axis=1, keepdims=True)
            shares += sp.csr_array((values.ravel(), (queries, rows.ravel())), shape=shares.shape)
        return self.prior.apply_to_shares(shares, self.targets.labels)

    def importances(self) -> np.ndarray:
        """Return each column's share of the variance in the members' points, or equal shares."""
        parts = []
        for member in self.members:
            variances = member.fitted.metric.variances + 1e-300
            parts.append(member.share * variances / variances.sum())
        return np.sum(parts, axis=0)

    def _votes(self, table: np.ndarray) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
        """Yield each vote's share in the average, its voters' rows, and their weights."""
        for units, fitted, votes in self.members:
            shares, by_k = zip(*sorted(votes, key=lambda pair: -pair[1].k), strict=True)
            weighed = fitted.weigh(units.transform(table), list(by_k))
            for share, (rows, weights) in zip(shares, weighed, strict=True):
                yield share, rows[:, : weights.shape[1]], weights


class Prior:
    """What the sizes of the classes add to the neighbors' vote. It leaves numbers as they are.

    So that no class is ruled out, one more voter splits its vote by those sizes. If `is_balanced`,
    each class's total is then divided by its size.
    """

    def __init__(self, targets: Targets, is_balanced: bool) -> None:
        self._share = 0.0 if targets.is_number else 1 / (len(targets.labels) + 1)
        self._sizes, self._is_balanced = targets.mean(), is_balanced
        # A class whose rows all have weight 0 has no size, and gets no votes.
        self._divisors = np.where(self._sizes > 0, self._sizes, 1)

    def apply(self, means: np.ndarray) -> np.ndarray:
        means = (1 - self._share) * means + self._share * self._sizes
        if self._is_balanced:
            means /= self._divisors
            means /= means.sum(axis=1, keepdims=True)
        return means

    def apply_to_shares(self, shares: sp.csr_array, labels: np.ndarray) -> sp.csr_array:
        """Do the same to the rows' shares. Each class's first row stands in for the extra voter."""
        classes, first_rows = np.unique(labels, return_index=True)
        if self._share:
            extra = np.zeros(len(labels))
            extra[first_rows] = self._share * self._sizes[classes]
            every_query = sp.csr_array(np.ones((shares.shape[0], 1)))
            shares = (1 - self._share) * shares + every_query @ sp.csr_array(extra[None])
        if self._is_balanced:
            shares = normalize(shares @ sp.diags_array(1 / self._divisors[labels]), "l1")
        return shares
