"""Each of the units and metrics, ridge and the tilt, on input whose answer is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeCV

from neighborlab.auto import ridge
from neighborlab.auto.scalings import METRICS, UNITS
from neighborlab.auto.tilt import tilt
from neighborlab.tables.encoding import Layout
from neighborlab.validation.targets import class_targets, number_targets

NUMBER_AND_FLAG = np.array([[0.0, 0], [1, 0], [2, 0], [3, 1], [14, 1]])
COMPRESSED = np.arcsinh(
    np.array([-2, -1, 0, 1, 12]) / 1.5
)  # The deviations above 0 have median 1.5.


def all_numbers(table):
    return Layout(table.shape[1], np.arange(table.shape[1]))


def fit_metric(name, table, y):
    weights = np.ones(len(y))
    targets = number_targets(y, weights) if y.dtype == float else class_targets(y, weights)[0]
    return METRICS[name](table, all_numbers(table), targets)


KNOWN_UNITS = {
    "as given": [-4, -3, -2, -1, 10],
    "standardized": np.array([-4, -3, -2, -1, 10]) / 26**0.5,
    "compressed": (COMPRESSED - COMPRESSED.mean()) / COMPRESSED.std(),
}


@pytest.mark.parametrize("name", UNITS)
def test_units_scale_numbers_and_only_center_flags(name):
    found = UNITS[name](NUMBER_AND_FLAG, Layout(1, np.arange(2))).transform(NUMBER_AND_FLAG)
    np.testing.assert_allclose(found, np.c_[KNOWN_UNITS[name], [-0.4] * 3 + [0.6] * 2], atol=1e-12)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("width", [2, 70])
def test_constant_columns_stay_finite(units, metric, width):
    table = np.ones((6, width))
    scaled = UNITS[units](table, all_numbers(table)).transform(table)
    assert np.isfinite(fit_metric(metric, scaled, np.arange(6) % 2).transform(scaled + 1)).all()


def test_plain_changes_nothing():
    plain = fit_metric("plain", NUMBER_AND_FLAG, np.arange(5) % 2)
    assert np.array_equal(plain.transform(NUMBER_AND_FLAG), NUMBER_AND_FLAG)
    np.testing.assert_allclose(plain.variances, [26, 0.24])


def test_relevance_is_the_correlation_ratio():
    # All, half and none of these columns' variance lies between the classes.
    table = np.array([[-1.0, -2, -1], [-1, 0, 1], [1, 0, -1], [1, 2, 1]])
    weights = fit_metric("relevance", table, np.array([0, 0, 1, 1])).transform(np.ones((1, 3)))
    np.testing.assert_allclose(weights, [[1, 0.5**0.5, 0]], atol=1e-12)


def test_whitening_stretches_the_step_between_two_parallel_lines():
    along, side = np.tile(np.arange(40.0), 2), np.repeat([0, 1], 40)
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    whitened = fit_metric("whitened", np.c_[along, 3 * side] @ turn, side)
    step_along, step_across = np.linalg.norm(whitened.transform(turn), axis=1)
    # Steps within a line have no part across, so only the tenth of plain metric limits the stretch.
    assert 10 < step_across / step_along < (0.95 / 0.05 / 0.02) ** 0.5


def test_few_rows_of_many_columns_are_whitened_in_the_space_that_they_span():
    table = np.random.default_rng(0).normal(size=(30, 3000))
    assert fit_metric("whitened", table, np.arange(30) % 2).transform(table).shape == (30, 30)


def test_a_wide_table_keeps_its_largest_components():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(400, 300)) * np.where(np.arange(300) < 64, 1, 0.01)
    whitened = fit_metric("whitened", table, np.arange(400) % 2)
    stretches = np.linalg.norm(whitened.transform(np.eye(300)), axis=1)
    assert stretches[64:].max() < 0.05 * stretches[:64].min()


def test_effects_recover_the_parts_of_a_sum():
    table = np.random.default_rng(0).uniform(-1.7, 1.7, (2000, 3))
    parts = np.c_[2 * table[:, 0], np.abs(table[:, 1]), np.zeros(2000)]
    effects = fit_metric("effects", table, parts.sum(axis=1))
    shares = effects.variances / effects.variances.sum()
    np.testing.assert_allclose(shares, parts.var(axis=0) / parts.var(axis=0).sum(), atol=0.005)
    points = effects.transform(table)
    assert np.corrcoef(effects.expected(points)[:, 0], parts.sum(axis=1))[0, 1] > 0.999
    np.testing.assert_allclose([points[:, 0].var(), points[:, 1:].var(axis=0).sum()], 1)


def test_effects_on_two_classes_give_their_probabilities():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(4000, 2))
    chance = 1 / (1 + np.exp(2 - 2 * table[:, 0]))
    effects = fit_metric("effects", table, rng.random(4000) < chance)
    assert np.abs(effects.expected(effects.transform(table))[:, 0] - chance).mean() < 0.02


@given(st.integers(0, 2**32), st.sampled_from([3, 40]), st.integers(1, 3))
def test_ridge_agrees_with_scikit_learn(seed, width, n_targets):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(25, width))
    Y = X[:, :n_targets] + rng.normal(size=(25, n_targets)) + 5
    weights = rng.uniform(0.5, 1.5, 25)
    fit = ridge.fit_ridge(X, Y, weights)
    total_variance = np.trace(np.cov(X.T, aweights=weights, ddof=0)) * weights.mean()
    peer = RidgeCV(ridge._PENALTIES * total_variance).fit(X, Y, weights)
    assert fit.penalty == pytest.approx(peer.alpha_)
    np.testing.assert_allclose(fit.coefficients.T, peer.coef_.reshape(n_targets, -1), atol=1e-8)


@given(st.integers(0, 2**32), st.integers(1, 3), st.sampled_from([1e-9, 0.5]))
def test_the_tilt_agrees_with_its_formula(seed, n_targets, added_variance):
    rng = np.random.default_rng(seed)
    expected, queries = rng.normal(size=(30, n_targets)), rng.normal(size=(5, n_targets))
    rows, weights = rng.integers(30, size=(5, 8)), rng.random((5, 8))
    tilted = weights.copy()
    tilt(tilted, rows, expected, queries, added_variance)
    for query, of_rows, weight, found in zip(queries, expected[rows], weights, tilted, strict=True):
        weight = weight / weight.sum()
        gap = query - weight @ of_rows
        offsets = (of_rows - weight @ of_rows) @ gap / np.linalg.norm(gap)
        slope = np.linalg.norm(gap) / (weight @ offsets**2 + added_variance)
        np.testing.assert_allclose(found, weight * np.maximum(0, 1 + slope * offsets), atol=1e-9)


def test_the_tilt_moves_the_neighbors_mean_to_the_query():
    weights, expected = np.ones((1, 3)), np.array([[0.0], [1], [2]])
    tilt(weights, np.array([[0, 1, 2]]), expected, np.array([[1.5]]), 0.0)
    np.testing.assert_allclose(weights, [[1 / 12, 4 / 12, 7 / 12]])
