import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import parametrize_with_checks
from test_copies import doubled_noise, survey
from test_tuning import subjects

from neighborlab import AutoKNNClassifier, ThresholdedKNNClassifier, ThresholdedKNNClassifierCV
from neighborlab.knn import auto
from neighborlab.knn.recipes import Choices, Recipe, Scaling
from neighborlab.knn.trials import Arena, Judge


@parametrize_with_checks([AutoKNNClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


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


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "neg_log_loss"])
def test_no_class_is_ruled_out(scoring):
    X, y = load_wine(return_X_y=True)
    proba = AutoKNNClassifier(scoring).fit(X, y).predict_proba(X)
    assert proba.min() > 0
    np.testing.assert_allclose(proba.sum(axis=1), 1)


def test_the_model_that_is_scored_is_the_model_that_is_fitted():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(700, 100)) * rng.uniform(0.7, 1.3, (700, 1)), rng.integers(2, size=700)
    choices = Choices((Recipe("as given", "plain", 2),), (10,), ("linear",), 1)
    train, test = np.arange(600), np.arange(600, 700)
    arena, judge = Arena(X, y, [(train, test)], 600, 100), Judge("accuracy", np.full(2, 0.5))
    (trial,) = arena.try_recipe(choices.recipes[0], 100, [10], ["linear"], judge)
    (member,) = AutoKNNClassifier(choices=choices).fit(X[train], y[train])._members
    member.model.set_params(n_neighbors=trial.k)
    np.testing.assert_allclose(member.vote(X[test], 1), trial.totals, atol=1e-9)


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
    assert "whitened" in model.summary_.splitlines()[0]
    assert model.leaderboard_.share.sum() == pytest.approx(1)


def test_a_metric_fitted_to_the_labels_does_not_flatter_itself():
    rng = np.random.default_rng(0)
    board = AutoKNNClassifier().fit(rng.normal(size=(120, 500)), np.arange(120) % 2).leaderboard_
    assert board.score.max() < 0.68


def test_few_rows_of_many_columns_are_whitened_in_the_space_that_they_span():
    X = np.random.default_rng(0).normal(size=(30, 3000))
    assert Scaling(Recipe("standardized", "whitened", 2), X, 3000).unsupervised(X).shape == (30, 30)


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


@pytest.mark.parametrize("splits", [None, list(KFold(4).split(range(40)))])
@pytest.mark.parametrize("m", [0, 4])
def test_a_trial_votes_as_a_classifier_fitted_without_the_scored_rows(splits, m):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 3)), np.arange(40) % 2
    judge, arena = Judge("accuracy", np.full(2, 0.5)), Arena(X, y, splits, 40, 99)
    (trial,) = arena.try_recipe(Recipe("as given", "plain", 1), 3, [m], ["linear_rooted"], judge)
    model = ThresholdedKNNClassifier(trial.k, 0, 1, "linear_rooted", local_scaling=m)
    folds = splits or KFold(40).split(X)
    expected = np.vstack([model.fit(X[a], y[a]).predict_proba(X[b]) for a, b in folds])
    np.testing.assert_allclose(trial.totals, expected, atol=1e-5)


def test_scoring_sets_the_aim():
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.07
    X = rng.normal(size=(3000, 3)) + 0.8 * y[:, None]
    fitted = {
        scoring: AutoKNNClassifier(scoring).fit(X[:800], y[:800])
        for scoring in ("accuracy", "balanced_accuracy", "log_loss")
    }
    balanced = {s: balanced_accuracy_score(y[800:], m.predict(X[800:])) for s, m in fitted.items()}
    losses = {s: log_loss(y[800:], m.predict_proba(X[800:])) for s, m in fitted.items()}
    assert balanced["balanced_accuracy"] > balanced["accuracy"] + 0.05
    assert min(losses, key=losses.get) == "log_loss"
    assert fitted["log_loss"].best_score_ == pytest.approx(-losses["log_loss"], abs=0.1)


@pytest.mark.parametrize("cv", [None, KFold(3, shuffle=True, random_state=0)])
def test_a_large_table_is_sampled_for_choosing_and_whole_for_voting(cv, monkeypatch):
    monkeypatch.setattr(auto, "_FIRST_ROUND_ROWS", 30)
    X, y = load_wine(return_X_y=True)
    model = AutoKNNClassifier(cv=cv, choices=Choices(n_best=2)).fit(X, y)
    assert model.best_score_ > 0.93 and model.leaderboard_.query("round == 1").k.max() <= 30
    assert {member.model.n_samples_fit_ for member in model._members} == {178}


def test_on_dask_the_rows_are_sent_once_for_each_round(on_dask, monkeypatch):
    (X, y), sent = load_wine(return_X_y=True), []
    with on_dask() as client:
        scatter = client.scatter
        monkeypatch.setattr(client, "scatter", lambda x, **kw: sent.append(x) or scatter(x, **kw))
        found = AutoKNNClassifier().fit(X, y)
    assert 1 <= sum(isinstance(item, Arena) for item in sent) <= 2
    assert found.summary_ == AutoKNNClassifier().fit(X, y).summary_
