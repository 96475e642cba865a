import pickle

import joblib
import naive
import numpy as np
import openTSNE
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import Annoy, PrecomputedNeighbors
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors

from neighborlab import GammaSmoothedPerplexityNN as Smoothed
from neighborlab import (
    ThresholdedNeighbors,
    bandwidths,
    effective_perplexity,
    gamma_rows,
    place_points,
)
from neighborlab.tsne import metrics

POINTS, NEW, MANY = np.split(np.random.default_rng(0).normal(size=(2220, 5)), [200, 220])
QUICK = {"early_exaggeration_iter": 10, "n_iter": 10, "random_state": 0}


@pytest.fixture
def nothing_is_quick(monkeypatch):
    """Send the default method to the approximate search."""
    monkeypatch.setattr(metrics, "MOST_EXACT_WORK", 0)


def powered(P, gamma):
    rows = P.toarray() ** gamma
    return rows / rows.sum(axis=1, keepdims=True)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.floats(1.5, 9), st.floats(0, 5), st.sampled_from([1e-30, 1, 1e30]))
def test_rows_match_a_naive_search(seed, perplexity, gamma, scale):
    distances = np.random.default_rng(seed).random(30)
    expected = naive.gaussian_row(distances, perplexity)
    found = gamma_rows([distances * scale], perplexity, gamma)[0]
    if expected.min() > 0:  # The naive power loses what has underflowed.
        np.testing.assert_allclose(found, expected**gamma / np.sum(expected**gamma), atol=1e-7)
    np.testing.assert_allclose(gamma_rows([distances * scale], perplexity)[0], expected, atol=1e-7)


@pytest.mark.parametrize(
    "options", [{}, {"metric": "cosine"}, {"symmetrize": False, "k_neighbors": 40}]
)
def test_gamma_one_is_opentsne(options):
    ours, theirs = (kind(POINTS, 15, **options) for kind in (Smoothed, PerplexityBasedNN))
    for perplexity in (15, 8):
        ours.set_perplexity(perplexity), theirs.set_perplexity(perplexity)
        np.testing.assert_allclose(ours.P.toarray(), theirs.P.toarray(), atol=1e-7)
        np.testing.assert_allclose(
            ours.to_new(NEW).toarray(), theirs.to_new(NEW).toarray(), atol=1e-5
        )


@pytest.mark.parametrize("gamma", [0.3, 2])
def test_gamma_comes_before_symmetrizing_and_outlives_every_call(gamma):
    ours = pickle.loads(pickle.dumps(Smoothed(POINTS, 15, gamma=gamma)))
    theirs = PerplexityBasedNN(POINTS, 15, symmetrize=False)
    for perplexity in (15, 8):
        ours.set_perplexity(perplexity), theirs.set_perplexity(perplexity)
        rows = powered(theirs.P, gamma)
        np.testing.assert_allclose(ours.P.toarray(), (rows + rows.T) / 400, atol=1e-7)
    placed = openTSNE.TSNE(**QUICK).fit(POINTS, affinities=ours).transform(NEW, n_iter=5)
    np.testing.assert_allclose(placed.P.toarray(), powered(theirs.to_new(NEW, 5), gamma), atol=1e-5)


