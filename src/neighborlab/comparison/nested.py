"""Nested cross-validation: the folds, each model's scores in them, and the leads with their noise."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import KFold, StratifiedKFold
from tqdm import tqdm

from .._checks import check_column, check_count, is_quantity
from ..auto.scorers import NUMBER_SCORERS, SCORERS, check_scoring
from ..intervals import mean_interval
from ..tables.frames import as_frame
from ..tables.schema import Schema
from ..validation.rows import Split, ValidationRows, group_splits
from ..validation.targets import Targets, check_numbers, class_targets, number_targets
from .rivals import CLASSIFIERS, REGRESSORS, Table, predict_fold


def nested_comparison(
    X: ArrayLike,
    y: ArrayLike,
    *,
    scale: bool = True,
    groups: ArrayLike | None = None,
    n_splits: int = 5,
    random_state: int = 0,
    progress: bool = True,
    scoring: str | None = None,
    leader: str | None = None,
    recall: bool = False,
) -> pd.DataFrame:
    """Score tuned k-NN, a linear model and boosting on rows that their tuning never saw.

    In each outer fold, scaling and tuning use the training rows alone. :ref:`Copied rows <copies>`
    are set aside first, and so are :ref:`columns of names or identifiers <columns>`.

    Parameters
    ----------
    X : DataFrame or array-like
        At least four rows, which may have text columns and gaps.
    y : array-like
        Their classes or numbers.
    scale : bool
        Standardize each column of numbers for "thresholded", "Euclidean" and "cosine". Turn it off
        where the columns share a unit, as pixels do.
    groups : array-like, optional
        Rows of one group, such as a subject, stay on one side of every split.
    n_splits : int
        The number of outer folds.
    random_state : int
        Seeds those folds.
    progress : bool
        Show a progress bar.
    scoring : str, optional
        Any that :class:`~neighborlab.AutoKNNClassifier` or :class:`~neighborlab.AutoKNNRegressor`
        takes. By default "r2" if `y` has many different numbers, and otherwise "accuracy".
    leader : str, optional
        The model whose lead over the others is measured. By default "thresholded" for classes, and
        "auto" for numbers.
    recall : bool
        Add a measure for each class, such as "recall of setosa".

    Returns
    -------
    DataFrame
        One row for each measure and model. Classes always get the measures "plain" and "balanced",
        which are accuracies. Any other `scoring` is a measure under its own name, as a mean over the folds.

        The models are "auto"; "Euclidean", which is k-NN with a tuned k and vote; "linear", which
        is logistic or ridge regression; scikit-learn's histogram "boosting", with small trees;
        and "majority" or "mean", which ignore `X`. Classes also get "cosine" k-NN and
        "thresholded", from :class:`~neighborlab.ThresholdedKNNClassifierCV`.

        `score` is the model's, and `accuracy` repeats it for measures that are accuracies. `lead`
        is the leader's score less this one's, with a 95% interval from `low` to `high`.
        `within_noise` says that the interval holds 0.
    """
    frame = as_frame(X)
    scoring = check_scoring(scoring or _default_scoring(y, len(frame)), SCORERS)
    is_number, weights = scoring in NUMBER_SCORERS, np.ones(len(frame))
    models = REGRESSORS if is_number else CLASSIFIERS
    leader = leader or ("auto" if is_number else "thresholded")
    if leader not in models:
        raise ValueError(f"leader must be one of {models}, got {leader!r}.")
    schema, values = Schema.learn(frame)
    if is_number:
        targets, classes = number_targets(check_numbers(y, frame), weights), np.empty(0)
    else:
        targets, classes = class_targets(y, weights)
    rows = ValidationRows(values, targets, groups, cv=None)
    table = Table(values[rows.kept], schema.is_category, targets.take(rows.kept), rows.groups)
    n_rows, n_different = len(rows.kept), len(np.unique(table.targets.values()))
    if n_rows < 4 or n_different < 2 or len(classes) == n_rows:
        raise ValueError(
            f"y has {n_different} class(es) or value(s) in {n_rows} rows: too few to learn from."
        )

    splits = _outer_splits(
        rows.labels, rows.groups, check_count(n_splits, "n_splits"), random_state
    )
    predictions = {name: np.zeros(table.targets.matrix.shape) for name in models}
    jobs = [(name, *split) for split in splits for name in models]
    for name, train, test in tqdm(jobs, "nested folds", leave=False, disable=not progress):
        predictions[name][test] = predict_fold(name, table, train, test, scale, scoring)

    by_fold = {}
    if scoring not in ("accuracy", "balanced_accuracy"):
        by_fold[scoring] = _scores_by_fold(scoring, predictions, table.targets, splits)
    if not is_number:
        recalled = classes.tolist() if recall else []
        by_fold |= _accuracies_by_fold(predictions, rows.labels, recalled, splits)
    return _tabulate(by_fold, leader, len(splits))


def _default_scoring(y: ArrayLike, n_rows: int) -> str:
    values = check_column(y, "y", n_rows)
    return "r2" if values.dtype.kind in "iuf" and is_quantity(values) else "accuracy"


def _outer_splits(
    labels: np.ndarray, groups: np.ndarray | None, n_splits: int, random_state: int
) -> list[Split]:
    if groups is not None:
        n_groups = len(np.unique(groups))
        if n_groups < 3:
            raise ValueError(f"groups must hold at least 3 groups, got {n_groups}.")
        return group_splits(labels, groups, min(n_splits, n_groups), random_state)
    kind = StratifiedKFold if np.bincount(labels).max() >= n_splits else KFold
    splitter = kind(min(n_splits, len(labels)), shuffle=True, random_state=random_state)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of rare classes.
        return list(splitter.split(labels, labels))


def _scores_by_fold(
    scoring: str, predictions: dict[str, np.ndarray], targets: Targets, splits: list[Split]
) -> pd.DataFrame:
    """Return a row for each fold that can be scored, and a column for each model."""
    score = SCORERS[scoring].score
    scores = pd.DataFrame(
        {name: score(found[test], targets.take(test)) for name, found in predictions.items()}
        for _, test in splits
    ).dropna()
    if len(scores) < 2:
        raise ValueError(f"{scoring} needs at least two folds whose targets are not all the same.")
    return scores


def _accuracies_by_fold(
    predictions: dict[str, np.ndarray], labels: np.ndarray, recalled: list, splits: list[Split]
) -> dict[str, pd.DataFrame]:
    """Return such a table for each kind of accuracy, with a recall for each `recalled` class."""
    # Weighting rows, not averaging folds, keeps a class that is missing from a fold in the score.
    in_class = 1 / np.bincount(labels)[labels]
    weights = {
        "plain": np.full(len(labels), 1 / len(labels)),
        "balanced": in_class / in_class.sum(),
    }
    weights |= {f"recall of {name}": in_class * (labels == n) for n, name in enumerate(recalled)}
    right = pd.DataFrame({name: p.argmax(axis=1) == labels for name, p in predictions.items()})
    return {
        measure: len(splits) * pd.DataFrame(weight[test] @ right.iloc[test] for _, test in splits)
        for measure, weight in weights.items()
    }


def _tabulate(by_fold: dict[str, pd.DataFrame], leader: str, n_splits: int) -> pd.DataFrame:
    rows = {}
    for measure, scores in by_fold.items():
        for name in scores:
            lead = mean_interval(scores[leader] - scores[name], test_to_train=1 / (n_splits - 1))
            accuracy = {} if measure in SCORERS else {"accuracy": scores[name].mean()}
            rows[measure, name] = {
                "score": scores[name].mean(),
                **accuracy,
                "lead": lead.mean,
                "low": lead.low,
                "high": lead.high,
                "within_noise": lead.low <= 0 <= lead.high,
            }
    index = pd.MultiIndex.from_tuples(rows, names=["measure", "model"])
    return pd.DataFrame(list(rows.values()), index)
