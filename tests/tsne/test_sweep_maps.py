"""A sweep of maps is the maps made one at a time, and a saved one takes new points."""

import subprocess
import sys
import threading
import time
from functools import partial

import joblib
import numpy as np
import openTSNE
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

from neighborlab import (
    FastGradient,
    GammaSmoothedPerplexityNN,
    GammaTSNE,
    NeighborSearch,
    _parallel,
    neighborhood_overlap,
    place_points,
    sweep_maps,
)

X = np.random.default_rng(0).normal(size=(80, 5))
STEPS = {"early_exaggeration_iter": 3, "n_iter": 3}
QUICK = STEPS | {"n_jobs": 1, "progress": False}


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.sampled_from(["euclidean", "manhattan", "chebyshev", "cosine"]))
def test_each_map_is_the_one_made_alone(seed, metric):
    rng = np.random.default_rng(seed)
    x, start = rng.normal(size=(50, 4)), 1e-4 * rng.normal(size=(50, 2))
    maps = sweep_maps(x, [20, 4], [1.5, 0], metric=metric, k_max=9, initialization=start, **QUICK)
    for perplexity in (4, 20):
        for gamma in (0, 1.5):
            rows = GammaSmoothedPerplexityNN(x, perplexity, metric=metric, gamma=gamma)
            tsne = openTSNE.TSNE(negative_gradient_method=FastGradient(), **STEPS)
            alone = tsne.fit(affinities=rows, initialization=start)
            found = maps.sel(perplexity=perplexity, gamma=gamma)
            np.testing.assert_allclose(found.embedding, alone, atol=1e-4 * np.abs(alone).max())
            overlap = neighborhood_overlap(x, found.embedding, 9, metric=metric)
            np.testing.assert_allclose(found.overlap, overlap)
    np.testing.assert_allclose(maps.effective_perplexity.sel(gamma=0), [12, 49])


@pytest.mark.parametrize("initialization", ["pca", "random"])
def test_one_search_and_one_start_even_without_a_seed(monkeypatch, initialization):
    widths, search = [], NeighborSearch.kneighbors

    def spy(self, *arguments, **options):
        widths.append(self.shape[1])
        return search(self, *arguments, **options)

    monkeypatch.setattr(NeighborSearch, "kneighbors", spy)
    still = QUICK | {"early_exaggeration_iter": 0, "n_iter": 0}
    maps = sweep_maps(X, initialization=initialization, random_state=None, **still)
    assert widths.count(5) == 1
    assert (maps.embedding == maps.embedding[0, 0]).all() and maps.embedding.std() > 0


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_workers_change_nothing(backend):
    with joblib.parallel_config(backend=backend):
        shared = sweep_maps(X, **QUICK | {"n_jobs": 2})
    xr.testing.assert_equal(shared.embedding, sweep_maps(X, **QUICK).embedding)


def test_dask_changes_nothing(on_dask):
    with on_dask():
        shared = sweep_maps(X, **QUICK | {"n_jobs": -1})
    xr.testing.assert_equal(shared.embedding, sweep_maps(X, **QUICK).embedding)


