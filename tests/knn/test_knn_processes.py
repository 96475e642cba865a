"""Threads, forks, clusters, interrupts and locked-down machines."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from neighborlab import ThresholdedKNNClassifier, sweep
from neighborlab.search import BatchSearch

GRID = {"thresholds": [0, 0.5], "exponents": [2, 20], "progress": False}


def run_python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def test_two_threads_at_once(digits):
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: sweep(*digits, **GRID), range(4)))
    assert all(result.equals(sweep(*digits, **GRID, n_jobs=1)) for result in results)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
def test_after_a_fork(digits):
    expected = sweep(*digits, **GRID)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(sweep, digits, GRID).get(120).equals(expected)


def test_inside_a_parallel_grid_search(digits):
    def scores(n_jobs):
        search = GridSearchCV(ThresholdedKNNClassifier(), {"exponent": [2, 8]}, cv=2, n_jobs=n_jobs)
        return search.fit(*digits[:2]).cv_results_["mean_test_score"]

    assert np.array_equal(scores(2), scores(1))


def test_on_a_dask_cluster_the_training_rows_are_sent_once(digits, monkeypatch, on_dask):
    expected, sent = sweep(*digits[:2], **GRID), []
    with on_dask() as client:
        scatter = client.scatter
        monkeypatch.setattr(client, "scatter", lambda x, **kw: sent.append(x) or scatter(x, **kw))
        monkeypatch.setattr(BatchSearch, "_chunk_size", lambda self: 20)
        assert sweep(*digits[:2], **GRID).equals(expected)
    assert sum(isinstance(item, BatchSearch) for item in sent) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_a_long_sweep():
    code = """
import signal, numpy as np, neighborlab
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).integers(256, size=(100_000, 20))
neighborlab.sweep(X, X[:, 0] % 2)
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.read(6).strip() == b"sweep"  # The progress bar has appeared.
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_with_no_writable_cache_folder_and_none_of_the_books_tools():
    # File modes do not stop root, so numba is left with a locator that finds no folder.
    code = """
import sys, neighborlab
from neighborlab.tsne.rows import _precisions
print(neighborlab.gamma_rows([[1, 1]], 2).tolist(), type(_precisions._cache).__name__)
print({"bokeh", "sphinx", "IPython", "study"} & set(sys.modules))
"""
    no_folder = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert run_python(code, env=no_folder).stdout == "[[0.5, 0.5]] NullCache\nset()\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_limits_refuse_before_allocating():
    code = """
import resource, numpy as np, scipy.sparse as sp
from neighborlab import *
x = np.arange(100_000.0)[:, None]
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**27,) * 2)
for job in (
    lambda: sweep(x, x[:, 0] % 2, thresholds=range(10**9)),
    lambda: ThresholdedKNNClassifier(50_000).fit(x, x[:, 0] % 2).predict(x),
    lambda: GammaSmoothedPerplexityNN(x, perplexity=20_000),
    lambda: GammaSmoothedPerplexityNN(sp.eye(100_000, format="csr")),
    lambda: neighborhood_overlap(x, x, k_max=50_000),
    lambda: global_spearman(x, x, n_points=100_000),
):
    try:
        job()
    except ValueError as error:
        print(error)
"""
    assert run_python(code).stdout.count("and the limit is") == 6
