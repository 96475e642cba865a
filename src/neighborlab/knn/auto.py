"""k-NN that chooses its own scaling, distance, k and vote."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import reduce
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from tqdm import tqdm

from .._parallel import spread
from ..tables.encoding import Encoder
from ..tables.frames import as_frame
from ..tables.schema import Schema
from .base import Classifier
from .classifier import ThresholdedKNNClassifier
from .folds import Splits, TuningRows
from .recipes import Choices, MetricFitter, Scaling
from .trials import SCORINGS, Arena, Judge, Trial, pick
from .weights import weighting_name

_FIRST_ROUND_ROWS, _SCORED_ROWS, _SCORED_VALUES = 5000, 10_000, 2_000_000
_METRIC_WORDS = {
    "plain": "",
    "relevance": " and weighted by relevance",
    "whitened": " and whitened within neighborhoods",
}


class Member(NamedTuple):
    """One of the k-NN models that are averaged."""

    share: float
    scaling: Scaling
    weights: np.ndarray | None
    model: ThresholdedKNNClassifier

    def vote(self, table: np.ndarray, n_jobs: int | None) -> np.ndarray:
        rows = self.scaling.finish(self.scaling.unsupervised(table), self.weights)
        return copy(self.model).set_params(n_jobs=n_jobs).predict_proba(rows)


class _Training(NamedTuple):
    """All the encoded rows. The first `n_originals` are no copies."""

    X: np.ndarray
    labels: np.ndarray
    n_originals: int
    n_numbers: int

    def __sizeof__(self) -> int:
        return 4096 + self.X.nbytes  # So that Dask gets it once, as it does an `Arena`.


class AutoKNNClassifier(Classifier):
    """k-NN that chooses the scaling of the columns, the distance, local scaling, k and the vote.

    It takes :ref:`numbers, categories, dates and gaps <columns>` as they are, and averages up to
    five of the best models. It :ref:`sets copied rows aside <copies>` while it chooses, and then
    learns from every row. It does not depend on the order of the rows.

    Parameters
    ----------
    scoring : {"accuracy", "balanced_accuracy", "neg_log_loss"}
        What to aim for. Under balanced accuracy, votes are divided by the sizes of the classes, so
        the probabilities are those of equally common classes. "log_loss" is accepted too.
    cv : int, splitter or iterable of splits, optional
        By default leave-one-out. If `fit` is given `groups`, the default and an int mean folds
        that keep each group together.
    choices : Choices, optional
        What to choose from.
    n_jobs : int
        Threads, with -1 for all cores. Under `joblib.parallel_config`, that backend's workers.
    progress : bool
        Show a progress bar once `fit` has run for two seconds.

    Attributes
    ----------
    summary_ : str
        What was chosen and what was left out, in words.
    left_out_ : dict
        From the name of each column that the model does not use to the reason.
    leaderboard_ : DataFrame
        What was tried, and how it scored. Round 1 tries every recipe on up to 5,000 rows, and round
        2 every vote for the best of them, on all the rows. `share` is the part in the average.
    best_score_ : float
        The average's cross-validated score. This is optimistic, since those rows chose it.
    classes_ : ndarray
        The training labels, sorted.

    Examples
    --------
    >>> X = pd.DataFrame({"size": [1, 2, None, 8, 9, 7], "color": [*"rrrbbb"]})
    >>> model = AutoKNNClassifier().fit(X, ["small"] * 3 + ["large"] * 3)
    >>> model.predict(pd.DataFrame({"size": [1.5], "color": ["green"]})).tolist()
    ['small']
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    classes_: np.ndarray
    _schema: Schema
    _encoder: Encoder
    _judge: Judge
    _members: list[Member]

    def __init__(
        self,
        scoring: str = "accuracy",
        cv: Splits = None,
        choices: Choices | None = None,
        n_jobs: int | None = -1,
        progress: bool = True,
    ) -> None:
        self.scoring = scoring
        self.cv = cv
        self.choices = choices
        self.n_jobs = n_jobs
        self.progress = progress

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Try the choices, and fit the best to all the rows. Rows of one group are never split."""
        scoring = "neg_log_loss" if self.scoring == "log_loss" else self.scoring
        if scoring not in SCORINGS:
            raise ValueError(f"scoring must be one of {SCORINGS}, got {self.scoring!r}.")
        choices = self.choices or Choices()
        choices.check()
        schema, values = Schema.learn(as_frame(X))
        rows = TuningRows(values, y, groups, self.cv)
        encoder = Encoder(values, schema.is_category)
        whole = encoder.transform(values[rows.all_rows])
        table, labels, splits = whole[: len(rows.kept)], rows.labels, rows.splits()
        judge = Judge(
            scoring, np.bincount(labels) / len(labels), 0.02 * (scoring == "neg_log_loss")
        )
        scored = int(np.clip(_SCORED_VALUES // len(rows.classes), 1000, _SCORED_ROWS))

        recipes, weightings, boards = choices.recipes, choices.weightings[:1], []
        for number, most in enumerate([_FIRST_ROUND_ROWS, len(table)], start=1):
            arena = Arena(table, labels, splits, most, scored)
            options = encoder.n_numbers, choices.local_scalings, weightings, judge
            jobs = [(arena, recipe, *options) for recipe in recipes]
            found = self._spread(Arena.try_recipe, jobs, f"round {number}")
            trials = [trial for of_recipe in found for trial in of_recipe]
            shares = pick(trials, arena.truth, judge, choices.n_best)
            boards.append(_board(number, trials, shares * (number == 2), arena.truth, judge))
            chosen = [(share, trial) for share, trial in zip(shares, trials, strict=True) if share]
            recipes = tuple(dict.fromkeys(trial.recipe for _, trial in chosen))
            weightings = choices.weightings

        chosen.sort(key=lambda pair: -pair[0])
        votes = [(share, trial.totals) for share, trial in chosen]
        # As if one more row had voted by the sizes of the classes, so that none is ruled out.
        judge = judge._replace(smoothing=1 / (len(whole) + 1))
        if scoring == "neg_log_loss":
            judges = [judge._replace(smoothing=s) for s in np.geomspace(1 / len(table), 0.5, 12)]
            judge = min(judges, key=lambda j: j.loss(_average(votes, j), arena.truth))
        training = _Training(whole, rows.all_labels, len(table), encoder.n_numbers)
        members = [(*pair, training, arena.n_candidates) for pair in chosen]
        in_words = [*(_in_words(*pair) for pair in chosen), *schema.describe_left_out()]
        return self._become_fitted(
            X,
            classes_=rows.classes,
            summary_="\n".join(in_words),
            left_out_=schema.left_out,
            leaderboard_=pd.concat(boards[::-1], ignore_index=True),
            best_score_=judge.score(_average(votes, judge), arena.truth),
            _schema=schema,
            _encoder=encoder,
            _judge=judge,
            _members=self._spread(_fit_member, members, "fitting"),
        )

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class. A tie goes to the first in sorted order."""
        won = self.predict_proba(X).argmax(axis=1)
        return self.classes_[won]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each class's share of the vote, in the order of `classes_`. None is ever 0."""
        self._check_columns(X)
        table = self._encoder.transform(self._schema.read(as_frame(X)))
        votes = ((member.share, member.vote(table, self.n_jobs)) for member in self._members)
        return np.minimum(_average(votes, self._judge), 1)

    def _spread(self, work: Any, jobs: Sequence[tuple[Any, ...]], name: str) -> list[Any]:
        answers = spread(work, jobs, self.n_jobs)
        return list(tqdm(answers, name, len(jobs), leave=False, delay=2, disable=not self.progress))


