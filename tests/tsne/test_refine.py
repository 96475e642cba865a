"""The far pull and the polish against their losses, and the refined map as a whole."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.spatial.distance import cdist

from neighborlab import GammaTSNE, NeighborSearch, global_spearman, neighborhood_overlap
from neighborlab.tsne.far_pull import Partners
from neighborlab.tsne.polish import SIZES, SoftOverlap


def finite_differences(loss, embedding, points, step=1e-5):
    slopes = np.zeros((len(points), 2))
    for (place, axis), _ in np.ndenumerate(slopes):
        move = np.zeros_like(embedding)
        move[points[place], axis] = step
        slopes[place, axis] = (loss(embedding + move) - loss(embedding - move)) / (2 * step)
    return slopes


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from([3, 12, 50]), st.sampled_from([1, 2, np.inf]))
def test_the_pull_is_the_slope_of_the_stress(seed, n, exponent):
    rng = np.random.default_rng(seed)
    x, embedding = rng.normal(size=(n, 5)), 20 * rng.normal(size=(n, 2))
    partners = Partners(x, exponent)
    first = np.tile(partners.ring, len(partners.shifts))
    second = np.concatenate([np.roll(partners.ring, -shift) for shift in partners.shifts])
    true = np.linalg.norm(x[first] - x[second], exponent, axis=1)
    mean = np.linalg.norm(embedding[first] - embedding[second], axis=1).mean()

    def stress(points):
        """The map's mean distance is held fixed, as within one step."""
        errors = np.linalg.norm(points[first] - points[second], axis=1) / mean - true / true.mean()
        return n * mean / 4 * np.square(errors).mean()

    expected = finite_differences(stress, embedding, range(n))
    np.testing.assert_allclose(partners.stress_gradient(embedding), expected, atol=1e-5)


@settings(max_examples=4)
@given(st.integers(0, 2**32), st.sampled_from([12, 80]))
def test_the_polish_climbs_the_slope_of_the_soft_overlap(seed, n):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 3))
    embedding, true_neighbors = x[:, :2].copy(), NeighborSearch(x).kneighbors(k=min(64, n - 1))[1]

    def soft_overlap(points):
        total = 0
        for i, distances in enumerate(cdist(points, points) + np.diag([1e6] * n)):

            def inside(log_radius, distances=distances):
                return 1 / (1 + (distances / np.exp(log_radius)) ** 16)

            for k in (k for k in SIZES if k < n - 1):
                log_radius = brentq(lambda r, k=k: inside(r).sum() - k, -12, 6, xtol=1e-13)
                total += SIZES[k] / k * inside(log_radius)[true_neighbors[i, :k]].sum()
        return total

    overlap = SoftOverlap(embedding, true_neighbors, n_threads=2)
    for _ in range(30):  # The radii settle.
        found = overlap.gradient(embedding)
    expected = finite_differences(soft_overlap, embedding, range(3))
    np.testing.assert_allclose(found[:3], expected, rtol=0.002, atol=0.002 * np.abs(expected).max())


def test_a_refined_map_keeps_more_at_every_scale_and_takes_new_points(digits):
    x, _, new, _ = digits
    tsne = GammaTSNE(refine=True, n_jobs=2)
    plain, refined = GammaTSNE().fit_transform(x), tsne.fit_transform(x)
    gain = neighborhood_overlap(x, refined, 64) - neighborhood_overlap(x, plain, 64)
    assert gain[:10].mean() > 0.02 and gain[10:].mean() > 0.015
    assert global_spearman(x, refined) > global_spearman(x, plain) + 0.03
    placed = pickle.loads(pickle.dumps(tsne)).transform(new)
    assert neighborhood_overlap(x, refined, 10, new=new, placed=placed)[-1] > 0.4
    assert np.array_equal(refined, tsne.embedding_)
    assert np.array_equal(refined, GammaTSNE(refine=True, n_jobs=1).fit_transform(x))


@pytest.mark.parametrize("metric", ["cosine", "manhattan", "chebyshev"])
def test_it_refines_by_the_maps_metric_at_a_low_perplexity(metric):
    x = np.random.default_rng(0).lognormal(size=(200, 6))
    plain, refined = (GammaTSNE(5, metric=metric, refine=r).fit_transform(x) for r in (False, True))
    kept = [neighborhood_overlap(x, m, 64, metric=metric)[-1] for m in (plain, refined)]
    assert kept[1] > kept[0] + 0.01


@pytest.mark.parametrize("n", [2, 3, 4, 66, 98])
@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_few_points_and_any_units(n, unit):
    x = unit * np.random.default_rng(0).normal(size=(n, 3))
    assert np.isfinite(GammaTSNE(1, refine=True, n_iter=50).fit_transform(x)).all()


def test_copies_stay_together():
    x = np.random.default_rng(0).normal(size=(4, 5)).repeat(120, axis=0)
    embedding = GammaTSNE(refine=True).fit_transform(x)
    nearest = NeighborSearch(embedding).kneighbors(k=10)[1]
    assert np.mean(nearest // 120 == np.arange(480)[:, None] // 120) > 0.99


@pytest.mark.parametrize("options", [{"n_components": 3}, {"metric": "precomputed"}])
def test_what_cannot_be_refined_is_named(options):
    x = np.random.default_rng(0).normal(size=(20, 3))
    with pytest.raises(ValueError, match=f"refine=True.*{next(iter(options))}"):
        GammaTSNE(5, refine=True, **options).fit(cdist(x, x))
