"""Known answers: reference counts, and scikit-learn wherever it has the same rule."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from neighborlab import ThresholdedKNNClassifier, ThresholdedKNNClassifierCV, sweep, vote_shares
from neighborlab.datasets import load_fashion_mnist, load_mnist


@pytest.mark.parametrize(
    ("load", "threshold", "exponent", "weighting", "k", "expected"),
    [
        (load_mnist, 0.83, 0.3, "reciprocal_rooted", 8, 868),
        (load_fashion_mnist, 0.02, 1.1, "linear", 9, 800),
        # Full of exact ties, both between distances and between votes.
        (load_mnist, 0.99, 1, "linear", 5, 772),
        (load_mnist, 0.99, 1, "linear_rooted", 5, 772),
        (load_mnist, 0.99, 20, "linear", 5, 770),
    ],
)
def test_reference_counts(load, threshold, exponent, weighting, k, expected):
    grid = {"thresholds": threshold, "exponents": exponent, "weightings": weighting, "ks": k}
    assert sweep(*load(1000, 1000), **grid, progress=False).item() == expected


@pytest.mark.parametrize("exponent", [1, 2, 3.5, np.inf])
@pytest.mark.parametrize(
    ("ours", "theirs"), [("average", "uniform"), ("reciprocal_rooted", "distance")]
)
def test_scikit_learn_agrees_at_threshold_zero(exponent, ours, theirs):
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(400, 6)), rng.integers(4, size=400), rng.normal(size=(60, 6))
    model = ThresholdedKNNClassifier(7, 0, exponent, ours).fit(X, y)
    peer = KNeighborsClassifier(7, p=exponent, weights=theirs).fit(X, y)
    for asked in (queries, None):
        np.testing.assert_allclose(model.kneighbors(asked), peer.kneighbors(asked), rtol=1e-12)
    np.testing.assert_allclose(model.predict_proba(queries), peer.predict_proba(queries), atol=1e-5)
    assert np.array_equal(model.predict(queries), peer.predict(queries))


@parametrize_with_checks(
    [
        ThresholdedKNNClassifier(),
        ThresholdedKNNClassifier(local_scaling=3),
        ThresholdedKNNClassifierCV(thresholds=[0, 0.1], exponents=[1, 2]),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("weighting", "weights"),
    [
        ("average", [1, 1, 1]),
        ("linear", [15, 12, 0]),
        ("linear_rooted", [3, 2, 0]),
        ("reciprocal", [16, 4, 1]),
        ("reciprocal_rooted", [4, 2, 1]),
    ],
)
def test_each_weighting_by_hand(weighting, weights):
    expected = np.array([weights]) / sum(weights)
    np.testing.assert_allclose(vote_shares([[1, 2, 4]], 2, weighting), expected, atol=1e-6)


def test_default_grid(digits):
    correct = sweep(digits[0][:30], digits[1][:30], digits[2][:2], digits[3][:2], progress=False)
    assert correct.sizes == {"weighting": 5, "k": 20, "threshold": 101, "exponent": 200}
    assert correct.threshold.values.tolist() == [i / 100 for i in range(101)]
    assert correct.exponent.values.tolist() == [i / 10 for i in range(1, 201)]


def test_the_shipped_images_are_whole():
    for load, n_train in ((load_mnist, 60_000), (load_fashion_mnist, 1000)):
        X_train, y_train, X_test, y_test = load()
        assert (X_train.shape, X_test.shape) == ((n_train, 784), (10_000, 784))
        assert (X_test.min(), X_test.max(), len(y_train), len(set(y_test))) == (0, 1, n_train, 10)
    with pytest.raises(ValueError, match="n_train must be a whole number from 0 to 1,000"):
        load_fashion_mnist(n_train=1001)