def _average(votes: Iterable[tuple[float, np.ndarray]], judge: Judge) -> np.ndarray:
    return reduce(np.add, (share * judge.probabilities(totals) for share, totals in votes))


def _fit_member(share: float, trial: Trial, training: _Training, n_candidates: int) -> Member:
    """Scale the columns as they were scored, by the originals. The copies then vote too."""
    recipe, (X, labels, n_originals, n_numbers) = trial.recipe, training
    scaling = Scaling(recipe, X[:n_originals], n_numbers)
    scaled = scaling.unsupervised(X)
    fitter = MetricFitter(recipe.metric, scaled[:n_originals], labels[:n_originals])
    weights = fitter.fit(np.ones(n_originals, bool))
    model = ThresholdedKNNClassifier(
        trial.k,
        recipe.threshold,
        recipe.exponent,
        trial.weighting,
        n_jobs=1,
        local_scaling=min(trial.local_scaling, len(X) - 1),
        n_candidates=n_candidates,
    )
    return Member(share, scaling, weights, model.fit(scaling.finish(scaled, weights), labels))


def _board(
    number: int, trials: list[Trial], shares: np.ndarray, truth: np.ndarray, judge: Judge
) -> pd.DataFrame:
    rows = []
    for (recipe, m, weighting, k, totals), share in zip(trials, shares, strict=True):
        proba = judge.probabilities(totals)
        setting = recipe.units, recipe.metric, recipe.distance_name, m, k, weighting_name(weighting)
        rows.append((number, *setting, judge.score(proba, truth), judge.loss(proba, truth), share))
    names = ["units", "metric", "distance", "local_scaling", "k", "weighting"]
    board = pd.DataFrame(rows, columns=["round", *names, "score", "loss", "share"])
    return board.sort_values("loss", kind="stable")


def _in_words(share: float, trial: Trial) -> str:
    recipe, vote = trial.recipe, weighting_name(trial.weighting).replace("_", " ")
    return (
        f"{share:.0%}: columns {recipe.units}{_METRIC_WORDS[recipe.metric]}; "
        f"{recipe.distance_name} distance{' with local scaling' * bool(trial.local_scaling)}; "
        f"{vote} vote at k {trial.k}."
    )
