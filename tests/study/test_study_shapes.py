"""The synthetic shapes are what they claim to be, and their measures match geometry."""

import numpy as np
import pytest

from study.tsne.shapes import apparent_clusters, make_shape, stands_apart


def row_of(n, start=0, height=0):
    return np.column_stack([start + np.arange(n), np.full(n, height)]).astype(float)


def assert_standard_normal(noise):
    np.testing.assert_allclose(noise.mean(axis=0), 0, atol=0.05)
    np.testing.assert_allclose(np.cov(noise.T), np.eye(noise.shape[1]), atol=0.05)


def test_noise_has_no_structure():
    x, truth = make_shape("noise", 20_000, 0)
    assert x.shape == (20_000, 10) and not truth.any()
    assert_standard_normal(x)


def test_the_curve_is_a_half_circle_in_noise():
    x, along = make_shape("curve", 20_000, 0)
    arc = 100 * np.exp(1j * np.pi * along)
    x[:, :2] -= np.column_stack([arc.real, arc.imag])
    assert_standard_normal(x)
    assert np.quantile(along, [0, 0.5, 1]) == pytest.approx([0, 0.5, 1], abs=0.02)


def test_the_sheet_is_an_evenly_filled_square_in_noise():
    x, along = make_shape("sheet", 20_000, 0)
    quarters, _, _ = np.histogram2d(x[:, 0], x[:, 1], [[-10, 50, 110]] * 2)
    np.testing.assert_allclose(quarters, 5000, rtol=0.05)
    assert_standard_normal(np.column_stack([x[:, 0] - 100 * along, x[:, 2:]]))


@pytest.mark.parametrize(
    ("shape", "sizes", "centers"),
    [
        ("clusters", [300] * 5, 6 * np.eye(10)),
        ("uneven clusters", [15, 900, 450, 135], np.outer([-15, 0, 12, 50], np.eye(10)[0])),
    ],
)
def test_each_cluster_has_its_size_and_its_place(shape, sizes, centers):
    x, group = make_shape(shape, 1500, 0)
    assert np.bincount(group.astype(int)).tolist() == sizes
    np.testing.assert_allclose(x - make_shape("noise", 1500, 0)[0], centers[group.astype(int)])


def test_an_unknown_shape_is_refused():
    with pytest.raises(ValueError, match="Unknown shape 'ring'"):
        make_shape("ring", 100, 0)


@pytest.mark.parametrize("scale", [1, 0.001])
@pytest.mark.parametrize(
    ("gap", "members", "islands"), [(9.9, 50, 1), (10.1, 50, 2), (99, 10, 2), (99, 9, 1)]
)
def test_an_island_needs_ten_points_and_two_radii_of_water(gap, members, islands, scale):
    # Along a row with steps of 1, the tenth neighbor is 5 away.
    points = np.vstack([row_of(100), row_of(members, start=99 + gap)])
    assert apparent_clusters(scale * points).islands == islands


def test_the_silhouette_of_three_far_rings():
    ring = np.exp(2j * np.pi * np.arange(12) / 12)
    points = np.concatenate([ring + 1000 * corner for corner in ring[::4]])
    # From one corner of a regular n-gon of radius 1, the chords sum to 2 cot(pi / 2n).
    within, between = 2 / np.tan(np.pi / 24) / 11, 1000 * np.sqrt(3)
    found = apparent_clusters(np.column_stack([points.real, points.imag]))
    assert 1 - found.silhouette.item() == pytest.approx(within / between, rel=1e-3)
    assert found.islands == 3


@pytest.mark.parametrize(
    ("members", "strangers", "apart"), [(6, 0, True), (5, 0, False), (6, 5, True), (6, 6, False)]
)
def test_a_group_of_ten_stands_apart_if_it_fills_most_of_an_island(members, strangers, apart):
    points = np.vstack([row_of(100), row_of(members + strangers, start=200)])
    is_member = np.isin(np.arange(len(points)), [*range(10 - members), *range(100, 100 + members)])
    assert stands_apart(points, is_member) == apart