@pytest.mark.parametrize("form", [pd.DataFrame, sp.csr_array, np.asfortranarray, np.ndarray.tolist])
def test_other_forms_of_a_table(form):
    found, expected = (sweep_maps(x, 10, 0.5, **QUICK).embedding for x in (form(X), X))
    xr.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    "x", [X[:, :1], X * 1e-30, X * 1e30, X + 1e9, X > 0, np.vstack([X, X[[0] * 200]])]
)
def test_awkward_data_gets_a_finite_map_that_can_be_saved(x, tmp_path):
    maps = sweep_maps(x, 10, 0.5, **QUICK)
    assert np.isfinite(maps.embedding).all() and maps.sizes["k"] == min(200, len(x) - 1)
    maps.to_netcdf(tmp_path / "maps.nc")
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "maps.nc"), maps)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": np.where(X > 2, np.nan, X)}, "x contains NaN"),
        ({"x": 0 * X}, "All rows of x are identical"),
        ({"perplexities": [10, 80]}, "only 79 others"),
        ({"perplexities": [0]}, "perplexities must be a finite number above 0"),
        ({"gammas": []}, "gammas must hold"),
        ({"gammas": [1, -1]}, "gammas must be"),
        ({"metric": "hamming"}, "metric must be one of"),
        ({"initialization": "spectral"}, "initialization must be"),
        ({"initialization": X[:9, :2]}, "initialization has shape"),
        ({"perplexity": 30}, "takes `perplexities`"),
        ({"gamma": 0.5}, "takes `gammas`"),
        ({"n_components": 3}, "sets n_components itself"),
        ({"perplexities": np.linspace(1, 9, 2000), "gammas": range(2000)}, "Too many mapped"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        sweep_maps(**{"x": X} | arguments | QUICK)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_sweep_makes_the_estimators_maps(metric):
    alone = GammaTSNE(10, 0.5, metric).fit_transform(X)
    assert np.array_equal(sweep_maps(X, 10, 0.5, metric=metric).embedding.squeeze(), alone)


def test_a_graph_is_measured_as_far_as_its_neighbors_go():
    graph = kneighbors_graph(X, 30, mode="distance")
    maps = sweep_maps(graph, 10, 1, metric="precomputed", **QUICK).squeeze()
    np.testing.assert_allclose(maps.overlap, neighborhood_overlap(X, maps.embedding, 30))
    alone = GammaTSNE(10, metric="precomputed", **STEPS).fit_transform(graph)
    assert np.array_equal(maps.embedding, alone)


def test_scikit_learns_setting_for_pandas_output_changes_nothing():
    with sklearn.config_context(transform_output="pandas"):
        found = sweep_maps(X, 10, 1, **QUICK)
    xr.testing.assert_equal(found.embedding, sweep_maps(X, 10, 1, **QUICK).embedding)


def test_a_map_is_charged_only_its_own_processor_time():
    # A clock that other threads cannot move stands still while this one sleeps.
    busy, before = threading.Thread(target=sum, args=[range(10**7)]), _parallel.cpu_seconds()
    whole_process = time.process_time()
    busy.start()
    busy.join()
    assert _parallel.cpu_seconds() - before < (time.process_time() - whole_process) / 2


def test_a_clusters_cores_are_not_taken_for_this_machines(on_dask, monkeypatch):
    monkeypatch.setattr(_parallel, "cpu_count", lambda: 1)
    with on_dask():
        sweep_maps(X, **QUICK | {"n_jobs": -1})
        assert [_parallel.count_threads(n_jobs) for n_jobs in (-1, 1, None)] == [1, 1, 1]


def test_new_points_are_placed_with_the_maps_own_kernel(tmp_path):
    sweep_maps(X, 10, 1, dof=0.5, progress=False).to_netcdf(tmp_path / "maps.nc")
    embedding = xr.load_dataset(tmp_path / "maps.nc").embedding.sel(perplexity=10, gamma=1)
    place = partial(place_points, data=X[:9] + 0.1, affinities=GammaSmoothedPerplexityNN(X, 10))
    assert np.array_equal(place(embedding), place(embedding.values, dof=0.5))
    assert np.array_equal(place(embedding), GammaTSNE(10, dof=0.5).fit(X).transform(X[:9] + 0.1))
    assert not np.allclose(place(embedding), place(embedding.values))


def test_a_frame_can_be_placed_from_a_random_start():
    frame = pd.DataFrame(X, columns=list("abcde"))
    affinities = GammaSmoothedPerplexityNN(frame, 10)
    placed = place_points(X[:, :2], frame[:9], affinities=affinities, initialization="random")
    assert placed.shape == (9, 2) and np.isfinite(placed).all()


def test_progress_counts_the_maps(capsys):
    sweep_maps(X, **QUICK | {"progress": True})
    assert "0/6" in capsys.readouterr().err


PLACE = """
import numpy as np
from neighborlab import GammaSmoothedPerplexityNN, place_points

saved = dict(np.load("map.npz"))
affinities = GammaSmoothedPerplexityNN(saved["x"], gamma=float(saved["gamma"]), method="exact")
placed = place_points(saved["embedding"], np.load("new.npy"), affinities=affinities)
np.savez("after.npz", placed=placed, embedding=saved["embedding"])
"""


def test_a_map_saved_as_arrays_takes_new_points_in_another_process(tmp_path):
    labels = np.arange(330) % 3
    x, new = np.split(np.random.default_rng(0).normal(size=(330, 5)) + 9 * np.eye(5)[labels], [300])
    affinities = GammaSmoothedPerplexityNN(x, gamma=0.5, method="exact")
    embedding = openTSNE.TSNE(n_iter=100, random_state=0).fit(x, affinities=affinities)
    embedding += 40  # Off center, where openTSNE's `transform` would move it.
    np.savez(tmp_path / "map.npz", x=x, embedding=embedding, gamma=0.5)
    np.save(tmp_path / "new.npy", new)
    subprocess.run([sys.executable, "-c", PLACE], cwd=tmp_path, check=True)
    after = np.load(tmp_path / "after.npz")
    assert np.array_equal(after["embedding"], embedding)
    assert np.array_equal(labels[cdist(after["placed"], embedding).argmin(axis=1)], labels[300:])
    np.testing.assert_allclose(after["placed"], place_points(embedding, new), atol=1e-6)


def test_coordinates_need_their_own_affinities():
    with pytest.raises(ValueError, match="pass the map's affinities"):
        place_points(X[:, :2], X)
    with pytest.raises(ValueError, match="9 rows, but affinities have 80"):
        place_points(X[:9, :2], X, affinities=GammaSmoothedPerplexityNN(X, 5))
