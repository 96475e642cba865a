"""The protocol for tables with text and gaps: the splits, the rivals and the scores."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import loguniform
from sklearn import ensemble, linear_model, metrics, neighbors
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    QuantileTransformer,
    StandardScaler,
)

from neighborlab import AutoKNNClassifier, AutoKNNRegressor

from ..data import DATA_SETS
from ..downloads import MIXED_TABLES

Rows = tuple[pd.DataFrame, np.ndarray]
TASK_OF = {
    name: task
    for task, by_role in MIXED_TABLES.items()
    for tables in by_role.values()
    for name in tables
}
DEVELOPMENT = [name for by_role in MIXED_TABLES.values() for name in by_role["development"]]
CONFIRMATION = [name for by_role in MIXED_TABLES.values() for name in by_role["confirmation"]]
# The confirmation tables that have enough rows to train on 5,000.
LARGE = ["HealthInsurance", "flchain", "happiness", "nassCDS", "yrbss", "diamonds"]
MEASURES = ("accuracy", "roc_auc", "log_loss", "r2")
MOST_TEST_ROWS = 2000
GRID_KS = [1, 3, 5, 7, 11, 15, 21, 31, 51]


def synthetic_table(n: int, task: str) -> Rows:
    """A small table with text and gaps, for runs that must download nothing."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 4)), columns=["age", "income", "height", "weight"])
    X["job"] = rng.choice(np.array(["baker", "clerk", "nurse", None]), n)
    amount = (X.age + X.income.abs() + (X.job == "baker") + rng.normal(size=n)).to_numpy()
    X.loc[rng.random(n) < 0.1, "income"] = np.nan
    return X, amount if task == "regression" else np.where(amount > 1, "high", "low")


