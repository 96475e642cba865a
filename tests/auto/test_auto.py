import numpy as np
import pandas as pd
import pytest
from samples import doubled_noise, subjects, survey
from sklearn.datasets import load_wine
from sklearn.metrics import balanced_accuracy_score, log_loss, roc_auc_score
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

from neighborlab import (
    AutoKNNClassifier,
    AutoKNNRegressor,
    ThresholdedKNNClassifier,
    ThresholdedKNNClassifierCV,
)
from neighborlab.auto import selection, trials
from neighborlab.auto.models import Average
from neighborlab.auto.trials import Training
from neighborlab.knn.recipes import RECIPES, Choices, Recipe
from neighborlab.tables.encoding import Layout
from neighborlab.validation.targets import number_targets

NOT_AS_REPEATS = {
    "check_sample_weight_equivalence_on_dense_data": "A row of weight 2 is one of k neighbors, not two."
}


@parametrize_with_checks(
    [AutoKNNClassifier(), AutoKNNRegressor()], expected_failed_checks=lambda _: NOT_AS_REPEATS
)
def test_estimator_checks(estimator, check):
    check(estimator)


def training_of(X, y):
    layout = Layout(X.shape[1], np.arange(X.shape[1]))
    return Training(X, layout, number_targets(y, np.ones(len(y))), len(y))


def census(n, seed):
    """The class is in a text column and in whether a number is missing."""
    rng = np.random.default_rng(seed)
    job, gap = rng.choice(["cook", "clerk", "nurse", None], n), rng.random(n) < 0.3
    X = pd.DataFrame(
        {
            "job": job,
            "income": np.where(gap, np.nan, rng.lognormal(10, size=n)),
            "floor": pd.Categorical(rng.integers(3, size=n)),
            "owns": pd.array(rng.choice([True, False, None], n), "boolean"),
            "empty": np.nan,
        }
    )
    return X, np.where((job == "cook") | gap, "yes", "no")


@pytest.mark.parametrize("form", [lambda X: X, np.asarray, lambda X: X.to_numpy().tolist()])
def test_text_gaps_and_unseen_categories(form):
    (X, y), (new, truth) = census(300, 0), census(100, 1)
    model = AutoKNNClassifier().fit(form(X), y)
    assert model.score(form(new), truth) > 0.95
    new["job"] = "pilot"
    with pytest.warns(UserWarning, match="No value of column .* 'pilot'"):
        assert (model.predict(form(new))[new.income.isna()] == "yes").mean() > 0.9


def test_a_category_stays_the_same_when_a_gap_makes_it_a_float():
    X = pd.DataFrame({"floor": pd.Categorical([1, 2] * 20)})
    model = AutoKNNClassifier().fit(X, [1, 2] * 20)
    assert model.predict(pd.DataFrame({"floor": [1.0, 2.0, np.nan]}))[:2].tolist() == [1, 2]


@pytest.mark.parametrize(
    "change",
    [
        {"n_best": 0},
        {"weightings": ("linar",)},
        {"recipes": ()},
        {"recipes": (Recipe("standardized", "plain", "cosin"),)},
        {"recipes": (Recipe("scaled", "plain", 2),)},
        {"local_scalings": (-1,)},
    ],
)
def test_bad_choices_are_named(change):
    with pytest.raises(ValueError, match=next(iter(change)).rstrip("s")):
        AutoKNNClassifier(choices=Choices(**change)).fit(*load_wine(return_X_y=True))


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "roc_auc", "neg_log_loss"])
def test_no_class_is_ruled_out(scoring):
    X, y = load_wine(return_X_y=True)
    proba = AutoKNNClassifier(scoring).fit(X, y).predict_proba(X)
    assert proba.min() > 0
    np.testing.assert_allclose(proba.sum(axis=1), 1)


@pytest.mark.parametrize(
    "recipe",
    [*RECIPES, Recipe("as given", "plain", 2), Recipe("compressed", "relevance", 1)],
    ids=str,
)
def test_the_model_that_is_scored_is_the_model_that_is_fitted(recipe):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 100)) * rng.uniform(0.7, 1.3, (700, 1))
    y, choices = X[:, 0] + rng.normal(size=700), Choices((recipe,), (10,), ("linear",), 1)
    whole = training_of(X, y)
    validation = selection._validation(whole, [(np.arange(600), np.arange(600, 700))], "r2", 700)
    vote, units = trials.votes_to_try(whole, validation, recipe, choices)[-1], whole.units(recipe)
    (scored,) = trials.predict_split(whole, recipe, units, [vote], validation.splits[0])
    part = Training(X[:600], whole.layout, whole.targets.take(slice(600)), 600)
    member = trials.fit_member(part, recipe, units, [(1.0, vote)], n_jobs=1)
    predicted = Average([member], part.targets, is_balanced=False).predict(X[600:])
    np.testing.assert_allclose(predicted, scored, atol=1e-12)


def test_an_unknown_scoring_is_named():
    with pytest.raises(ValueError, match="scoring must be one of"):
        AutoKNNClassifier("f1").fit(*load_wine(return_X_y=True))


