"""Does any of the book's k-NN models beat tuned Euclidean k-NN on your data?"""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import normalize
from tqdm import tqdm

from ._checks import check_count
from .intervals import mean_interval
from .knn.auto import AutoKNNClassifier
from .knn.folds import TuningRows, group_splits
from .knn.tuning import ThresholdedKNNClassifierCV
from .tables.encoding import Encoder
from .tables.frames import as_frame
from .tables.schema import Schema

MODELS = ("thresholded", "Euclidean", "cosine", "auto", "majority")


def nested_comparison(
    X: ArrayLike,
    y: ArrayLike,
    *,
    scale: bool = True,
    groups: ArrayLike | None = None,
    n_splits: int = 5,
    random_state: int = 0,
    progress: bool = True,
    scoring: str = "accuracy",
    leader: str = "thresholded",
    recall: bool = False,
) -> pd.DataFrame:
    """Estimate the accuracy of four tuned k-NN models on rows that their tuning never saw.

    In each outer fold, scaling and tuning use the training rows alone. :ref:`Copied rows <copies>`
    are set aside first, and so are :ref:`columns of names or identifiers <columns>`.

    Parameters
    ----------
    X, y : array-like
        At least four rows, which may have text columns and gaps, and their labels.
    scale : bool
        Standardize each column of numbers for the first three models. Turn it off where the columns
        share a unit, as pixels do.
    groups : array-like, optional
        Rows of one group, such as a subject, stay on one side of every split.
    n_splits, random_state : int
        The outer folds.
    progress : bool
        Show a progress bar.
    scoring : str
        For :class:`~neighborlab.AutoKNNClassifier`.
    leader : str
        The model whose lead over the others is measured.
    recall : bool
        Add a measure for each class, such as "recall of setosa".

    Returns
    -------
    DataFrame
        One row for each measure ("plain", "balanced") and model: "thresholded", "Euclidean" and
        "cosine" from :class:`~neighborlab.ThresholdedKNNClassifierCV`, "auto", and "majority",
        which always names the largest class. `accuracy` is the model's, and `lead` is the leader's
        accuracy less this one's, with a 95% interval from `low` to `high`. `within_noise` says that
        it holds 0.
    """
    if leader not in MODELS:
        raise ValueError(f"leader must be one of {MODELS}, got {leader!r}.")
    schema, values = Schema.learn(as_frame(X))
    rows = TuningRows(values, y, groups, cv=None)
    values, y, groups, classes = values[rows.kept], rows.labels, rows.groups, rows.classes
    if len(y) < 4 or len(classes) < 2 or len(classes) == len(y):
        raise ValueError(f"y has {len(classes)} class(es) in {len(y)} rows: too few to learn from.")
    splits = _outer_splits(y, groups, check_count(n_splits, "n_splits"), random_state)
    right = {name: np.zeros(len(y)) for name in MODELS}
    jobs = [(name, *split) for split in splits for name in MODELS]
    for name, train, test in tqdm(jobs, desc="nested folds", disable=not progress):
        # As text, since among few rows many numbered classes would look like a quantity.
        labels = np.char.zfill(y.astype(str), 9)
        training = values[train], labels[train], None if groups is None else groups[train]
        found = _predict(name, *training, values[test], schema.is_category, scale, scoring)
        right[name][test] = found == labels[test]

    # Weighting rows, not averaging folds, keeps a class that is missing from a fold in the score.
    per_class = 1 / np.bincount(y)[y]
    measures = {"plain": np.full(len(y), 1 / len(y)), "balanced": per_class / len(classes)}
    for number, label in enumerate(classes if recall else []):
        measures[f"recall of {label}"] = per_class * (y == number)
    table = {}
    for measure, weights in measures.items():
        for name in MODELS:
            gains = weights * (right[leader] - right[name])
            by_fold = [len(splits) * gains[test].sum() for _, test in splits]
            lead = mean_interval(by_fold, test_to_train=1 / (len(splits) - 1))
            table[measure, name] = (weights @ right[name], *lead, lead.low <= 0 <= lead.high)
    names = ["accuracy", "lead", "low", "high", "within_noise"]
    index = pd.MultiIndex.from_tuples(table, names=["measure", "model"])
    return pd.DataFrame(list(table.values()), index, names)


def _predict(
    name: str,
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    queries: np.ndarray,
    is_category: np.ndarray,
    scale: bool,
    scoring: str,
) -> np.ndarray:
    if name == "majority":
        return np.repeat(pd.Series(y).mode()[0], len(queries))
    if name == "auto":
        types = dict.fromkeys(np.flatnonzero(is_category), "category")
        frame, new_frame = (pd.DataFrame(rows).astype(types) for rows in (X, queries))
        model = AutoKNNClassifier(scoring, progress=False).fit(frame, y, groups)
        # A fold may hold only unseen categories, which is no fault of the caller's.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return model.predict(new_frame)
    encoder = Encoder(X, is_category, standardize=scale)
    rows, new = encoder.transform(X), encoder.transform(queries)
    if name == "cosine":
        rows, new = normalize(rows), normalize(new)
    grid = () if name == "thresholded" else ([0], [2])
    return ThresholdedKNNClassifierCV(*grid).fit(rows, y, groups).predict(new)


def _outer_splits(
    y: np.ndarray, groups: np.ndarray | None, n_splits: int, random_state: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    if groups is not None:
        n_groups = len(np.unique(groups))
        if n_groups < 3:
            raise ValueError(f"groups must hold at least 3 groups, got {n_groups}.")
        return group_splits(y, groups, min(n_splits, n_groups), random_state)
    splitter = StratifiedKFold if np.bincount(y).max() >= n_splits else KFold
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Rare classes are allowed for above.
        return list(
            splitter(min(n_splits, len(y)), shuffle=True, random_state=random_state).split(y, y)
        )