def split(name: str, seed: int, most: int, stand_in: bool = False) -> tuple[Rows, Rows]:
    """Shuffle the rows, train on two thirds of them but at most `most`, and score on the rest."""
    X, y = synthetic_table(2 * most, TASK_OF[name]) if stand_in else DATA_SETS[name].load()
    rows, n = np.random.default_rng(seed).permutation(len(y)), min(most, 2 * len(y) // 3)
    train, test = rows[:n], rows[n : n + MOST_TEST_ROWS]
    return (pd.DataFrame(X).iloc[train], y[train]), (pd.DataFrame(X).iloc[test], y[test])


def scores(model: BaseEstimator, train: Rows, test: Rows) -> xr.Dataset:
    """Fit and score. All but the log loss are in percent, and the other task's measures are NaN."""
    queries, truth = test
    with warnings.catch_warnings(action="ignore"):  # Of small classes and unseen categories.
        model.fit(*train)
        if is_classifier(model):
            found = _class_scores(model.predict_proba(queries), model.classes_, truth)
        else:
            found = {"r2": 100 * metrics.r2_score(truth, model.predict(queries))}
    return xr.Dataset(dict.fromkeys(MEASURES, np.nan) | found)


def _class_scores(proba: np.ndarray, classes: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    is_class = pd.get_dummies(truth)
    chances = pd.DataFrame(proba, columns=classes).reindex(columns=is_class.columns, fill_value=0)
    chance_of_truth = chances.to_numpy()[is_class.to_numpy()]
    return {
        "accuracy": 100 * np.mean(classes[proba.argmax(axis=1)] == truth),
        "roc_auc": 100 * metrics.roc_auc_score(is_class, chances, average="weighted"),
        "log_loss": -np.log(np.maximum(chance_of_truth, 1e-15)).mean(),
    }


def auto(task: str, **options: Any) -> BaseEstimator:
    kind = AutoKNNRegressor if task == "regression" else AutoKNNClassifier
    return kind(progress=False, **options)


def rival(name: str, task: str, seed: int, n_threads: int = 1) -> BaseEstimator:
    """Return a rival that takes a table as it is."""
    if name == "CatBoost":
        return _catboost(task, seed, n_threads)
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    flags = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    is_number = make_column_selector(dtype_include="number")
    plain_numbers = make_column_transformer((numbers, is_number), remainder=flags)
    rivals = _regressors(seed) if task == "regression" else _classifiers(seed)
    return make_pipeline(plain_numbers, rivals[name])


class NeighborsAfterNCA(ClassifierMixin, BaseEstimator):
    """NCA flatters the rows that it was fitted to, so k is chosen on a quarter that it has not seen."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        nca = neighbors.NeighborhoodComponentsAnalysis(random_state=self.seed)
        seen, unseen = next(KFold(4, shuffle=True, random_state=self.seed).split(X))
        votes = {"n_neighbors": GRID_KS, "weights": ["uniform", "distance"]}
        search = GridSearchCV(
            neighbors.KNeighborsClassifier(), votes, scoring=_neg_brier, cv=[(seen, unseen)]
        )
        search.fit(nca.fit(X[seen], y[seen]).transform(X), y)
        self.model_ = make_pipeline(nca, search.best_estimator_).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(X)


def _classifiers(seed: int) -> dict[str, BaseEstimator]:
    folds = KFold(5, shuffle=True, random_state=seed)
    logistic = linear_model.LogisticRegression(max_iter=1000)
    penalties = {"C": np.logspace(-3, 2, 11)}
    boosting = ensemble.HistGradientBoostingClassifier(random_state=seed)
    return {
        "grid search": _grid_search(neighbors.KNeighborsClassifier(), seed),
        "linear": logistic,
        "tuned linear": GridSearchCV(logistic, penalties, scoring=_neg_brier, cv=folds),
        "random forest": ensemble.RandomForestClassifier(random_state=seed),
        "tuned boosting": _random_search(boosting, _neg_brier, seed),
        "NCA": NeighborsAfterNCA(seed),
    }


def _regressors(seed: int) -> dict[str, BaseEstimator]:
    boosting = ensemble.HistGradientBoostingRegressor(random_state=seed)
    return {
        "grid search": _grid_search(neighbors.KNeighborsRegressor(), seed),
        "linear": linear_model.Ridge(),
        "tuned linear": linear_model.RidgeCV(np.logspace(-2, 4, 13)),
        "random forest": ensemble.RandomForestRegressor(random_state=seed),
        "tuned boosting": _random_search(boosting, "r2", seed),
    }


def _grid_search(knn: BaseEstimator, seed: int) -> BaseEstimator:
    """What a careful user of ordinary k-NN does."""
    grid = {
        "scale": [StandardScaler(), QuantileTransformer(n_quantiles=100, random_state=0)],
        "knn__n_neighbors": GRID_KS,
        "knn__weights": ["uniform", "distance"],
        "knn__p": [1, 2],
    }
    model = Pipeline([("scale", StandardScaler()), ("knn", knn)])
    return GridSearchCV(model, grid, cv=KFold(5, shuffle=True, random_state=seed))


def _neg_brier(model: BaseEstimator, X: np.ndarray, y: np.ndarray) -> float:
    """The Brier score, which unlike scikit-learn's allows for a class that a fold lacks."""
    return -np.square(model.predict_proba(X) - (y[:, None] == model.classes_)).sum(axis=1).mean()


def _random_search(boosting: BaseEstimator, scoring: Any, seed: int) -> BaseEstimator:
    settings = {
        "learning_rate": loguniform(0.02, 0.2),
        "max_leaf_nodes": [3, 4, 8, 16],
        "min_samples_leaf": [5, 10, 20, 40],
        "l2_regularization": loguniform(0.1, 30),
        "max_features": [0.3, 0.6, 1.0],
    }
    folds = KFold(3, shuffle=True, random_state=seed)
    return RandomizedSearchCV(boosting, settings, scoring=scoring, cv=folds, random_state=seed)


def _catboost(task: str, seed: int, n_threads: int) -> BaseEstimator:
    import catboost  # Only `make results` installs it.

    kind = catboost.CatBoostRegressor if task == "regression" else catboost.CatBoostClassifier

    class WithText(kind):  # type: ignore[misc, valid-type]
        def fit(self, X: pd.DataFrame, y: np.ndarray) -> Any:
            return super().fit(X, y, cat_features=list(X.select_dtypes(exclude="number")))

    quiet = {"verbose": False, "allow_writing_files": False}
    model = WithText(random_seed=seed, thread_count=n_threads, **quiet)
    return make_pipeline(FunctionTransformer(_text_without_gaps), model)


def _text_without_gaps(X: pd.DataFrame) -> pd.DataFrame:
    """CatBoost refuses a gap among categories."""
    text = X.select_dtypes(exclude="number").astype(object).fillna("gap").astype(str)
    return X.assign(**text)
