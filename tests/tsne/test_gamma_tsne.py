"""The estimator, and the report on a map's groups."""

import pickle
import signal
import subprocess
import sys

import numpy as np
import openTSNE
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors, kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

from neighborlab import GammaTSNE, group_report, neighborhood_overlap

LABELS = np.arange(330) % 3
X, NEW = np.split(np.random.default_rng(0).normal(size=(330, 5)) + 9 * np.eye(5)[LABELS], [300])
PLACED_ANEW = "`transform` places the mapped points anew, near where they are but not on them."


@parametrize_with_checks(
    [GammaTSNE(5, early_exaggeration_iter=20, n_iter=20)],
    expected_failed_checks=lambda _: {
        "check_transformer_general": PLACED_ANEW,
        "check_transformer_data_not_an_array": PLACED_ANEW,
    },
)
def test_estimator_checks(estimator, check):
    check(estimator)


def nearest_label(placed, embedding):
    return LABELS[cdist(placed, embedding).argmin(axis=1)]


def test_with_no_arguments_it_is_standard_tsne(digits):
    tsne = GammaTSNE()
    ours, theirs = tsne.fit_transform(digits[0]), openTSNE.TSNE(random_state=0).fit(digits[0])
    assert type(ours) is np.ndarray
    assert tsne.kl_divergence_ == pytest.approx(theirs.kl_divergence, rel=0.05)
    overlaps = [neighborhood_overlap(digits[0], found, 30).mean() for found in (ours, theirs)]
    assert overlaps[0] == pytest.approx(overlaps[1], abs=0.015)


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, sp.csr_array, np.ndarray.tolist])
def test_other_forms_of_a_table(form):
    found, expected = (GammaTSNE(n_iter=5, early_exaggeration_iter=5).fit(x) for x in (form(X), X))
    np.testing.assert_allclose(found.embedding_, expected.embedding_, atol=1e-6)
    np.testing.assert_allclose(found.transform(form(NEW)), expected.transform(NEW), atol=1e-2)


@pytest.mark.parametrize("n_components", [1, 2, 3])
def test_a_pickled_map_takes_new_points_and_stays_where_it_is(n_components):
    tsne = GammaTSNE(gamma=0.7, n_components=n_components, n_iter=100)
    embedding = tsne.fit_transform(X)
    saved = pickle.dumps(tsne)
    placed = pickle.loads(saved).transform(NEW)
    assert np.array_equal(placed, tsne.transform(NEW)) and np.array_equal(
        tsne.embedding_, embedding
    )
    assert np.array_equal(nearest_label(placed, embedding), LABELS[300:])
    assert len(saved) < 5 * X.nbytes  # No affinities are kept.


def test_threads_change_nothing():
    x = np.random.default_rng(0).normal(size=(3000, 5))
    first, second = (GammaTSNE(n_iter=50, n_jobs=n_jobs).fit_transform(x) for n_jobs in (1, 2))
    assert np.array_equal(first, second)


def test_a_graph_of_fourteen_neighbors_as_scanpy_makes():
    search = NearestNeighbors(n_neighbors=14).fit(X)
    tsne = GammaTSNE(metric="precomputed")
    embedding = tsne.fit_transform(search.kneighbors_graph(mode="distance"))
    assert group_report(X, embedding, LABELS[:300]).purity_on_map.min() > 0.99
    assert neighborhood_overlap(X, embedding, 5).mean() > 0.5
    placed = tsne.transform(search.kneighbors_graph(NEW, mode="distance"))
    assert np.array_equal(nearest_label(placed, embedding), LABELS[300:])


@pytest.mark.parametrize("scale", [0, 1e-4, 10])
def test_a_start_with_each_class_on_one_spot_gives_a_normal_map(scale):
    found = GammaTSNE(initialization=scale * np.eye(3)[LABELS[:300], :2]).fit(X)
    assert found.kl_divergence_ < 1.2 * GammaTSNE().fit(X).kl_divergence_


def test_groups_that_collapse_under_exaggeration_open_again():
    labels = np.arange(600) % 30
    x = np.random.default_rng(0).normal(size=(600, 30)) + 50 * np.eye(30)[labels]
    ours, theirs = GammaTSNE(5).fit_transform(x), openTSNE.TSNE(perplexity=5, random_state=0).fit(x)
    kept = [neighborhood_overlap(x, embedding, 3).mean() for embedding in (ours, theirs)]
    assert kept[0] > kept[1] - 0.03


def test_new_points_far_from_the_data_are_counted_in_a_warning(recwarn):
    tsne = GammaTSNE(n_iter=50).fit(X)
    tsne.transform(NEW)
    assert not recwarn.list
    with pytest.warns(UserWarning, match="4 of the 34 new points lie far"):
        tsne.transform(np.vstack([NEW, 1000 * NEW[:4]]))


class AnnData:
    obsm = property(lambda self: {"X_pca": X})


@pytest.mark.parametrize(
    ("arguments", "x", "message"),
    [
        ({}, AnnData(), r'obsm\["X_pca"\]'),
        ({}, kneighbors_graph(X, 14, mode="distance"), 'metric="precomputed"'),
        ({}, pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), "as_numbers"),
        ({"metric": "precomputed"}, abs(X), "must be square"),
        ({"metric": "precomputed"}, -cdist(X, X), "must hold distances"),
        (
            {"metric": "precomputed"},
            sp.eye(9, format="csr"),
            "no distance to another point in row 0",
        ),
        ({"n_components": 4}, X, "n_components"),
        ({"n_iter": -1}, X, "n_iter"),
        ({"dof": 0}, X, "dof"),
        ({"gamma": -1}, X, "gamma"),
        ({"initialization": "spectral"}, X, "initialization"),
    ],
)
def test_bad_input_is_named(arguments, x, message):
    with pytest.raises(ValueError, match=message):
        GammaTSNE(**arguments).fit(x)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_it_shows_progress_and_stops_at_ctrl_c():
    code = """
import signal, numpy as np, neighborlab
signal.signal(signal.SIGINT, signal.default_int_handler)
neighborlab.GammaTSNE(n_iter=10**8).fit(np.random.default_rng(0).normal(size=(3000, 5)))
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.read(4).strip() in (b"map", b"nei")
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from(["euclidean", "cityblock", "cosine"]))
def test_the_group_report_matches_its_definition(seed, metric):
    rng = np.random.default_rng(seed)
    x, labels = rng.normal(size=(60, 4)), np.array(["one", *["few"] * 3, *["a", "b"] * 28])
    report = group_report(x, x[:, :2], labels, k=5, metric=metric)
    for where, distances in (
        ("in_data", cdist(x, x, metric)),
        ("on_map", cdist(x[:, :2], x[:, :2])),
    ):
        for label, row in report.iterrows():
            nearest = labels[distances[labels == label].argsort(axis=1)[:, 1:]]
            counted = nearest[:, : min(5, len(nearest) - 1)]
            purity = np.mean(counted == label) if counted.size else np.nan
            others = pd.Series([names[names != label][0] for names in nearest])
            assert row["size"] == len(nearest) and row[f"nearest_{where}"] == others.mode()[0]
            np.testing.assert_allclose(row[f"purity_{where}"], purity)