def test_it_finds_a_class_that_lies_along_a_slant_among_noise():
    rng = np.random.default_rng(0)
    y, common = rng.integers(2, size=800), rng.normal(size=800)
    X = np.c_[common + 0.3 * y, common + rng.normal(0, 0.05, 800), rng.normal(size=(800, 2))]
    model = AutoKNNClassifier().fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.85
    assert ThresholdedKNNClassifier(12).fit(X[:400], y[:400]).score(X[400:], y[400:]) < 0.7
    assert set(np.argsort(model.feature_importances_)[2:]) == {0, 1}
    assert model.leaderboard_.share.sum() == pytest.approx(1)


def test_a_metric_fitted_to_the_labels_does_not_flatter_itself():
    rng = np.random.default_rng(0)
    board = AutoKNNClassifier().fit(rng.normal(size=(120, 500)), np.arange(120) % 2).leaderboard_
    assert board.score.max() < 0.68


def test_big_endian_numbers():
    X, y = load_wine(return_X_y=True)
    for model in (AutoKNNClassifier(), ThresholdedKNNClassifierCV()):
        assert model.fit(X.astype(">f8"), y).best_score_ == model.fit(X, y).best_score_


def test_copies_groups_and_row_order():
    assert AutoKNNClassifier().fit(*doubled_noise()).best_score_ < 0.68
    X, y, groups = subjects()
    with pytest.warns(UserWarning, match="repeated measurements"):
        assert AutoKNNClassifier().fit(X, y).best_score_ == 1
    for cv in (None, 4):
        assert AutoKNNClassifier(cv=cv).fit(X, y, groups).best_score_ < 0.6
    (X, y), shuffled = survey(0), np.random.default_rng(0).permutation(1000)
    first, second = (
        AutoKNNClassifier().fit(X, y),
        AutoKNNClassifier(n_jobs=1).fit(X[shuffled], y[shuffled]),
    )
    assert first.leaderboard_.equals(second.leaderboard_)
    assert first.score(*survey(1)) == pytest.approx(0.85, abs=0.03)


@pytest.mark.parametrize("n_nearest", [0, 4])
def test_a_plain_recipe_votes_as_the_plain_classifier_does(n_nearest):
    rng = np.random.default_rng(0)
    (X, queries), y = rng.normal(size=(2, 60, 3)), np.arange(60) % 2
    choices = Choices((Recipe("as given", "plain", 1),), (n_nearest,), n_best=1)
    model = AutoKNNClassifier(choices=choices).fit(X, y)
    k = model.leaderboard_.k.item()
    plain = ThresholdedKNNClassifier(k, 0, 1, "linear_rooted", local_scaling=n_nearest).fit(X, y)
    expected = (60 * plain.predict_proba(queries) + 0.5) / 61
    np.testing.assert_allclose(model.predict_proba(queries), expected, atol=1e-9)


def test_scoring_sets_the_aim():
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.07
    X = rng.normal(size=(3000, 3)) + 0.8 * y[:, None]
    fitted = {
        scoring: AutoKNNClassifier(scoring).fit(X[:800], y[:800])
        for scoring in ("accuracy", "balanced_accuracy", "roc_auc", "log_loss")
    }
    balanced = {s: balanced_accuracy_score(y[800:], m.predict(X[800:])) for s, m in fitted.items()}
    losses = {s: log_loss(y[800:], m.predict_proba(X[800:])) for s, m in fitted.items()}
    assert balanced["balanced_accuracy"] > balanced["accuracy"] + 0.05
    assert losses["log_loss"] < losses["accuracy"] + 0.005 < losses["balanced_accuracy"]
    area = roc_auc_score(y[800:], fitted["roc_auc"].predict_proba(X[800:])[:, 1])
    assert fitted["roc_auc"].best_score_ == pytest.approx(area, abs=0.06)
    assert fitted["log_loss"].best_score_ == pytest.approx(-losses["log_loss"], abs=0.1)


@pytest.mark.parametrize("cv", [None, KFold(3, shuffle=True, random_state=0)])
def test_a_large_table_is_sampled_for_choosing_and_whole_for_voting(cv, monkeypatch):
    monkeypatch.setattr(selection, "_FIRST_ROUND_ROWS", 30)
    X, y = load_wine(return_X_y=True)
    model = AutoKNNClassifier(cv=cv, choices=Choices(n_best=2)).fit(X, y)
    assert model.best_score_ > 0.93 and model.leaderboard_.query("round == 1").k.max() <= 30
    assert model.explain(X).row.nunique() > 170


def test_on_dask_the_rows_are_sent_once_for_each_step(on_dask, monkeypatch):
    (X, y), sent = load_wine(return_X_y=True), []
    with on_dask() as client:
        scatter = client.scatter
        monkeypatch.setattr(client, "scatter", lambda x, **kw: sent.append(x) or scatter(x, **kw))
        found = AutoKNNClassifier().fit(X, y)
    assert 1 <= sum(isinstance(item, Training) for item in sent) <= 2
    assert found.summary_ == AutoKNNClassifier().fit(X, y).summary_
