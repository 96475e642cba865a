import numpy as np
import pandas as pd
import pytest
import xarray as xr
from samples import subjects
from sklearn.datasets import load_wine
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict

from neighborlab import ThresholdedKNNClassifier, ThresholdedKNNClassifierCV, choose_setting, sweep
from neighborlab._checks import is_quantity
from neighborlab.comparison import nested_comparison
from neighborlab.intervals import mean_interval

GRID = {"thresholds": [0, 0.005], "exponents": [1, 8], "ks": [1, 4]}


def test_the_default_is_leave_one_out_and_predicts_at_its_choice(digits):
    X, y, queries, _ = digits
    model = ThresholdedKNNClassifierCV(**GRID).fit(X, y)
    assert np.array_equal(model.cv_scores_, sweep(X, y, **GRID) / len(X))
    assert model.best_score_ == model.cv_scores_.max()
    chosen = ThresholdedKNNClassifier(**model.best_params_).fit(X, y)
    assert np.array_equal(model.predict_proba(queries), chosen.predict_proba(queries))


@pytest.mark.parametrize("cv", [KFold(3, shuffle=True, random_state=0), GroupKFold(4), KFold(3)])
def test_any_splitter_scores_as_scikit_learn_does(cv):
    X, y, groups = subjects()
    groups = groups if isinstance(cv, GroupKFold) else None
    model = ThresholdedKNNClassifierCV(**GRID, cv=cv).fit(X, y, groups)
    chosen = ThresholdedKNNClassifier(**model.best_params_)
    assert model.best_score_ == np.mean(cross_val_predict(chosen, X, y, groups=groups, cv=cv) == y)


@pytest.mark.parametrize("cv", [None, 4])
def test_groups_never_leak_under_the_default_splits(cv):
    X, y, groups = subjects()
    with pytest.warns(UserWarning, match="repeated measurements"):
        assert ThresholdedKNNClassifierCV(**GRID).fit(X, y).best_score_ == 1
    assert ThresholdedKNNClassifierCV(**GRID, cv=cv).fit(X, y, groups).best_score_ < 0.6


def test_the_default_grid_follows_range_and_size():
    X, y = load_wine(return_X_y=True)
    small, scaled = (ThresholdedKNNClassifierCV().fit(X[::45] * c, y[::45]) for c in (1, 1000))
    np.testing.assert_allclose(scaled.cv_scores_.threshold, 1000 * small.cv_scores_.threshold)
    assert small.cv_scores_.k.max() == 3
    assert ThresholdedKNNClassifierCV().fit(X, y).cv_scores_.k.max() == 13


def test_a_plateau_beats_a_spike_in_any_order():
    scores = xr.DataArray(np.zeros(30), {"exponent": np.arange(1, 31)})
    scores[3], scores[15:20] = 10, 8
    shuffled = scores[np.random.default_rng(0).permutation(30)]
    assert choose_setting(shuffled, "best") == {"exponent": 4}
    assert choose_setting(shuffled, "plateau") == {"exponent": 18}
    with pytest.raises(ValueError, match="rule"):
        choose_setting(scores, "luck")


def test_intervals_by_hand():
    assert f"{mean_interval([1, 2, 3]):+.2f}" == "+2.00 (−0.48 to +4.48)"
    assert mean_interval([1, 2, 3], test_to_train=1).high == pytest.approx(2 + 2 * 2.4841, abs=1e-3)


def test_nested_comparison_scales_columns_and_counts_rare_classes():
    X, y = load_wine(return_X_y=True)
    X, y = X[::3], y[::3]
    y[0] = 9  # A class of one, which can never be predicted.
    table = nested_comparison(X, y, n_splits=3, progress=False)
    assert table.accuracy["plain", "majority"] == pytest.approx(np.bincount(y).max() / len(y))
    assert (
        table.accuracy["plain"].drop("majority").min() > 0.8
        and table.accuracy["balanced"].max() <= 0.75
    )
    np.testing.assert_allclose(
        table.lead["balanced"],
        table.accuracy["balanced", "thresholded"] - table.accuracy["balanced"],
        atol=1e-12,
    )
    rescaled = nested_comparison(X * 2.0 ** np.arange(13), y, n_splits=3, progress=False)
    assert table.drop("auto", level="model").equals(rescaled.drop("auto", level="model"))


def test_nested_comparison_takes_text_and_gaps_and_gives_recall():
    rng = np.random.default_rng(0)
    y = np.where(np.arange(90) % 3 == 0, "rare", "common")
    X = pd.DataFrame({"hint": np.char.upper(y), "noise": [np.nan, *rng.normal(size=89)]})
    table = nested_comparison(X, y, n_splits=3, progress=False, leader="auto", recall=True)
    assert table.accuracy.xs("majority", level="model").tolist() == pytest.approx(
        [2 / 3, 0.5, 1, 0]
    )
    assert table.lead["recall of rare", "majority"] == pytest.approx(1)


def test_nested_comparison_finds_nothing_where_there_is_nothing():
    X, y, groups = subjects()
    table = nested_comparison(X, y, groups=groups, n_splits=3, progress=False)
    assert table.accuracy.max() < 0.5 and table.within_noise.all()
    assert len(nested_comparison(X[::25], [0, 0, 1, 1], progress=False)) == 14


def test_nested_comparison_reports_the_score_that_was_asked_for():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = rng.normal(size=(300, 2)) + [1, 0] * y[:, None]
    table = nested_comparison(X, y, n_splits=3, progress=False, scoring="roc_auc", leader="auto")
    areas = table.score["roc_auc"]
    # Two normal classes one standard deviation apart allow an area of 0.76.
    assert areas["majority"] == 0.5 and areas["linear"] == pytest.approx(0.76, abs=0.06)
    np.testing.assert_allclose(table.lead["roc_auc"], areas["auto"] - areas, atol=1e-12)
    assert table.accuracy["roc_auc"].isna().all() and table.score["plain"].equals(
        table.accuracy["plain"]
    )


def test_nested_comparison_takes_numbers_and_can_advise_against_knn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 12))
    table = nested_comparison(X, X.sum(axis=1), progress=False).loc["r2"]
    assert table.index.tolist() == ["Euclidean", "auto", "linear", "boosting", "mean"]
    assert table.score["linear"] > 0.999 and table.score["mean"] <= 0 and table.lead["linear"] < 0
    with pytest.raises(ValueError, match="leader must be one of"):
        nested_comparison(X, X[:, 0], leader="thresholded")


def test_folds_of_groups_keep_the_classes_balanced():
    X, y = load_wine(return_X_y=True)
    table = nested_comparison(X[:, :2], y, groups=np.arange(178) // 3, progress=False)
    assert table.accuracy["plain", "majority"] == pytest.approx(71 / 178)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (1000 * (np.arange(150) % 22), False),
        ([*np.arange(196) % 26 + 100, 126, 127, 128, 129], False),
        (np.random.default_rng(0).integers(5000, 5300, size=1500), False),
        (100 + np.arange(200) % 119, True),
        (np.random.default_rng(0).integers(150, size=400) * 1000, True),
    ],
)
def test_numbered_classes_are_told_from_a_quantity(labels, expected):
    assert is_quantity(np.array(labels)) == expected
