"""Every k-NN path against the extended-precision oracle, and against the other paths."""

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neighborlab import WEIGHTINGS, ThresholdedKNNClassifier, sweep
from neighborlab.search import engine

seeds = st.integers(0, 2**32 - 1)
exponents = st.sampled_from([0.005, 0.1, 0.5, 1, 2, 2, 3, 7.3, 20, 99.5, 150, 1000, 1e6, np.inf])
scales = st.sampled_from([1e-30, 1e-6, 0.1, 1 / 255, 1, 255, 1e6, 1e30])
weightings = st.sampled_from(WEIGHTINGS)


def table(rng, draw):
    """Training rows with duplicates, labels, and queries of which one is a training row."""
    n = rng.integers(20, 70)
    values = draw((n + 4, rng.integers(1, 7)))
    values[rng.integers(n, size=6)] = values[rng.integers(n, size=6)]
    values[-1] = values[rng.integers(n)]
    return values[:n], np.append([0, 1, 2], rng.integers(3, size=n - 3)), values[n:]


def check_against_oracle(model, X, y, queries, exact_X, exact_queries, exact_threshold, unit):
    k, exponent = model.n_neighbors, model.exponent
    roots, rows = model.fit(X, y).kneighbors(queries)
    proba = model.predict_proba(queries)
    assert np.array_equal(model.predict(queries), proba.argmax(axis=1))
    span = np.ptp(exact_X.astype(float), axis=0).max() or 1
    # Rounding in a difference is magnified by the exponent.
    tolerance = 1e-12 * (max(1, exponent / 1000) if exponent < np.inf else 1)
    for i, query in enumerate(exact_queries):
        d = naive.distances(exact_X, query, exact_threshold, exponent)
        for found, expected in zip(rows[i], naive.nearest(d, k), strict=True):
            assert (
                found == expected
                or 0 < abs(d[found] - d[expected]) <= tolerance * d[expected]
                or (
                    # Unequal rows within the tolerance may have pushed a tied row off the list.
                    d[found] == d[expected]
                    and any(0 < abs(x - d[found]) <= tolerance * x for x in d)
                )
            )
        listed = [d[row] for row in rows[i]]
        power = 1 if exponent == np.inf else 1 / naive.mp.mpf(exponent)
        if exponent >= 0.1:
            np.testing.assert_allclose(roots[i], [float(x**power) * unit for x in listed], 1e-6)
        assert proba[i].sum() == pytest.approx(1)
        # Where the farthest voters nearly tie, the linear weights rest on digits that no float has.
        if all(
            x == max(listed) or max(listed) ** power - x**power > 1e-9 * x**power for x in listed
        ):
            shares = naive.class_shares(listed, y[rows[i]], 3, exponent, model.weighting, span)
            np.testing.assert_allclose(proba[i], shares, atol=1e-5)


@settings(max_examples=200)
@given(seeds, exponents, scales, weightings, st.sampled_from(["f4", "f8", "u1", "i2", "i8"]))
def test_data_on_levels(seed, exponent, scale, weighting, dtype):
    rng = np.random.default_rng(seed)
    top = rng.choice([1, 3, 16, 255])
    X, y, queries = table(rng, lambda shape: rng.integers(top + 1, size=shape))
    X[0, 0], X[1, 0] = 0, 1
    threshold = rng.integers(top + 1) * rng.integers(2) + rng.choice([0, 0, 0.5])
    scale, offset = (scale, rng.choice([0, -7, 40])) if dtype[0] == "f" else (1, 0)
    stored, stored_queries = (((values + offset) * scale).astype(dtype) for values in (X, queries))
    model = ThresholdedKNNClassifier(rng.integers(1, 6), threshold * scale, exponent, weighting)
    check_against_oracle(model, stored, y, stored_queries, X, queries, threshold, scale)


@settings(max_examples=200)
@given(seeds, exponents, scales, weightings, st.sampled_from(["f4", "f8", "i8"]))
def test_other_data(seed, exponent, scale, weighting, dtype):
    rng = np.random.default_rng(seed)
    scale = 1000 if dtype == "i8" else scale

    def draw(shape):
        columns = 10.0 ** rng.choice([0, 0, 0, -2, 3], shape[1])
        return ((rng.normal(size=shape) + rng.choice([0, 50])) * columns * scale).astype(dtype)

    X, y, queries = table(rng, draw)
    queries[0] *= 3
    on_a_difference = abs(float(X[3, 0]) - float(queries[1, 0]))
    threshold = rng.choice([0, 0, scale * rng.random(), on_a_difference])
    model = ThresholdedKNNClassifier(rng.integers(1, 6), threshold, exponent, weighting)
    check_against_oracle(model, X, y, queries, X, queries, threshold, 1)


def any_table(rng):
    top = rng.choice([2, 256, 5000])
    return table(rng, lambda shape: rng.integers(top, size=shape) / top)


@settings(max_examples=40)
@given(seeds, st.lists(exponents, min_size=1, max_size=3, unique=True))
def test_sweep_agrees_with_the_classifier(seed, exponents):
    rng = np.random.default_rng(seed)
    X, y, queries = any_table(rng)
    truth = rng.integers(3, size=len(queries))
    correct = sweep(X, y, queries, truth, thresholds=[0.5, 0], exponents=exponents, ks=[4, 1])
    for (weighting, k, threshold, exponent), count in correct.to_series().items():
        model = ThresholdedKNNClassifier(k, threshold, exponent, weighting).fit(X, y)
        assert count == np.sum(model.predict(queries) == truth)


@settings(max_examples=25)
@given(seeds, exponents, st.sampled_from([0, 0.25]))
def test_leave_one_out_agrees_with_refitting(seed, exponent, threshold):
    X, y, _ = any_table(np.random.default_rng(seed))
    X = np.c_[X, np.arange(len(X)) / len(X)]  # Near copies: exact ones would be set aside.
    X[:2, 0], X[2:4, 0] = 0, 1  # No row that is left out takes the range with it.
    grid = {"thresholds": [threshold], "exponents": [exponent], "ks": [1, 2]}
    refitted = sum(
        sweep(np.delete(X, i, 0), np.delete(y, i), X[[i]], y[[i]], **grid) for i in range(len(X))
    )
    assert np.array_equal(sweep(X, y, **grid), refitted)


@settings(max_examples=15)
@given(seeds)
def test_the_general_path_agrees_with_the_fast_one(seed):
    rng = np.random.default_rng(seed)
    X, y, _ = table(rng, lambda shape: rng.integers(256, size=shape))
    grid = {"thresholds": [0, 51, 100.5], "exponents": [1, 2, 3, 200, np.inf], "ks": [1, 2, 3]}
    fast = sweep(X, y, **grid)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "snap", lambda X: None)
        assert fast.equals(sweep(X, y, **grid))


def test_sweep_agrees_with_a_naive_sweep_on_digits(digits):
    X, queries = (np.rint(images * 255) for images in (digits[0], digits[2][:12]))
    y, truth = digits[1], digits[3][:12]
    thresholds, exponents = [0, 51, 200, 252], [0.3, 2, 20]
    correct = sweep(
        X, y, queries, truth, thresholds=thresholds, exponents=exponents, ks=range(1, 13)
    )
    assert np.array_equal(
        correct, naive.float_sweep(X, y, queries, truth, thresholds, exponents, 12)
    )
