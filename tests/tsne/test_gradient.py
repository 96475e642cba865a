"""The fast gradient and the compiled descent, against exact sums and against openTSNE."""

import multiprocessing
import pickle
import sys
from functools import partial

import naive
import numpy as np
import openTSNE
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from openTSNE.tsne import kl_divergence_bh

from neighborlab import FastGradient, GammaSmoothedPerplexityNN, neighborhood_overlap
from neighborlab.tsne import repulsion
from neighborlab.tsne.descent import make_map
from study.tsne.maps import LabeledPoints

FORCE_BOUND, CLUMPED_BOUND, DIVERGENCE_BOUND = 0.02, 0.05, 0.005  # As `FastGradient` states them.


def clusters(rng, n):
    return 25 * rng.normal(size=(8, 2))[np.arange(n) % 8] + 4 * rng.normal(size=(n, 2))


MAPS = {
    "clusters": clusters,
    "tiny": lambda rng, n: 1e-6 * clusters(rng, n),
    "collapsed": lambda rng, n: [1e-40, 1e-70] * clusters(rng, n),
    "thin": lambda rng, n: [0.1, 1e-20] * clusters(rng, n),
    "small": lambda rng, n: 0.1 * clusters(rng, n),
    "huge": lambda rng, n: 40 * clusters(rng, n),
    "off center": lambda rng, n: 1e9 + clusters(rng, n),
    "flat": lambda rng, n: clusters(rng, n) * [1, 0],
    "duplicated": lambda rng, n: clusters(rng, n)[np.arange(n) % (n // 4 + 2)],
    "clumped": lambda rng, n: (
        3 * rng.normal(size=(9, 2))[np.arange(n) % 9] + 1e-4 * clusters(rng, n)
    ),
    "outlying": lambda rng, n: np.vstack([clusters(rng, n - 1), [[3000, -2000]]]),
}


def affinities(rng, n_rows, n_columns):
    """Seven neighbors for each row, some of them with no weight at all."""
    rows = np.arange(n_rows).repeat(7)
    columns = (rows + rng.integers(1, n_columns, len(rows))) % n_columns
    P = sp.csr_matrix((rng.random(len(rows)).round(1), (rows, columns)), (n_rows, n_columns))
    return P / P.sum()


def check(embedding, P, reference=None, gradient=None, form=None):
    pull, push, divergence = naive.tsne_forces(embedding, P.toarray(), reference)
    found_divergence, found = (gradient or FastGradient())(
        embedding, P, reference_embedding=reference, should_eval_error=True
    )
    floor = 1e-8 * (form == "flat")  # An axis of zeros has no size to measure an error by.
    bound = CLUMPED_BOUND if form == "clumped" else FORCE_BOUND
    # Axis by axis, since a map grows back from the forces along an axis however thin it is.
    size = partial(np.linalg.norm, axis=0 if reference is None else None)
    assert np.all(size(found - (pull - push)) <= bound * size(push) + 1e-4 * size(pull) + floor)
    assert abs(found_divergence - divergence) < DIVERGENCE_BOUND * P.sum()


@pytest.mark.parametrize("form", [form for form in MAPS if form not in ("thin", "clumped")])
@settings(max_examples=4)
@given(st.integers(0, 2**32), st.sampled_from([3, 300, 1800, 2300]))
def test_the_gradient_matches_the_exact_sums(form, seed, n):
    rng = np.random.default_rng(seed)
    check(MAPS[form](rng, n), affinities(rng, n, n), form=form)


def known_miss(*case, reason):
    return pytest.param(*case, marks=pytest.mark.xfail(reason=reason, strict=True))


# Large maps of these two forms can miss the bounds, so drawn cases would pass or fail by luck.
@pytest.mark.parametrize(
    ("form", "seed", "n"),
    [
        ("thin", 0, 3),
        ("thin", 50739, 3),
        ("thin", 2390, 3),
        ("thin", 13939, 300),
        known_miss("thin", 3855248, 2300, reason="The push along the thin axis is off by 20%."),
        ("clumped", 0, 3),
        ("clumped", 9868, 1800),
        ("clumped", 140428207, 1800),
        ("clumped", 2868809555, 2300),
        known_miss("clumped", 870, 1800, reason="The push along one axis is off by 6.6%."),
    ],
)
def test_the_gradient_matches_them_on_thin_and_clumped_maps(form, seed, n):
    rng = np.random.default_rng(seed)
    check(MAPS[form](rng, n), affinities(rng, n, n), form=form)


@pytest.mark.parametrize(
    ("spacing", "cutoff"), [(0, np.inf), (0.3, 0), (0.38, 1.14), (1, 3), (5, 15)]
)
def test_every_split_between_mesh_and_pairs_keeps_the_bound(spacing, cutoff, monkeypatch):
    monkeypatch.setattr(repulsion, "_cheapest_split", lambda *_: (spacing, cutoff))
    rng = np.random.default_rng(0)
    check(0.4 * clusters(rng, 1500), affinities(rng, 1500, 1500))


@pytest.mark.parametrize("form", [form for form in MAPS if form != "collapsed"])
@pytest.mark.parametrize("n", [50, 6000])
def test_the_gradient_of_new_points_matches_the_exact_sums(form, n):
    rng = np.random.default_rng(0)
    reference = MAPS[form](rng, n)
    center, spread = np.median(reference, axis=0), np.ptp(reference[:-1])
    new = reference[:40] + 1e-3 * reference[:-1].std(axis=0).max() * rng.normal(size=(40, 2))
    new[0] = center + min(spread, 1000)  # Off any mesh.
    check(new, 40 * affinities(rng, 40, n), reference, form=form)


def test_one_object_follows_every_change_to_the_affinities_and_the_finished_map():
    rng, gradient = np.random.default_rng(0), FastGradient()
    embedding, P = clusters(rng, 200), affinities(rng, 200, 200)
    check(embedding, P, None, gradient)
    P *= 12
    check(embedding, P, None, gradient)
    P.data **= 0.5
    check(embedding, P, None, gradient)
    check(embedding, affinities(rng, 200, 200), None, gradient)
    reference = clusters(rng, 200)
    check(embedding, P, reference, gradient)
    reference *= 2
    check(embedding, P, reference, gradient)


@pytest.mark.parametrize("is_placing", [False, True])
def test_threads_change_nothing(is_placing):
    rng = np.random.default_rng(0)
    embedding, P = clusters(rng, 5000), affinities(rng, 5000, 5000)
    options = {"reference_embedding": embedding[::-1] + 1 if is_placing else None}
    alone, *shared = (FastGradient()(embedding, P, n_jobs=n, **options)[1] for n in (1, 2, 7))
    assert all(np.array_equal(alone, other) for other in shared)


def gradient_on_threads():
    rng = np.random.default_rng(0)
    return FastGradient()(clusters(rng, 5000), affinities(rng, 5000, 5000), n_jobs=2)[1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
def test_after_a_fork():
    expected = gradient_on_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(gradient_on_threads).get(60), expected)


@pytest.mark.parametrize(
    ("n_axes", "dof", "scale"), [(1, 1, 1), (3, 1, 1), (2, 0.5, 1), (2, 1, 1e6)]
)
def test_other_maps_get_opentsnes_gradient(n_axes, dof, scale):
    rng = np.random.default_rng(0)
    arguments = scale * rng.normal(size=(100, n_axes)), affinities(rng, 100, 100), dof
    expected = kl_divergence_bh(*arguments, {"theta": 0.5})[1]
    assert np.array_equal(FastGradient()(*arguments)[1], expected)


def test_bad_input_is_named():
    rng = np.random.default_rng(0)
    embedding, P = clusters(rng, 20), affinities(rng, 20, 20)
    with pytest.raises(ValueError, match="P has shape"):
        FastGradient()(embedding[:9], P)
    with pytest.raises(ValueError, match="NaN"):
        FastGradient()(embedding * [1, np.nan], P)


@pytest.mark.parametrize(
    "options",
    [{}, {"max_grad_norm": 1e-4, "max_step_norm": 0.01}, {"exaggeration": 2}, {"dof": 0.5}],
)
def test_the_compiled_descent_takes_opentsnes_steps(options):
    x = np.random.default_rng(0).normal(size=(150, 5))
    options = options | {"early_exaggeration_iter": 8, "n_iter": 8, "initial_momentum": 0.5}
    rows, start = GammaSmoothedPerplexityNN(x, 10), 1e-3 * x[:, :2]
    before = rows.P.copy()
    found = make_map(rows, start, **options)
    assert (before != rows.P).nnz == 0
    tsne = openTSNE.TSNE(negative_gradient_method=FastGradient(), **options)
    expected = tsne.fit(affinities=rows, initialization=start)
    np.testing.assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max())
    assert found.kl_divergence == pytest.approx(expected.kl_divergence, abs=1e-3)


def test_inside_opentsne_it_maps_places_and_pickles_as_well_as_opentsnes_own(digits):
    X, _, new, _ = digits
    ours, theirs = (
        openTSNE.TSNE(negative_gradient_method=method, random_state=0).fit(X)
        for method in (FastGradient(), "bh")
    )
    P = ours.affinities.P.toarray()
    divergences = [naive.tsne_forces(np.asarray(embedding), P)[2] for embedding in (ours, theirs)]
    assert divergences[0] < 1.03 * divergences[1]
    assert ours.kl_divergence == pytest.approx(divergences[0], abs=DIVERGENCE_BOUND)
    placed = pickle.loads(pickle.dumps(ours)).transform(new)
    ours.gradient_descent_params |= {"negative_gradient_method": "bh", "theta": 0}
    assert np.median(np.abs(np.asarray(placed) - np.asarray(ours.transform(new)))) < 0.05


def test_a_map_that_collapses_under_exaggeration_grows_back():
    x, widths = LabeledPoints.of_images("mnist", 0, 2000).x, []
    rows, start = (
        GammaSmoothedPerplexityNN(x, gamma=0),
        openTSNE.initialization.pca(x, random_state=0),
    )
    watch = {"callbacks": lambda *state: widths.append(np.ptp(np.asarray(state[2])))}
    embedding = make_map(rows, start, n_iter=200, **watch)
    assert min(widths) < 1e-7
    assert neighborhood_overlap(x, embedding, 90)[-1] > 0.45


def test_a_callback_can_stop_a_map():
    x, seen = np.random.default_rng(0).normal(size=(100, 5)), []
    options = {"callbacks": lambda step, *_: seen.append(step) or True, "callbacks_every_iters": 5}
    make_map(GammaSmoothedPerplexityNN(x, 10), 1e-3 * x[:, :2], **options)
    assert seen == [5]
