"""Score a recipe at every k and vote from one search, on labels that it has not seen.

A metric that is fitted to the labels would flatter its own leave-one-out score. So it is fitted five
times, each time without the labels of the fifth of the rows that it then scores.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..search import NeighborSearch, Plan, Ranking
from . import hubs
from .folds import Split
from .recipes import MetricFitter, Recipe, Scaling
from .votes import class_totals
from .weights import Weighting, shares

KS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
SCORINGS = ("accuracy", "balanced_accuracy", "neg_log_loss")


class Judge(NamedTuple):
    """Turns votes into probabilities, and says how good those are."""

    scoring: str
    priors: np.ndarray
    smoothing: float = 0.0  # The share of the priors in a probability.

    def probabilities(self, totals: np.ndarray) -> np.ndarray:
        shares = (1 - self.smoothing) * totals + self.smoothing * self.priors
        if self.scoring == "balanced_accuracy":
            shares = shares / self.priors
            return shares / shares.sum(axis=1, keepdims=True)
        return shares

    def loss(self, proba: np.ndarray, truth: np.ndarray) -> float:
        """The Brier score stands in for accuracy, since luck moves it less."""
        right = proba[np.arange(len(truth)), truth]
        if self.scoring == "neg_log_loss":
            return float(-np.log(right).mean())
        return self._mean(np.einsum("ij,ij->i", proba, proba) - 2 * right + 1, truth)

    def score(self, proba: np.ndarray, truth: np.ndarray) -> float:
        if self.scoring == "neg_log_loss":
            return -self.loss(proba, truth)
        return self._mean(proba.argmax(axis=1) == truth, truth)

    def _mean(self, values: np.ndarray, truth: np.ndarray) -> float:
        weights = 1 / np.bincount(truth)[truth] if self.scoring == "balanced_accuracy" else None
        return float(np.average(values, weights=weights))


class Trial(NamedTuple):
    """A recipe at its best k for one vote, and the votes that it gave the scored rows."""

    recipe: Recipe
    local_scaling: int
    weighting: Weighting
    k: int
    totals: np.ndarray


class Arena:
    """At most about `most` rows to search, and the rows to score. No `splits` means leave-one-out."""

    def __init__(
        self, X: np.ndarray, labels: np.ndarray, splits: list[Split] | None, most: int, scored: int
    ) -> None:
        self.splits = None
        if splits is None:
            self.X, self.labels = X[:most], labels[:most]
            self.truth, self.available = self.labels[:scored], len(self.X) - 1
        else:
            splits = [(train[:most], test[: -(-scored // len(splits))]) for train, test in splits]
            rows = np.unique(np.concatenate([part for split in splits for part in split]))
            self.X, self.labels = X[rows], labels[rows]
            self.splits = [(rows.searchsorted(a), rows.searchsorted(b)) for a, b in splits]
            self.truth = np.concatenate([labels[test] for _, test in splits])
            self.available = min(len(train) for train, _ in splits)
        self.ks = [k for k in KS if k <= min(self.available, 64 if len(self.X) < 4000 else 128)]
        self.n_candidates = self.ks[-1] * 3 // 2  # The nearest rows that local scaling ranks again.

    def __sizeof__(self) -> int:
        # joblib sends an argument to Dask once, not with every task, if it reports a large size.
        return 4096 + self.X.nbytes

    def try_recipe(
        self,
        recipe: Recipe,
        n_numbers: int,
        local_scalings: Sequence[int],
        weightings: Sequence[Weighting],
        judge: Judge,
    ) -> list[Trial]:
        """Return a trial for each local scaling and vote."""
        scaling = Scaling(recipe, self.X, n_numbers)
        fitter = MetricFitter(recipe.metric, scaling.unsupervised(self.X), self.labels)
        whole = NeighborSearch(scaling.finish(fitter.Z, fitter.fit(np.ones(len(self.X), bool))))
        parts = list(self._lists(scaling, fitter, whole))
        joined = Ranking.join([lists for lists, _ in parts])
        if self.splits is not None:
            rows = [train[p.rows] for (train, _), (p, _) in zip(self.splits, parts, strict=True)]
            joined = joined._replace(rows=np.concatenate(rows))
        trials = []
        for m in local_scalings:
            lists, span = joined, whole.span
            if m:
                radii = self._log_radii(parts, whole, recipe, m)
                lists, span = hubs.rescaled(lists, radii, self.ks[-1]), span**0.5
            for weighting in weightings:
                trials.append(
                    Trial(recipe, m, weighting, *self._best_k(lists, span, weighting, judge))
                )
        return trials

    def _best_k(
        self, lists: Ranking, span: float, weighting: Weighting, judge: Judge
    ) -> tuple[int, np.ndarray]:
        voters, n_classes = self.labels[lists.rows], len(judge.priors)
        found = (
            (
                k,
                class_totals(
                    voters[:, :k], shares(lists.places(slice(k)), span, weighting), n_classes
                ),
            )
            for k in self.ks
        )
        return min(found, key=lambda pair: judge.loss(judge.probabilities(pair[1]), self.truth))

    def _lists(
        self, scaling: Scaling, fitter: MetricFitter, whole: NeighborSearch
    ) -> Iterator[tuple[Ranking, NeighborSearch]]:
        """Yield the scored rows' lists in parts, each with the search whose rows they number."""
        n, recipe = len(self.X), scaling.recipe
        setting = [recipe.threshold], [recipe.exponent], min(self.available, self.n_candidates)
        if self.splits is not None:
            for train, test in self.splits:
                Z = scaling.finish(fitter.Z, fitter.fit(np.isin(np.arange(n), train)))
                search = NeighborSearch(Z[train])
                yield Plan(search, *setting).lists(Z[test]), search
        elif recipe.metric == "plain":
            yield Plan(whole, *setting).lists(range(len(self.truth))), whole
        else:
            ends = np.unique(np.linspace(0, len(self.truth), 6).astype(int)).tolist()
            for fold in map(range, ends, ends[1:]):
                Z = scaling.finish(fitter.Z, fitter.fit(~np.isin(np.arange(n), fold)))
                yield Plan(NeighborSearch(Z), *setting).lists(fold), whole

    def _log_radii(
        self,
        parts: list[tuple[Ranking, NeighborSearch]],
        whole: NeighborSearch,
        recipe: Recipe,
        m: int,
    ) -> np.ndarray:
        """Return the radius at each place on the lists, as it is without the scored row."""
        distance, m = (recipe.threshold, recipe.exponent), min(m, self.available - 1)
        if m == 0:
            return np.zeros((len(self.truth), 1))
        if self.splits is not None:
            found = [(hubs.find_log_radii(s, m, *distance, 1), lists) for lists, s in parts]
            return np.concatenate([logs[lists.rows] for logs, lists in found])
        listed = np.concatenate([lists.rows for lists, _ in parts])
        distances, near = whole.kneighbors(None, m + 1, *distance, n_jobs=1)
        with np.errstate(divide="ignore"):
            logs = hubs.log_radii(np.log(distances[:, :m]), whole.span)
        at_places = logs[listed]
        for place in range(m):  # Where a scored row is among a row's nearest, the next steps in.
            rows = np.flatnonzero(near[:, place] < len(listed))
            hit, at = np.nonzero(listed[near[rows, place]] == rows[:, None])
            growth = (distances[rows[hit], m] - distances[rows[hit], place]) / m
            at_places[near[rows[hit], place], at] = np.log(np.exp(logs[rows[hit]]) + growth)
        return at_places


def pick(trials: list[Trial], truth: np.ndarray, judge: Judge, rounds: int) -> np.ndarray:
    """Return each trial's share in an average. Each round adds the one that helps it most."""
    options = [judge.probabilities(trial.totals) for trial in trials]
    counts, total = np.zeros(len(trials)), np.zeros_like(options[0])
    for n in range(1, rounds + 1):
        best = np.argmin([judge.loss((total + option) / n, truth) for option in options])
        counts[best] += 1
        total += options[best]
    return counts / rounds
