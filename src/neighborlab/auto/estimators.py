"""The self-tuning classifier and regressor. They differ only in their targets and scorers."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from .. import _checks as checks
from .._estimator import Estimator
from .._parallel import serial_linear_algebra, spread
from ..knn.recipes import Choices
from ..tables.encoding import Encoder
from ..tables.frames import as_frame
from ..tables.schema import Schema
from ..validation.rows import Splits, ValidationRows
from ..validation.targets import (
    Targets,
    check_numbers,
    check_weights,
    class_targets,
    number_targets,
)
from .models import Average
from .scorers import CLASS_SCORERS, NUMBER_SCORERS, SCORERS, check_scoring
from .selection import check_choices, select
from .summary import summarize
from .trials import Training

_QUERIES_PER_CHUNK = 500


class _AutoKNN(Estimator):
    __metadata_request__fit: ClassVar = {"groups": True}
    _schema: Schema
    _encoder: Encoder
    _average: Average
    _training_rows: pd.DataFrame  # Each row's index label and target, in the model's order.

    def __init__(
        self, scoring: str, cv: Splits, choices: Choices | None, n_jobs: int | None, progress: bool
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

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Try the choices, and fit the best to all the rows.

        Parameters
        ----------
        X : DataFrame or array-like
            It may have text, dates and gaps.
        y : array-like
            Each row's target.
        groups : array-like, optional
            Rows of one group, such as a subject, stay on one side of every split.
        sample_weight : array-like, optional
            Multiplies a row's weight as a neighbor, and its part in the scores and in the columns'
            effects. Only the ratios matter. A row of weight 0 is left out.
        """
        is_regressor = isinstance(self, RegressorMixin)
        scoring = check_scoring(self.scoring, NUMBER_SCORERS if is_regressor else CLASS_SCORERS)
        choices = self.choices or Choices()
        check_choices(choices)
        frame = as_frame(X)
        schema, values = Schema.learn(frame)
        targets, shown, fitted = self._targets(y, frame, check_weights(sample_weight, len(frame)))
        rows = ValidationRows(values, targets, groups, self.cv)
        values, targets = values[rows.all_rows], targets.take(rows.all_rows)
        encoder = Encoder(values, schema.is_category)
        training = Training(encoder.transform(values), encoder.layout, targets, len(rows.kept))
        with serial_linear_algebra():
            average, leaderboard, score = select(
                training, rows.splits(), scoring, choices, self.n_jobs, self.progress
            )

        importances = np.zeros(frame.shape[1])
        importances[schema.used] = average.importances()
        by_name = pd.Series(importances, frame.columns)
        summary = summarize(average, by_name, SCORERS[scoring].title, score)
        training_rows = pd.DataFrame({"row": frame.index.to_flat_index(), "target": shown})
        return self._become_fitted(
            X,
            summary_="\n".join([summary, *schema.describe_left_out()]),
            feature_importances_=importances,
            left_out_=schema.left_out,
            leaderboard_=leaderboard,
            best_score_=score,
            _schema=schema,
            _encoder=encoder,
            _average=average,
            _training_rows=training_rows.take(rows.all_rows),
            **fitted,
        )

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Return the training rows that each prediction rests on, with the largest share first.

        Returns
        -------
        DataFrame
            `query` is a position in `X`. `row` is an index label of the training table, or a
            position in a training array, and `target` is that row's. A query's shares sum to 1.
            Those of one class sum to its probability, and for numbers the sum of `share * target`
            is the prediction. So that no class is ruled out, one row of each class is always
            listed, however far away. With n training rows, these share 1 / (n + 1) between them,
            before any division by the sizes of the classes.
        """
        shares = sp.vstack(self._in_chunks(Average.shares, X), format="coo")
        shares.eliminate_zeros()
        order = np.lexsort((shares.col, -shares.data, shares.row))
        explanation = self._training_rows.take(shares.col[order]).reset_index(drop=True)
        explanation.insert(0, "query", shares.row[order].astype(np.int64))
        return explanation.assign(share=shares.data[order])

    def _targets(
        self, y: ArrayLike, frame: pd.DataFrame, weights: np.ndarray
    ) -> tuple[Targets, np.ndarray, dict[str, Any]]:
        """Return the targets, each one as `explain` shows it, and any attributes that they give."""
        raise NotImplementedError

    def _in_chunks(self, work: Callable[[Average, np.ndarray], Any], X: ArrayLike) -> list[Any]:
        self._check_columns(X)
        values, average = self._schema.read(as_frame(X)), self._average
        if work is Average.shares:
            per_query = sum(vote.k for member in average.members for _, vote in member.votes)
            what = "neighbors (queries × k)"
        else:
            per_query, what = average.targets.matrix.shape[1], "probabilities (queries × classes)"
        checks.check_limit(what, len(values) * per_query, checks.MAX_NEIGHBOR_PAIRS)
        table = self._encoder.transform(values)
        chunks = np.split(table, range(_QUERIES_PER_CHUNK, len(table), _QUERIES_PER_CHUNK))
        with serial_linear_algebra():
            return list(spread(work, [(average, chunk) for chunk in chunks], self.n_jobs))


class AutoKNNClassifier(ClassifierMixin, _AutoKNN):
    """k-NN that learns how to measure which rows are alike, and how many of them should vote.

    It takes :ref:`numbers, categories, dates and gaps <columns>` as they are, and averages up to
    five of the best models. It :ref:`sets copied rows aside <copies>` while it chooses, and then
    learns from every row. It does not depend on the order of the rows.

    Parameters
    ----------
    scoring : {"accuracy", "balanced_accuracy", "roc_auc", "neg_log_loss"}
        What to aim for, and to report. Accuracy and ROC AUC choose the same model, by the Brier
        score, which luck moves less. Under balanced accuracy, votes are divided by the sizes of the
        classes, so the probabilities are those of equally common classes. "log_loss" is accepted too.
    cv : int, splitter or iterable of splits, optional
        By default five folds. If `fit` is given `groups`, the default and an int mean folds that
        keep each group together. Of a large table, 2,000 to 10,000 rows are scored, or fewer if
        there are very many classes.
    choices : Choices, optional
        What to choose from.
    n_jobs : int
        Threads, with -1 for all cores. Under `joblib.parallel_config`, that backend's workers.
    progress : bool
        Show a progress bar once `fit` has run for two seconds.

    Attributes
    ----------
    summary_ : str
        What was chosen, which columns count most and which were left out, in words.
    feature_importances_ : ndarray
        How much each column of `X` counts in deciding which rows are alike. They sum to 1. Columns
        that say the same thing share their importance.
    left_out_ : dict
        From the name of each column that the model does not use to the reason.
    leaderboard_ : DataFrame
        What was tried, and how it scored. `share` is the part in the average. On more than 4,000
        rows, round 1 tries every recipe on 2,000 of them. Round 2 uses all the rows.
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

    classes_: np.ndarray

    def __init__(
        self,
        scoring: str = "accuracy",
        cv: Splits = None,
        choices: Choices | None = None,
        n_jobs: int | None = -1,
        progress: bool = True,
    ) -> None:
        super().__init__(scoring, cv, choices, n_jobs, progress)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class. A tie goes to the first in sorted order."""
        won = self.predict_proba(X).argmax(axis=1)
        return self.classes_[won]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each class's share of the vote, in the order of `classes_`.

        No share is 0, unless all of a class's training rows had a `sample_weight` of 0.
        """
        return np.minimum(np.concatenate(self._in_chunks(Average.predict, X)), 1)

    def _targets(
        self, y: ArrayLike, frame: pd.DataFrame, weights: np.ndarray
    ) -> tuple[Targets, np.ndarray, dict[str, Any]]:
        targets, classes = class_targets(y, weights)
        return targets, classes[targets.labels], {"classes_": classes}


