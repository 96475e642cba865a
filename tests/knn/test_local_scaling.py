"""Local scaling against its definition."""

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neighborlab import WEIGHTINGS, ThresholdedKNNClassifier
from neighborlab.knn import local_scaling


@settings(max_examples=40)
@given(
    st.integers(0, 2**32),
    st.sampled_from([0.002, 0.5, 1, 2, 20, 150, np.inf]),
    st.sampled_from(WEIGHTINGS),
    st.sampled_from([1e-6, 1, 1e6]),
)
def test_local_scaling_matches_the_oracle(seed, exponent, weighting, unit):
    rng = np.random.default_rng(seed)
    X, queries = np.split(unit * rng.normal(size=(28, 4)), [25])
    y, m, k, threshold = np.arange(25) % 3, rng.integers(1, 6), 4, unit * rng.choice([0, 0.05])
    model = ThresholdedKNNClassifier(k, threshold, exponent, weighting, local_scaling=m).fit(X, y)
    power, span = naive.mp.mpf(1 if exponent == np.inf else exponent), np.ptp(X, axis=0).max()

    def roots(query):
        return [d ** (1 / power) for d in naive.distances(X, query, threshold, exponent)]

    radii = [sum(sorted(roots(row))[1 : m + 1]) / m for row in X]
    for query, rows, proba in zip(
        queries, model.kneighbors(queries)[1], model.predict_proba(queries), strict=True
    ):
        scaled = [(d / naive.mp.sqrt(r)) ** power for d, r in zip(roots(query), radii, strict=True)]
        assert rows.tolist() == naive.nearest(scaled, k)
        listed = [scaled[row] for row in rows]
        expected = naive.class_shares(listed, y[rows], 3, exponent, weighting, span**0.5)
        np.testing.assert_allclose(proba, expected, atol=1e-6)


def test_a_row_with_no_radius_takes_the_smallest():
    model = ThresholdedKNNClassifier(4, local_scaling=1).fit([[0], [0], [10], [14]], [0, 0, 1, 1])
    np.testing.assert_allclose(model.kneighbors([[2]])[0], [[1, 1, 4, 6]])
    assert model.fit([[0], [0], [1], [1]], [0, 0, 1, 1]).kneighbors([[0]])[0].tolist() == [
        [0, 0, 1, 1]
    ]


def test_only_the_stated_candidates_are_ranked_again(monkeypatch):
    # The lone row at 9 is third nearest, but nearest once scaled.
    model = ThresholdedKNNClassifier(1, local_scaling=1).fit([[0], [0.01], [9]], [0, 0, 1])
    assert model.predict([[1]]) == 1
    monkeypatch.setattr(local_scaling, "CANDIDATES", 2)
    assert model.predict([[1]]) == 0


def test_bad_use_is_named(digits):
    for m in (-1, 1.5, 300):
        with pytest.raises(ValueError, match="local_scaling"):
            ThresholdedKNNClassifier(local_scaling=m).fit(*digits[:2])
    model = ThresholdedKNNClassifier(local_scaling=5).fit(*digits[:2])
    with pytest.raises(ValueError, match="Fit again"):
        model.set_params(exponent=3).predict(digits[2])