@pytest.mark.parametrize("gamma", [0.5, 3])
def test_gamma_divides_the_bandwidth_by_its_root_and_keeps_the_order(gamma):
    standard, smoothed = Smoothed(POINTS, 15), Smoothed(POINTS, 15, gamma=gamma)
    sigma = bandwidths(standard.distances_, 15)[:, None] / np.sqrt(gamma)
    np.testing.assert_allclose(
        smoothed.rows_, softmax(-0.5 * (standard.distances_ / sigma) ** 2, 1)
    )
    assert np.array_equal(smoothed.neighbors_, standard.neighbors_)
    assert (np.diff(smoothed.rows_) < 0).all()


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1e6, 0), (1e-30, 0), (1, 1e9)])
def test_every_row_reaches_its_perplexity_among_the_right_neighbors(scale, offset):
    noise = np.random.default_rng(0).normal(size=(500, 784))
    affinities = Smoothed(noise * scale + offset, 30)
    np.testing.assert_allclose(effective_perplexity(affinities.rows_), 30, rtol=1e-3)
    np.testing.assert_allclose(
        affinities.distances_, np.sort(cdist(noise, noise))[:, 1:91] * scale, 1e-6
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("scale", [2.0**-100, 2.0**100])
def test_the_approximate_search_is_not_lost_at_extreme_scales(metric, scale):
    plain, scaled = (
        Smoothed(MANY[:1000] * c, 3, "annoy", metric, random_state=0) for c in (1, scale)
    )
    assert np.mean(plain.neighbors_ == scaled.neighbors_) > 0.99


def test_extreme_gammas():
    np.testing.assert_allclose(Smoothed(POINTS**5, 5, gamma=0).rows_, 1 / 15)
    sharp = Smoothed(POINTS, 30, gamma=300).rows_
    assert np.isfinite(sharp).all() and np.median(sharp[:, 0]) > 0.99
    assert gamma_rows([[1, 1, 2]], 1.5, 1e308).tolist() == [[0.5, 0.5, 0]]


@pytest.mark.parametrize("method", ["exact", "annoy", "auto"])
def test_many_copies_of_one_row(method, nothing_is_quick):
    x = np.vstack([MANY[:900], np.ones((200, 5))])
    affinities = Smoothed(x, 30, method, gamma=0.5, random_state=0)
    np.testing.assert_allclose(affinities.rows_.sum(axis=1), 1)
    assert not affinities.P.diagonal().any()
    assert np.isfinite(openTSNE.TSNE(**QUICK).fit(x, affinities=affinities)).all()


def test_a_small_table_lowers_the_perplexity(caplog):
    assert Smoothed(POINTS[:10], 30).effective_perplexity_ == 3
    assert "too high" in caplog.text


def test_frames_and_sparse_matrices_work_as_arrays_do():
    expected = Smoothed(MANY, 5, gamma=0.5, random_state=0)
    for convert in (pd.DataFrame, sp.csr_matrix):
        found = Smoothed(convert(MANY), 5, gamma=0.5, random_state=0)
        assert (found.P != expected.P).nnz == 0
        assert (found.to_new(convert(NEW)) != expected.to_new(NEW)).nnz == 0


def test_precomputed_distances():
    found = Smoothed(cdist(POINTS, POINTS), 10, metric="precomputed", gamma=0.5)
    expected = Smoothed(POINTS, 10, gamma=0.5)
    assert abs(found.P - expected.P).max() < 1e-10
    assert abs(found.to_new(cdist(NEW, POINTS)) - expected.to_new(NEW)).max() < 1e-8


def test_the_thresholded_index_maps_and_places():
    found = Smoothed(
        knn_index=ThresholdedNeighbors(POINTS, 30, exponent=1), perplexity=10, gamma=0.5
    )
    expected = Smoothed(POINTS, 10, metric="manhattan", gamma=0.5)
    assert abs(found.P - expected.P).max() < 1e-10
    placed = openTSNE.TSNE(**QUICK).fit(POINTS, affinities=found).transform(NEW, n_iter=5)
    assert abs(placed.P - expected.to_new(NEW, 5)).max() < 1e-8


WITH_NAN = np.vstack([MANY, [[0, 0, np.nan, 0, 0]]])
NAMED = pd.DataFrame(POINTS, columns=list("abcde"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Smoothed(POINTS, gamma=-1), "gamma"),
        (lambda: Smoothed(POINTS, gamma=np.nan), "gamma"),
        (lambda: Smoothed(POINTS, gamma=np.inf), "gamma"),
        (lambda: Smoothed(POINTS, perplexity=0), "perplexity"),
        (lambda: Smoothed(POINTS, k_neighbors=200), "k_neighbors"),
        (lambda: Smoothed(np.ones((2000, 3))), "identical"),
        (lambda: ThresholdedNeighbors(np.ones((200, 3))), "identical"),
        (lambda: Smoothed(POINTS[:1]), "single row"),
        (lambda: Smoothed(WITH_NAN), "NaN"),
        (lambda: Smoothed(MANY, 2).to_new(WITH_NAN), "NaN"),
        (lambda: Smoothed(POINTS, method="annoy").to_new(NEW * 1e50), "too large"),
        (lambda: Smoothed(POINTS).to_new(NEW[:, :4]), "4 features"),
        (lambda: Smoothed(NAMED).to_new(NAMED[list("edcba")]), "another order"),
        (
            lambda: Smoothed(knn_index=PrecomputedNeighbors(np.c_[[1, 5]], np.ones((2, 1)))),
            "outside",
        ),
        (lambda: Smoothed(), "either"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("n_jobs", [-2, None])
def test_n_jobs_has_joblibs_meaning(n_jobs):
    assert Smoothed(MANY[:1000], 3, n_jobs=n_jobs).n_jobs == joblib.effective_n_jobs(n_jobs)


def test_exact_affinities_survive_a_column_of_sentinels():
    x = np.c_[999_999_999 * (np.arange(500) % 2), np.random.default_rng(0).normal(size=(500, 20))]
    expected = cdist(x, x).argsort(axis=1)[:, 1:31]
    assert np.array_equal(Smoothed(x, 10, method="exact").neighbors_, expected)


def test_a_sparse_graph_of_distances_has_no_false_zeros():
    search = NearestNeighbors(n_neighbors=40).fit(POINTS)
    graph, new = (search.kneighbors_graph(rows, mode="distance") for rows in (None, NEW))
    found = Smoothed(graph, 10, metric="precomputed")
    assert abs(found.P - Smoothed(POINTS, 10).P).max() < 1e-7
    assert abs(found.to_new(new) - Smoothed(POINTS, 10).to_new(NEW)).max() < 1e-8
    assert found.to_new(new, 20).getnnz(axis=1).tolist() == [40] * 20


def test_rows_of_a_graph_may_differ_in_length_and_list_themselves():
    distances = cdist(POINTS, POINTS)
    lengths = 12 + np.arange(200) % 9
    is_listed = distances.argsort().argsort() <= lengths[:, None]
    graph = sp.csr_array((distances[is_listed], is_listed.nonzero()))
    found = Smoothed(graph, 8, metric="precomputed", symmetrize=False).P.toarray() * 200
    for row, length in enumerate(lengths):
        nearest = distances[row].argsort()[1 : length + 1]
        expected = naive.gaussian_row(distances[row, nearest], 8)
        np.testing.assert_allclose(found[row, nearest], expected, atol=1e-7)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "cosine"])
def test_the_default_search_is_exact_beyond_a_thousand_rows(metric):
    expected = cdist(MANY, MANY, metric).argsort(axis=1)[:, 1:10]
    assert np.array_equal(Smoothed(MANY, 3, metric=metric, n_jobs=2).neighbors_, expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_approximate_default_repeats_and_finds_most_neighbors(metric, nothing_is_quick):
    x = np.random.default_rng(0).normal(size=(4500, 12)) * 2.0**60
    first, second = (Smoothed(x, 10, metric=metric, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert (first.P != second.P).nnz == 0
    exact = Smoothed(x, 10, "exact", metric)
    assert 0.94 < np.mean(first.distances_ <= exact.distances_[:, -1:] * (1 + 1e-5)) < 1
    restored = pickle.loads(pickle.dumps(first))
    assert (restored.to_new(x[:9]) != first.to_new(x[:9])).nnz == 0
    assert first.to_new(x[:2], k_neighbors=4000).getnnz(axis=1).tolist() == [4000] * 2


def test_the_default_repeats_under_a_metric_that_only_opentsne_has():
    bits = np.random.default_rng(0).integers(2, size=(1000, 40))
    first, second = (Smoothed(bits, 3, metric="hamming", n_jobs=n_jobs) for n_jobs in (1, 2))
    assert np.array_equal(first.neighbors_, second.neighbors_)


@pytest.mark.parametrize("method", ["exact", "annoy"])
def test_a_reused_index_places_new_points_alike(method):
    first = Smoothed(POINTS + 5000, 10, method, random_state=0)
    expected = first.to_new(NEW + 5000)
    second = Smoothed(knn_index=first.knn_index, perplexity=10)
    assert abs(second.to_new(NEW + 5000) - expected).max() < 1e-12
    assert abs(expected - Smoothed(POINTS, 10).to_new(NEW)).max() < 1e-3


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("method", ["exact", "annoy", "hnsw", "own index"])
def test_a_distance_means_the_same_under_every_search(metric, method):
    if method == "hnsw":
        pytest.importorskip("hnswlib")  # It has no wheels, so it is not among the pins.
    method = Annoy(POINTS, 30, metric) if method == "own index" else method
    found = Smoothed(POINTS, 10, method, metric, random_state=0)
    expected = np.take_along_axis(cdist(POINTS, POINTS, metric), found.neighbors_, axis=1)
    np.testing.assert_allclose(found.distances_, expected, atol=1e-5)
    _, rows, distances = found.to_new(NEW, return_distances=True)
    expected = np.take_along_axis(cdist(NEW, POINTS, metric), rows.astype(int), axis=1)
    np.testing.assert_allclose(distances, expected, atol=1e-5)


@pytest.mark.parametrize("method", ["exact", "annoy"])
def test_a_row_of_zeros_is_at_a_right_angle_to_all_others(method):
    found = Smoothed(np.vstack([POINTS, np.zeros(5)]), 10, method, "cosine")
    np.testing.assert_allclose(found.distances_[-1], 1, rtol=1e-5)


def test_affinities_do_not_change_with_the_callers_data():
    x = POINTS.copy()
    made = [Smoothed(x, 10, method) for method in ("exact", "annoy")]
    before = [affinities.to_new(NEW) for affinities in made]
    x[:] = np.nan
    assert all((a.to_new(NEW) != b).nnz == 0 for a, b in zip(made, before, strict=True))


def test_placing_points_leaves_the_map_where_it_was():
    tsne = openTSNE.TSNE(negative_gradient_method="bh", **QUICK)
    embedding = tsne.fit(POINTS, affinities=Smoothed(POINTS, 10, gamma=0.5))
    embedding += 40
    before = np.array(embedding)
    placed = place_points(embedding, NEW, n_iter=5)
    assert np.array_equal(embedding, before)
    moved = np.array(embedding.transform(NEW, n_iter=5))
    np.testing.assert_allclose(placed - before[0], moved - np.array(embedding)[0], atol=1e-6)