class AutoKNNRegressor(RegressorMixin, _AutoKNN):
    """The same k-NN for a target that is a number, such as a price.

    A prediction is a weighted mean of training rows' targets, so it never leaves their range.
    The other parameters and the attributes are those of :class:`AutoKNNClassifier`, but for
    `classes_`.

    Parameters
    ----------
    scoring : {"r2", "neg_mean_squared_error", "neg_mean_absolute_error"}
        What to aim for, and to report.

    Examples
    --------
    >>> X = pd.DataFrame({"rooms": [1, 2, 3, 4] * 10, "town": ["Ayr"] * 20 + ["Ely"] * 20})
    >>> model = AutoKNNRegressor().fit(X, 100 * X.rooms + 50 * (X.town == "Ely"))
    >>> model.predict(pd.DataFrame({"rooms": [3], "town": ["Ely"]})).round().tolist()
    [350.0]
    """

    def __init__(
        self,
        scoring: str = "r2",
        cv: Splits = None,
        choices: Choices | None = None,
        n_jobs: int | None = -1,
        progress: bool = True,
    ) -> None:
        super().__init__(scoring, cv, choices, n_jobs, progress)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the weighted mean of the neighbors' targets."""
        return np.concatenate(self._in_chunks(Average.predict, X))[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R², which is 1 for perfect predictions and 0 for always predicting the mean."""
        return super().score(X, check_numbers(y, as_frame(X)), sample_weight)

    def _targets(
        self, y: ArrayLike, frame: pd.DataFrame, weights: np.ndarray
    ) -> tuple[Targets, np.ndarray, dict[str, Any]]:
        numbers = check_numbers(y, frame)
        return number_targets(numbers, weights), numbers, {}
