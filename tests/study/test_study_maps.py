"""The measures of a map, against answers from geometry and from plain loops."""

import numpy as np
import pytest
import xarray as xr
from scipy.spatial.distance import cdist, pdist

from study.tsne.maps import (
    LabeledPoints,
    cluster_measures,
    density_between,
    fit_pca,
    measure_placed,
    near_and_broad,
)


def on_a_line(*places):
    return np.column_stack([places, np.zeros(len(places))])


def test_near_and_broad_include_both_ends_of_their_spans():
    k = np.arange(1, 201)
    found = near_and_broad(xr.DataArray(k, {"k": k}))
    assert (found.near, found.broad) == (5.5, 50.5)


def test_the_components_are_the_fifty_widest_directions():
    widths = np.arange(60.0, 0, -1)
    X = np.vstack([np.diag(widths), -np.diag(widths)])
    np.testing.assert_allclose(abs(fit_pca(X + 7).transform(X + 7)), abs(X[:, :50]), atol=1e-8)


def test_the_index_lists_other_points_nearest_first_and_no_more_than_it_has():
    points = LabeledPoints(on_a_line(0, 1, 3, 7), np.zeros(4), n_neighbors=2)
    assert points.index(2).indices.tolist() == [[1, 2], [0, 2], [1, 0], [2, 1]]
    assert points.index(1).distances.ravel().tolist() == [1, 1, 2, 4]
    with pytest.raises(ValueError, match="k = 3 is more than"):
        points.index(3)


def test_measure_agrees_with_plain_loops():
    x = np.random.default_rng(0).normal(size=(60, 5))
    embedding, labels = x[:, :2], (x[:, 0] > 0.3).astype(int)
    true, shown = (cdist(points, points).argsort(axis=1)[:, 1:] for points in (x, embedding))
    found = LabeledPoints(x, labels).measure(embedding, 60)
    for k in range(1, 60):
        shared = [len(set(a[:k]) & set(b[:k])) for a, b in zip(true, shown, strict=True)]
        assert found.overlap.sel(k=k).item() == pytest.approx(np.mean(shared) / k)
    ranks = [pdist(points).argsort().argsort() for points in (x, embedding)]
    assert found.spearman.item() == pytest.approx(np.corrcoef(ranks)[0, 1])
    assert found.purity.item() == pytest.approx(np.mean(labels[shown[:, :10]] == labels[:, None]))


@pytest.mark.parametrize("scale", [1, 1000])
def test_cluster_measures_of_eight_points(scale):
    # Class 3 has center 1 and radius 1, class 8 has 14 and 2, and the whole map has 12 and 5.5.
    embedding = scale * on_a_line(0, 1, 5, 10, 14, 14, 16, 40)
    labels = np.array([3, 3, 3, 8, 8, 8, 8, 8])
    nearest = np.array([[1, 2], [0, 2], [1, 3], [2, 1], [5, 6], [4, 6], [4, 5], [6, 5]])
    found = cluster_measures(embedding, labels, nearest)
    assert found.label.values.tolist() == [3, 8]
    np.testing.assert_allclose(found.radius, [1 / 5.5, 2 / 5.5])
    np.testing.assert_allclose(found.separation, [[0, 13 / 3], [13 / 3, 0]])
    np.testing.assert_allclose(found.mixing, [[5 / 6, 1 / 6], [2 / 10, 8 / 10]])
    assert found.purity == 13 / 16


@pytest.mark.parametrize("apart", [0, 3.5, 4, 5, 12])
def test_two_bells_join_at_their_density_halfway(apart):
    labels = np.arange(200_000) % 2
    centers = on_a_line(-apart / 2, apart / 2)
    points = np.random.default_rng(0).normal(size=(len(labels), 2)) + centers[labels]
    variance = 1 + (0.03 * np.median(np.hypot(*points.T))) ** 2

    def density(at):
        return np.exp(-cdist(at, centers, "sqeuclidean") / (2 * variance)).sum(axis=1)

    expected = min(1, density([[0, 0]])[0] / np.median(density(points)))
    found = density_between(50 * points + 1000, labels == 0, labels == 1)
    assert found == pytest.approx(expected, abs=0.04)


def test_a_third_class_does_not_join_two_others():
    strip = np.mgrid[:300, :60].reshape(2, -1).T.astype(float)
    left, middle, right = (strip[:, 0] // 100 == third for third in range(3))
    assert density_between(strip, left, right) == 0 and density_between(strip, left, middle) > 0.7


def test_placed_points_are_measured_by_the_mapped_points_around_them():
    # The first lands before point 0, where it belongs. The second lands past point 19, but
    # belongs before point 0 too: of its k nearest, 2k - 20 are right.
    true_neighbors = np.tile(np.arange(12), (2, 1))
    labels = (np.arange(20) >= 7).astype(int)
    found = measure_placed(
        true_neighbors, on_a_line(*range(20)), on_a_line(-1, 20), labels, np.array([0, 1])
    )
    np.testing.assert_allclose(found.overlap, [0.5] * 10 + [(1 + 2 / 11) / 2, (1 + 4 / 12) / 2])
    assert found.purity.item() == pytest.approx((0.7 + 1) / 2)
