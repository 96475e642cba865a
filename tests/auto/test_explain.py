"""The regressor, explanations, importances and weights of the self-tuning models."""

import pickle

import numpy as np
import pandas as pd
import pytest
from samples import subjects
from sklearn import metrics
from sklearn.model_selection import TimeSeriesSplit

from neighborlab import AutoKNNClassifier, AutoKNNRegressor
from neighborlab.auto.scorers import NUMBER_SCORERS, SCORERS
from neighborlab.tables import read_table
from neighborlab.validation.targets import class_targets, number_targets


def houses(n, seed):
    """The price comes from the area and the town. The other columns are noise or names."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "id": np.arange(n),
            "noise": rng.normal(size=n),
            "town": rng.choice(["Ayr", "Ely", "Rye", None], n),
            "area": rng.lognormal(4, 0.4, n),
            "door": rng.choice(["red", "blue"], n),
        },
        index=[f"house {n - row}" for row in range(n)],
    )
    return X, X.area * np.where(X.town == "Ely", 1.6, 1) * rng.lognormal(0, 0.05, n)


def bands(price):
    return pd.cut(price, [0, 50, 90, np.inf], labels=["low", "mid", "high"]).astype(str)


def test_the_regressor_takes_text_and_gaps_and_stays_in_range():
    (X, price), (new, truth) = houses(400, 0), houses(200, 1)
    model = AutoKNNRegressor().fit(X, price)
    assert model.score(new, truth) > 0.93 and model.best_score_ > 0.9
    far = model.predict(new.assign(area=new.area * 100))
    assert price.quantile(0.8) < far.min() and far.max() <= price.max() * (1 + 1e-12)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(new), model.predict(new))


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, 0), (-1, 1e6)])
def test_the_units_of_the_target_change_nothing(factor, offset):
    (X, price), (new, truth) = houses(200, 0), houses(100, 1)
    moved = AutoKNNRegressor().fit(X, factor * price + offset).score(new, factor * truth + offset)
    assert moved == pytest.approx(AutoKNNRegressor().fit(X, price).score(new, truth), abs=0.01)


def test_the_regressor_is_not_flattered_by_copies_groups_or_series():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 4)), rng.normal(size=150)
    assert AutoKNNRegressor().fit(np.tile(X, (2, 1)), np.tile(y, 2)).best_score_ < 0.1
    X, _, groups = subjects()
    assert AutoKNNRegressor().fit(X, rng.normal(size=len(X))[groups], groups).best_score_ < 0.3
    walk = rng.normal(size=(600, 6)).cumsum(axis=0)
    with pytest.warns(UserWarning, match="time series"):
        shuffled = AutoKNNRegressor().fit(walk[:, 1:], walk[:, 0])
    in_order = AutoKNNRegressor(cv=TimeSeriesSplit()).fit(walk[:, 1:], walk[:, 0])
    assert in_order.best_score_ < shuffled.best_score_ - 0.2


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["a", "b"] * 10, "must hold numbers.*AutoKNNClassifier"),
        ([1.0] * 19 + [np.inf], "infinity"),
        ([1.0] * 19 + [None], "missing in row 19"),
        (pd.date_range("2020", periods=20), "must hold numbers"),
    ],
)
def test_a_target_that_is_no_number_is_named(y, cause):
    with pytest.raises(ValueError, match=cause):
        AutoKNNRegressor().fit(np.random.default_rng(0).normal(size=(20, 2)), y)


def test_a_short_second_file_with_decimal_commas_is_scored(tmp_path):
    X, price = houses(300, 0)
    table = X.assign(price=price.round(2))
    for name, part in {"train": table[:295], "new": table[295:]}.items():
        part.to_csv(tmp_path / name, sep=";", decimal=",", index=False)
    model = AutoKNNRegressor().fit(*read_table(tmp_path / "train", "price"))
    found = model.score(*read_table(tmp_path / "new", "price"))
    assert found == pytest.approx(metrics.r2_score(table.price[295:], model.predict(X[295:])))


def check_explanation(explanation, y):
    assert explanation.columns.tolist() == ["query", "row", "target", "share"]
    assert not explanation.duplicated(["query", "row"]).any() and explanation.share.min() > 0
    assert explanation.equals(explanation.sort_values(["query", "share"], ascending=[True, False]))
    assert explanation.target.tolist() == y.loc[explanation.row].tolist()
    np.testing.assert_allclose(explanation.groupby("query").share.sum(), 1)


def test_shares_add_up_to_the_predicted_number():
    (X, price), (new, _) = houses(300, 0), houses(600, 1)
    model = AutoKNNRegressor().fit(X, price)
    explanation = model.explain(new)
    check_explanation(explanation, price)
    sums = (explanation.share * explanation.target).groupby(explanation["query"]).sum()
    np.testing.assert_allclose(sums, model.predict(new))
    first = explanation.groupby("query").head(1)
    assert np.corrcoef(X.area[first.row], new.area)[0, 1] > 0.8


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "neg_log_loss"])
@pytest.mark.parametrize("weighted", [False, True])
def test_shares_add_up_to_the_probabilities(scoring, weighted):
    (X, price), (new, _) = houses(200, 0), houses(30, 1)
    X, y = pd.concat([X, X[:20].rename("copy of {}".format)]), bands(price)
    y = pd.concat([y, y[:20].rename("copy of {}".format)])
    weights = np.arange(220) % 3 if weighted else None
    model = AutoKNNClassifier(scoring).fit(X.drop(columns="id"), y, sample_weight=weights)
    explanation = model.explain(new.drop(columns="id"))
    check_explanation(explanation, y)
    sums = explanation.groupby(["query", "target"]).share.sum().unstack()
    np.testing.assert_allclose(sums[model.classes_], model.predict_proba(new.drop(columns="id")))


def test_the_rows_of_an_array_are_positions():
    X = np.random.default_rng(0).normal(size=(80, 2))
    explanation = AutoKNNRegressor().fit(X, X[:, 0]).explain(X[:5])
    check_explanation(explanation, pd.Series(X[:, 0]))


@pytest.mark.parametrize(
    ("kind", "target"), [(AutoKNNRegressor, np.array), (AutoKNNClassifier, bands)]
)
def test_importances_belong_to_the_users_columns(kind, target):
    X, price = houses(400, 0)
    model = kind().fit(X, target(price))
    importances = pd.Series(model.feature_importances_, X.columns)
    assert importances.sum() == pytest.approx(1) and importances["id"] == 0
    assert importances.nlargest(2).index.tolist() == ["area", "town"]
    assert importances[["noise", "door"]].sum() < 0.15
    assert "count most: 'area'" in model.summary_ and "'id' is left out" in model.summary_


def test_columns_that_matter_only_together_are_found_in_any_units():
    X = np.random.default_rng(0).normal(size=(1000, 6))
    model = AutoKNNClassifier().fit(X * 10.0 ** np.arange(6), X[:, 2] * X[:, 4] > 0)
    assert model.best_score_ > 0.85
    assert set(np.argsort(model.feature_importances_)[-2:]) == {2, 4}


def test_rows_of_weight_zero_are_left_out_and_only_ratios_matter():
    (X, price), (new, _) = houses(300, 0), houses(50, 1)
    weights = np.arange(300) % 3
    expected = AutoKNNRegressor().fit(
        X[weights > 0], price[weights > 0], None, weights[weights > 0]
    )
    spoiled = AutoKNNRegressor().fit(X, price.where(weights > 0, 1e9), None, 64 * weights)
    np.testing.assert_allclose(spoiled.predict(new), expected.predict(new))


def test_a_weight_multiplies_a_rows_vote():
    X, y = np.random.default_rng(0).normal(size=(1000, 2)), np.arange(1000) % 2
    model = AutoKNNClassifier().fit(X, y, sample_weight=1 + 3 * y)
    assert model.predict_proba(X + 0.01)[:, 1].mean() == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    "weights", [[-1] + [1] * 19, [0] * 20, [1] * 19, [np.nan] * 20, ["a"] * 20]
)
def test_bad_weights_are_named(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        AutoKNNRegressor().fit(np.eye(20), np.arange(20), sample_weight=weights)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SCORERS)
def test_each_score_is_scikit_learns(name):
    rng = np.random.default_rng(0)
    y, weights = rng.integers(3, size=50), rng.random(50)
    proba = rng.dirichlet(np.ones(3), 50)
    if name in NUMBER_SCORERS:
        found = SCORERS[name].score(proba[:, :1], number_targets(y.astype(float), weights))
    else:
        found = SCORERS[name].score(proba, class_targets(y, weights)[0])
    function, answers, options = {
        "accuracy": (metrics.accuracy_score, proba.argmax(axis=1), {}),
        "balanced_accuracy": (metrics.balanced_accuracy_score, proba.argmax(axis=1), {}),
        "roc_auc": (metrics.roc_auc_score, proba, {"multi_class": "ovr", "average": "weighted"}),
        "neg_log_loss": (metrics.log_loss, proba, {}),
        "r2": (metrics.r2_score, proba[:, 0], {}),
        "neg_mean_squared_error": (metrics.mean_squared_error, proba[:, 0], {}),
        "neg_mean_absolute_error": (metrics.mean_absolute_error, proba[:, 0], {}),
    }[name]
    sign = -1 if name.startswith("neg") else 1
    assert found == pytest.approx(sign * function(y, answers, sample_weight=weights, **options))


def test_each_of_300_towns_has_its_own_effect():
    rng = np.random.default_rng(0)
    town, area = rng.integers(300, size=4000), rng.normal(size=4000)
    X = pd.DataFrame({"town": np.char.add("town ", town.astype(str)), "area": area})
    price = rng.normal(size=300)[town] + area
    assert AutoKNNRegressor().fit(X[:3000], price[:3000]).score(X[3000:], price[3000:]) > 0.98
