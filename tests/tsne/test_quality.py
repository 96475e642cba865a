from functools import partial

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

from neighborlab import global_spearman, neighborhood_overlap
from neighborlab.search import BatchSearch


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from([1e-30, 1, 1e30]), st.sampled_from([0, 1e9]))
def test_overlap_matches_a_naive_count(seed, scale, offset):
    x = np.random.default_rng(seed).normal(size=(25, 20))
    expected = [naive.overlap(x, x[:, :2], k) for k in range(1, 25)]
    np.testing.assert_allclose(neighborhood_overlap((x + offset) * scale, x[:, :2], 24), expected)


def test_duplicates_are_neighbors_of_each_other_and_never_of_themselves():
    x = np.repeat(np.random.default_rng(0).normal(size=(10, 3)), 6, axis=0)
    assert (neighborhood_overlap(x, x, 20) == 1).all()
    assert neighborhood_overlap([[0], [0], [9], [9]], [[0], [9], [0], [9]], 1) == 0


def test_spearman_by_hand():
    # The pairs rank 1, 3, 2 in the input, and 2, 3, 1 in the embedding.
    assert global_spearman([[0], [1], [3]], [[0], [2], [3]]) == pytest.approx(0.5)


@pytest.mark.parametrize("measure", [neighborhood_overlap, global_spearman])
@pytest.mark.parametrize(
    ("embedding", "message"),
    [
        ([[0], [1]], "3 rows"),
        ([[0], [1], [np.nan]], "NaN"),
        ([[1], [1], [1]], "embedding are identical"),
    ],
)
def test_bad_input_is_named(measure, embedding, message):
    with pytest.raises(ValueError, match=message):
        measure([[0], [1], [3]], embedding)


def test_a_column_of_sentinels_changes_no_neighbor():
    x = np.random.default_rng(0).normal(size=(600, 20))
    side = np.arange(600) % 2
    assert (neighborhood_overlap(np.c_[x, 999_999_999 * side], np.c_[x, 99 * side], 30) == 1).all()


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_spearman_matches_scipy_where_distances_tie(seed):
    x = np.random.default_rng(seed).integers(4, size=(30, 5))
    expected = spearmanr(pdist(x), pdist(x[:, :2])).statistic
    assert global_spearman(x, x[:, :2]) == pytest.approx(expected, abs=1e-12)


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from(["euclidean", "cityblock", "chebyshev", "cosine"]))
def test_each_points_overlap_matches_plain_sets(seed, metric):
    x, new = np.split(np.random.default_rng(seed).normal(size=(40, 6)), [30])

    def naive_overlap(points, first):
        true = cdist(points, x, metric).argsort(axis=1)[:, first:]
        shown = cdist(points[:, :2], x[:, :2]).argsort(axis=1)[:, first:]
        pairs = zip(true, shown, strict=True)
        return [[len(set(a[:k]) & set(b[:k])) / k for k in range(1, 13)] for a, b in pairs]

    for others, expected in (
        ({}, naive_overlap(x, 1)),
        ({"new": new, "placed": new[:, :2]}, naive_overlap(new, 0)),
    ):
        measure = partial(neighborhood_overlap, x, x[:, :2], 12, metric=metric, **others)
        np.testing.assert_allclose(measure(per_point=True), expected)
        np.testing.assert_allclose(measure(), np.mean(expected, axis=0))


def test_placed_points_keep_their_rows_across_chunks(monkeypatch):
    x, new = np.split(np.random.default_rng(0).normal(size=(90, 6)), [50])
    options = {"per_point": True, "new": new, "placed": new[:, :2]}
    whole = neighborhood_overlap(x, x[:, :2], 9, **options)
    monkeypatch.setattr(BatchSearch, "_chunk_size", lambda self: 7)
    assert np.array_equal(neighborhood_overlap(x, x[:, :2], 9, **options), whole)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "hamming"}, "metric must be one of"),
        ({"new": [[2]]}, "both `new` and `placed`"),
        ({"new": [[2]], "placed": [[2], [3]]}, "new has 1 rows"),
        ({"new": [[2, 2]], "placed": [[2]]}, "new has 2 features"),
        ({"new": [[2]], "placed": [[np.nan]]}, "placed contains NaN"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        neighborhood_overlap([[0], [1], [3]], [[0], [1], [3]], 1, **options)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "cosine"])
def test_spearman_under_another_metric(metric):
    x = np.random.default_rng(0).normal(size=(30, 5))
    expected = spearmanr(pdist(x, metric), pdist(x[:, :2])).statistic
    assert global_spearman(x, x[:, :2], metric=metric) == pytest.approx(expected)
