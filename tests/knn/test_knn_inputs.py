"""Inputs on which comparable k-NN libraries give wrong answers, or none."""

import numpy as np
import pandas as pd
import pytest

from neighborlab import WEIGHTINGS, NeighborSearch, ThresholdedKNNClassifier, sweep
from neighborlab.search.lattice import snap

GRID = {"thresholds": [0, 0.2], "exponents": [0.5, 20], "ks": [1, 6]}

FORMS = {
    "float32": (1, lambda X: X.astype(np.float32)),
    "float16": (1, lambda X: X.astype(np.float16)),
    "widened float32": (1, lambda X: X.astype(np.float32).astype(np.float64)),
    "float32 in 0..255": (255, lambda X: (X * 255).astype(np.float32)),
    "uint8": (255, lambda X: np.rint(X * 255).astype(np.uint8)),
    "standardized": (1 / 0.3, lambda X: (X - 0.13) / 0.3),
    "DataFrame": (1, pd.DataFrame),
    "list": (1, np.ndarray.tolist),
    "Fortran order": (1, np.asfortranarray),
    "strided": (1, lambda X: np.repeat(X, 2, axis=1)[:, ::2]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_images_gives_the_same_result(digits, form):
    X, y, queries, truth = digits
    unit, convert = FORMS[form]
    assert snap(np.asarray(convert(X)))[0].top == 255
    grid = GRID | {"thresholds": [0, 0.2 * unit]}
    assert np.array_equal(
        sweep(convert(X), y, convert(queries), truth, **grid), sweep(*digits, **GRID)
    )
    plain = ThresholdedKNNClassifier(5, 0.2, 20).fit(X, y).kneighbors(queries)
    other = (
        ThresholdedKNNClassifier(5, 0.2 * unit, 20).fit(convert(X), y).kneighbors(convert(queries))
    )
    assert np.array_equal(other[1], plain[1])
    np.testing.assert_allclose(other[0], plain[0] * unit, rtol=1e-6)


@pytest.mark.parametrize("unit", [255, 0.1])
def test_the_default_grid_follows_the_units(digits, unit):
    X, y, queries, truth = digits[0], digits[1], digits[2][:8], digits[3][:8]
    assert np.array_equal(sweep(X * unit, y, queries * unit, truth), sweep(X, y, queries, truth))


def test_a_difference_equal_to_the_threshold_is_ignored():
    for X in (np.array([[0], [51], [52], [255]]) / 255, np.array([[0.1], [0.3], [0.31], [np.pi]])):
        model = ThresholdedKNNClassifier(3, threshold=0.2).fit(X, [0, 1, 2, 3])
        assert (model.kneighbors(X[:1])[0] > 0).tolist() == [[False, False, True]]


@pytest.mark.parametrize("n", [3, 200, 600])
@pytest.mark.parametrize("exponent", [1, 2, 7.3, np.inf])
def test_threshold_zero_ignores_no_difference(n, exponent):
    X, middle = (1e7 + np.arange(n, dtype=np.float32))[:, None], n // 2
    distances, rows = NeighborSearch(X).kneighbors(X[[middle]], 3, 0, exponent)
    assert rows.tolist() == [[middle, middle - 1, middle + 1]]
    np.testing.assert_allclose(distances, [[0, 1, 1]])
    grid = {"thresholds": [0, 5], "exponents": [exponent], "ks": 1}
    assert (sweep(X, range(n), X, range(n), **grid).sel(threshold=0) == n).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_few_rows_of_half_precision_are_not_snapped_to_levels(seed):
    X, queries = np.random.default_rng(seed).random((2, 3, 1 + seed % 2)).astype(np.float16)
    found = NeighborSearch(X).kneighbors(queries, 3)
    np.testing.assert_allclose(
        found, NeighborSearch(X.astype(float)).kneighbors(queries.astype(float), 3)
    )


@pytest.mark.parametrize(
    ("X", "query", "distances", "rows"),
    [
        ([1e9, 1e9 + 1], 1e9 + 1, [0, 1], [1, 0]),
        ([1e9, 1e9 + 1, 1e9 + np.pi], 1e9 + 1, [0, 1], [1, 0]),
        ([1, 2, 1e30, -1e30], 2, [0, 1], [1, 0]),
        ([-1e30, 1, 1e30], 2, [1, 1e30], [1, 0]),
        ([0.2, 0.4, 1.0], 0.3, [0.1, 0.1], [0, 1]),
        ([5, 5, 5], 7, [2, 2], [0, 1]),
    ],
)
def test_offsets_outliers_and_ties(X, query, distances, rows):
    model = ThresholdedKNNClassifier(2).fit(np.c_[X], range(len(X)))
    found = model.kneighbors([[query]])
    np.testing.assert_allclose(found[0], [distances])
    assert found[1].tolist() == [rows]


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("exponent", [0.005, 2, 1000, np.inf])
def test_degenerate_votes(digits, weighting, exponent):
    model = ThresholdedKNNClassifier(2, 0, exponent, weighting).fit([[-1], [1]], ["b", "a"])
    assert model.predict([[0]]).tolist() == ["a"]
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    queries = np.vstack([digits[0][:2], digits[2][:2]])
    for k in (5, 1):
        proba = model.set_params(n_neighbors=k).fit(*digits[:2]).predict_proba(queries)
        np.testing.assert_allclose(proba.sum(axis=1), 1)
    assert np.array_equal(model.predict(queries[:2]), digits[1][:2])


@pytest.mark.parametrize(
    "labels", [["x", "y", "z"], [-3, -2, 7], [False, True], list(range(300)), [1.0, 2.0]]
)
def test_any_labels(labels):
    X = np.arange(len(labels))[:, None]
    assert ThresholdedKNNClassifier(1).fit(X, labels).predict(X).tolist() == labels
    assert (sweep(X, labels, X, labels, ks=1, thresholds=0, exponents=1) == len(labels)).all()


def test_an_unseen_label_counts_as_wrong():
    assert (sweep([[0], [1]], ["a", "b"], [[0], [1]], ["a", "c"], ks=1, thresholds=0) == 1).all()


def test_unsorted_axes_keep_their_labels(digits):
    backward = {name: values[::-1] for name, values in GRID.items()}
    correct = sweep(*digits, **backward, weightings=WEIGHTINGS[::-1])
    assert correct.k.values.tolist() == [6, 1]
    assert correct.equals(sweep(*digits, **GRID).reindex_like(correct))


@pytest.mark.parametrize("exponent", [2, 7.3])
def test_a_query_does_not_depend_on_its_companions_or_the_threads(digits, exponent):
    X, y, queries, _ = digits
    mixed = np.vstack([queries, queries[:1] + 0.0013, queries[:1] * 1e6])
    model = ThresholdedKNNClassifier(6, 0, exponent, n_jobs=2).fit(X, y)
    together = np.array(model.kneighbors(mixed))
    alone = np.hstack([model.set_params(n_jobs=1).kneighbors([query]) for query in mixed])
    assert np.array_equal(together, alone)
    assert np.array_equal(together[:, : len(queries)], model.kneighbors(queries))


GOOD = {"X": [[0, 1], [1, 2], [2, 0]], "y": [0, 1, 1], "queries": [[1, 1]], "k": 1}
GOOD |= {"threshold": 0, "exponent": 2, "weighting": "linear"}
NAMED = pd.DataFrame(GOOD["X"], columns=["a", "b"])


def with_sweep(X, y, queries, k, threshold, exponent, weighting):
    grid = {"thresholds": [threshold], "exponents": [exponent], "weightings": [weighting]}
    sweep(X, y, queries, [0], ks=[k], **grid)


def with_classifier(X, y, queries, k, threshold, exponent, weighting):
    ThresholdedKNNClassifier(k, threshold, exponent, weighting).fit(X, y).predict(queries)


@pytest.mark.parametrize("run", [with_sweep, with_classifier])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[0, np.nan], [1, 2], [2, 0]]}, "X.*NaN"),
        ({"queries": [[np.inf, 1]]}, "X.*infinity"),
        ({"X": NAMED.assign(b=["p", "q", "r"])}, "X.*could not convert string"),
        ({"X": np.empty((0, 2)), "y": []}, "X.*0 sample"),
        ({"X": np.array(GOOD["X"]) * 1e200}, "X.*limit"),
        ({"X": np.array(GOOD["X"]) + 2**60}, "X.*limit"),
        ({"X": np.broadcast_to(0.0, (10**9, 2))}, "Too many rows"),
        ({"queries": [[1, 2, 3]]}, "3 features"),
        ({"X": NAMED, "queries": NAMED[["b", "a"]][:1]}, "order"),
        ({"y": [0, 1]}, "inconsistent numbers of samples"),
        ({"y": ["a", np.nan, "b"]}, "y.*missing"),
        ({"y": [0.5, 1.2, 3.3]}, "y.*continuous"),
        ({"k": 4}, "(ks|n_neighbors) = 4"),
        ({"k": 1.5}, "(ks|n_neighbors) must be a whole number"),
        ({"exponent": 0}, "exponent"),
        ({"exponent": np.nan}, "exponent"),
        ({"threshold": -0.1}, "threshold"),
        ({"weighting": "nearest"}, "weighting"),
    ],
)
def test_bad_input_is_named(run, change, message):
    with pytest.raises(ValueError, match=message):
        run(**GOOD | change)


def test_an_oversized_grid_is_refused_with_its_size():
    with pytest.raises(ValueError, match="15,000,000,000,000, and the limit is 100,000,000"):
        sweep(GOOD["X"], GOOD["y"], [[1, 1]], [0], thresholds=range(10**6), exponents=range(10**6))
