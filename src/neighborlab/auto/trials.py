"""Score a recipe at every k, on rows that it has not seen. One search serves all values of k."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ..knn.recipes import Choices, Recipe
from ..knn.voters import weighted_means
from ..tables.encoding import Layout
from ..validation.rows import Split
from ..validation.targets import Targets
from .models import FittedRecipe, Member, Prior, Vote
from .scalings import UNITS, Units
from .scorers import SCORERS

_KS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_ROWS_THAT_NEED_LARGER_K = 4000


class Trial(NamedTuple):
    """A recipe with one vote at its best k, and the weighted means that it gave the scored rows."""

    recipe: Recipe
    vote: Vote
    means: np.ndarray


@dataclass(frozen=True, eq=False)
class Training:
    """An encoded table and its targets. The rows after the first `n_originals` are copies."""

    table: np.ndarray
    layout: Layout
    targets: Targets
    n_originals: int

    def __sizeof__(self) -> int:
        # joblib sends an argument to Dask once, not with every task, if it reports a large size.
        return 4096 + self.table.nbytes

    def largest_k(self, recipe: Recipe) -> int:
        """Effects sort the rows along few directions, so many more of them are truly alike."""
        if recipe.metric == "effects":
            return _KS[-1]
        return 64 if self.n_originals < _ROWS_THAT_NEED_LARGER_K else 128

    def units(self, recipe: Recipe) -> Units:
        """The units owe nothing to the targets, so all the originals may shape them."""
        return UNITS[recipe.units](self.table[: self.n_originals], self.layout)

    def fit(
        self, recipe: Recipe, units: Units, rows: np.ndarray | slice, n_originals: int
    ) -> FittedRecipe:
        table, targets = units.transform(self.table[rows]), self.targets.take(rows)
        n_candidates = self.largest_k(recipe) * 3 // 2
        return FittedRecipe(recipe, table, self.layout, targets, n_originals, n_candidates)


class Validation(NamedTuple):
    """Splits of the originals, and how predictions for their test rows, in order, are scored."""

    splits: list[Split]
    truth: Targets
    prior: Prior
    scoring: str

    def loss(self, means: np.ndarray) -> float:
        return SCORERS[self.scoring].loss(self.prior.apply(means), self.truth)

    def score(self, means: np.ndarray) -> float:
        return SCORERS[self.scoring].score(self.prior.apply(means), self.truth)


def votes_to_try(
    training: Training, validation: Validation, recipe: Recipe, choices: Choices
) -> list[Vote]:
    is_effects = recipe.metric == "effects"
    local_scalings = (0,) if is_effects else choices.local_scalings
    largest_k = min(training.largest_k(recipe), *(len(train) for train, _ in validation.splits))
    kinds = product(local_scalings, (False, True) if is_effects else (False,), choices.weightings)
    return list(dict.fromkeys(Vote(*kind, k) for kind in kinds for k in _KS if k <= largest_k))


def predict_split(
    training: Training, recipe: Recipe, units: Units, votes: list[Vote], split: Split
) -> list[np.ndarray]:
    """Fit a recipe to a split's training rows, and return each vote's means for its test rows."""
    train, test = split
    fitted = training.fit(recipe, units, train, n_originals=len(train))
    fitted.prepare(votes)
    weighed = fitted.weigh(units.transform(training.table[test]), votes)
    return [weighted_means(rows, weights, fitted.targets.matrix) for rows, weights in weighed]


def at_best_k(
    validation: Validation, recipe: Recipe, votes: list[Vote], by_split: list[list[np.ndarray]]
) -> list[Trial]:
    """Return a trial for each kind of vote, from what `predict_split` gave for every split."""
    best: dict[Vote, tuple[float, Trial]] = {}
    for vote, means in zip(votes, zip(*by_split, strict=True), strict=True):
        trial = Trial(recipe, vote, np.concatenate(means))
        loss, kind = validation.loss(trial.means), vote._replace(k=0)
        if kind not in best or loss < best[kind][0]:
            best[kind] = loss, trial
    return [trial for _, trial in best.values()]


def fit_member(
    training: Training,
    recipe: Recipe,
    units: Units,
    votes: list[tuple[float, Vote]],
    n_jobs: int | None,
) -> Member:
    """Fit a recipe as it was scored, to the originals. The copies then vote too."""
    fitted = training.fit(recipe, units, slice(None), training.n_originals)
    fitted.prepare([vote for _, vote in votes], n_jobs)
    return Member(units, fitted, votes)
