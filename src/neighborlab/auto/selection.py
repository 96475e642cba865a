"""Try the recipes, pick the ones whose average predicts best, and fit those to all the rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from .._checks import check_count, check_exponent, check_number
from .._parallel import spread
from ..knn.recipes import Choices
from ..knn.weights import check_weighting, weighting_name
from ..validation.rows import Split, dealt_splits
from .models import Average, Prior
from .scalings import METRICS, UNITS
from .scorers import SCORERS
from .trials import Training, Trial, Validation, at_best_k, fit_member, predict_split, votes_to_try

_N_FOLDS, _FIRST_ROUND_ROWS, _SMALL_TABLE = 5, 2000, 100_000
# A tenth of the rows are scored, within these bounds. With very many classes, memory allows fewer.
_FEWEST_SCORED, _MOST_SCORED, _MOST_SCORED_VALUES = 2000, 10_000, 400_000
# On a noisy table the other metrics often seem to help by luck, so they must gain this share of the loss.
_HANDICAP = 0.01


def select(
    training: Training,
    splits: list[Split] | None,
    scoring: str,
    choices: Choices,
    n_jobs: int | None,
    progress: bool,
) -> tuple[Average, pd.DataFrame, float]:
    """Return the final model, the leaderboard, and the model's cross-validated score.

    Without `splits`, use five folds, or as many of them as it takes to score enough rows.
    """

    def run(work: Callable, jobs: list[tuple], name: str, n_workers: int | None) -> list[Any]:
        answers = spread(work, jobs, n_workers)
        return list(tqdm(answers, name, len(jobs), leave=False, delay=2, disable=not progress))

    units = {recipe: training.units(recipe) for recipe in choices.recipes}
    # On a large table, a first round on a sample spares the second the recipes that do not help.
    is_large = training.n_originals > 2 * _FIRST_ROUND_ROWS
    rounds = {1: _FIRST_ROUND_ROWS} if is_large else {}
    recipes, boards = choices.recipes, []
    for number, most_rows in (rounds | {2: training.n_originals}).items():
        validation = _validation(training, splits, scoring, most_rows)
        votes = {recipe: votes_to_try(training, validation, recipe, choices) for recipe in recipes}
        # Recipes take turns, since threads hinder each other less when they do unlike work.
        jobs = [(training, r, units[r], votes[r], s) for s in validation.splits for r in recipes]
        means = run(predict_split, jobs, f"round {number}", n_jobs)
        trials = [
            trial
            for turn, recipe in enumerate(recipes)
            for trial in at_best_k(validation, recipe, votes[recipe], means[turn :: len(recipes)])
        ]
        shares = pick(trials, validation, choices.n_best)
        boards.append(_leaderboard(number, trials, shares * (number == 2), validation))
        chosen = [(share, trial) for share, trial in zip(shares, trials, strict=True) if share]
        recipes = tuple(dict.fromkeys(trial.recipe for _, trial in chosen))

    # Small fits take less time than starting threads does. A lone large one gets all the threads.
    n_workers = n_jobs if training.table.size > _SMALL_TABLE else 1
    threads_each = n_workers if len(recipes) == 1 else 1
    members = [
        (training, r, units[r], [(s, t.vote) for s, t in chosen if t.recipe == r], threads_each)
        for r in recipes
    ]
    fitted = run(fit_member, members, "fitting", n_workers)
    average = Average(fitted, training.targets, SCORERS[scoring].is_balanced)
    score = validation.score(np.sum([share * trial.means for share, trial in chosen], axis=0))
    return average, pd.concat(boards[::-1], ignore_index=True), score


def pick(trials: list[Trial], validation: Validation, n_picks: int) -> np.ndarray:
    """Return each trial's share in an average. Each pick adds the one that helps it most."""
    handicaps = np.array([_HANDICAP * (trial.recipe.metric != "effects") for trial in trials])
    counts, total = np.zeros(len(trials)), np.zeros_like(trials[0].means)
    for n in range(1, n_picks + 1):
        losses = np.array([validation.loss((total + trial.means) / n) for trial in trials])
        best = np.argmin(losses * (1 + (counts @ handicaps + handicaps) / n))
        counts[best] += 1
        total += trials[best].means
    return counts / n_picks


def check_choices(choices: Choices) -> None:
    """Refuse choices that could not be tried."""
    check_count(choices.n_best, "n_best")
    for name in ("recipes", "local_scalings", "weightings"):
        if not len(getattr(choices, name)):
            raise ValueError(f"choices has no {name}.")
    for weighting in choices.weightings:
        check_weighting(weighting, "Each of weightings")
    for n_nearest in filter(None, choices.local_scalings):
        check_count(n_nearest, "Each of local_scalings")
    for recipe in choices.recipes:
        if recipe.units not in UNITS or recipe.metric not in METRICS:
            raise ValueError(f"choices holds an unknown recipe: {recipe}.")
        check_number(recipe.threshold, "A recipe's threshold")
        if recipe.distance != "cosine":
            check_exponent(recipe.distance, "A recipe's distance, unless it is 'cosine',")


def _validation(
    training: Training, splits: list[Split] | None, scoring: str, most_rows: int
) -> Validation:
    """Cut the splits down to `most_rows` for training. The rows are in a random order already."""
    targets = training.targets
    n_scored = int(np.clip(most_rows // 10, _FEWEST_SCORED, _MOST_SCORED))
    n_scored = min(n_scored, max(500, _MOST_SCORED_VALUES // targets.matrix.shape[1]))
    if splits is None:
        n_rows = training.n_originals
        # With enough folds, no more rows are held out than are scored.
        n_folds = max(_N_FOLDS, n_rows // n_scored)
        splits = dealt_splits(targets.labels[:n_rows], n_folds, -(-n_scored * n_folds // n_rows))
    splits = [(train[:most_rows], test[: -(-n_scored // len(splits))]) for train, test in splits]
    truth = targets.take(np.concatenate([test for _, test in splits]))
    return Validation(splits, truth, Prior(targets, SCORERS[scoring].is_balanced), scoring)


def _leaderboard(
    number: int, trials: list[Trial], shares: np.ndarray, validation: Validation
) -> pd.DataFrame:
    rows = [
        {
            "round": number,
            "units": recipe.units,
            "metric": recipe.metric,
            "distance": recipe.distance_name,
            "local_scaling": vote.local_scaling,
            "tilted": vote.is_tilted,
            "k": vote.k,
            "weighting": weighting_name(vote.weighting),
            "score": validation.score(means),
            "loss": validation.loss(means),
            "share": share,
        }
        for (recipe, vote, means), share in zip(trials, shares, strict=True)
    ]
    return pd.DataFrame(rows).sort_values("loss", kind="stable")
