"""Copies do not vouch for their originals, honest repeats count, and row order decides nothing."""

import warnings
from functools import partial

import numpy as np
import pytest
from samples import doubled_noise, survey
from sklearn.datasets import load_iris
from sklearn.model_selection import KFold, TimeSeriesSplit

from neighborlab import AutoKNNClassifier, ThresholdedKNNClassifierCV, sweep
from neighborlab.comparison import nested_comparison
from neighborlab.validation.copies import find_originals

GRID = {"thresholds": [0], "exponents": [1, 2]}


@pytest.mark.parametrize("cv", [None, 5, KFold(5, shuffle=True, random_state=0), KFold(2)])
def test_a_copy_does_not_vouch_for_its_original(cv):
    assert ThresholdedKNNClassifierCV(**GRID, cv=cv).fit(*doubled_noise()).best_score_ < 0.65


def test_nor_in_a_sweep_a_nested_comparison_or_across_groups():
    X, y = doubled_noise()
    assert sweep(X, y, **GRID).identical(sweep(X[:150], y[:150], **GRID))
    assert nested_comparison(X, y, n_splits=3, progress=False).accuracy.max() < 0.62
    assert ThresholdedKNNClassifierCV(**GRID).fit(X, y, np.arange(300) // 7).best_score_ < 0.65


def test_a_survey_sorted_by_class_scores_as_it_does_shuffled():
    (X, y), shuffled = survey(0), np.random.default_rng(0).permutation(1000)
    first, second = (ThresholdedKNNClassifierCV().fit(X[r], y[r]) for r in (slice(None), shuffled))
    assert first.cv_scores_.equals(second.cv_scores_)
    assert first.best_score_ == pytest.approx(0.85, abs=0.03)
    assert first.score(*survey(1)) == pytest.approx(0.85, abs=0.03)
    assert np.array_equal(first.predict_proba(X), second.predict_proba(X))
    tables = [nested_comparison(X[r], y[r], n_splits=2, progress=False) for r in (..., shuffled)]
    assert tables[0].equals(tables[1])
    assert tables[0].accuracy["plain", "thresholded"] == pytest.approx(0.85, abs=0.03)


def test_neighbors_keep_the_callers_row_numbers():
    X, y = doubled_noise()
    model = ThresholdedKNNClassifierCV(**GRID).fit(X, y)
    assert np.array_equal(X[model.kneighbors(X, 1)[1][:, 0]], X)
    distances, rows = model.kneighbors(n_neighbors=1)
    found = np.linalg.norm(X[rows[:, 0]] - X, model.best_params_["exponent"], axis=1)
    np.testing.assert_allclose(distances[:, 0], found)


def repeated(X, y, times):
    return X.repeat(times, axis=0), y.repeat(times)


def cases():
    rng = np.random.default_rng(0)
    labels, bits = rng.integers(2, size=1000), rng.integers(2, size=(1000, 30))
    town = rng.integers(100, size=1000)
    noisy = np.where(rng.random(1000) < 0.85, town % 2, 1 - town % 2)
    yield (
        "oversampled",
        *repeated(rng.normal(size=(200, 4)), labels[:200], 1 + 19 * labels[:200]),
        200,
    )
    yield "wide bits, some copied", *repeated(bits, labels, 1 + (np.arange(1000) < 300)), 1000
    yield "narrow bits, all doubled", *repeated(bits[:, :10], labels, 2), 1000
    yield "narrow bits", bits[:, :10], labels, 1000
    yield "a rule without noise", bits[:, :3], bits[:, 0] ^ bits[:, 1], 1000
    yield "one-hot", np.eye(10)[town % 10], town % 2, 1000
    yield "towns by their coordinates", rng.normal(size=(100, 2))[town], noisy, 1000
    yield "gaps", np.array([[1, np.nan]]).T[bits[:, 0]], labels, 1000


@pytest.mark.parametrize(("X", "y", "expected"), [pytest.param(*c[1:], id=c[0]) for c in cases()])
def test_copies_are_told_from_honest_repeats(X, y, expected):
    rows, copies, place = find_originals(X, y)
    assert sorted([*rows, *copies]) == list(range(len(y)))
    assert len(rows) == expected
    assert np.array_equal(y[rows][place], y)
    assert np.array_equal(X[rows][place], X, equal_nan=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("tuner", "form"),
    [
        (AutoKNNClassifier, "measurements"),
        (AutoKNNClassifier, "states"),
        (ThresholdedKNNClassifierCV, "measurements"),
    ],
)
def test_the_final_model_learns_from_every_row(tuner, seed, form):
    rng = np.random.default_rng(seed)
    distinct = rng.normal(size=(40, 5))
    if form == "states":
        distinct = np.array([[f"state {i}"] for i in range(50)])
    labels = rng.integers(3, size=len(distinct))
    train, test = rng.integers(len(distinct), size=(2, 1000))
    model = tuner().fit(distinct[train], labels[train])
    assert model.score(distinct[test], labels[test]) == 1
    assert model.best_score_ < 0.7


def random_walk():
    rng = np.random.default_rng(0)
    return rng.normal(size=(900, 5)).cumsum(axis=0), rng.integers(2, size=30).repeat(30)


@pytest.mark.parametrize("tuner", [AutoKNNClassifier, partial(ThresholdedKNNClassifierCV, **GRID)])
def test_a_series_gets_a_warning_unless_it_is_split_with_care(tuner):
    X, y = random_walk()
    with pytest.warns(UserWarning, match="time series.*groups.*TimeSeriesSplit"):
        tuner().fit(X, y)
    flowers, species = load_iris(return_X_y=True)
    by_length = np.lexsort((flowers[:, 0], species))
    with warnings.catch_warnings(action="error"):
        tuner().fit(X, y, groups=np.arange(900) // 90)
        tuner(cv=TimeSeriesSplit(3)).fit(X, y)
        tuner().fit(flowers[by_length], species[by_length])
