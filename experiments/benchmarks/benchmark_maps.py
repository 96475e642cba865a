"""Time t-SNE maps beside openTSNE, tsne-h2pack and Intel's scikit-learn. Run `make bench`.

Each race runs in a fresh process that is held to one or two cores. Every map has perplexity 30 and
250 + 500 iterations, and is scored against the same exact affinities. A peer that is not installed
gets NaN.
"""

import os
from importlib.metadata import version

import numpy as np
import openTSNE
import scipy.sparse as sp
import xarray as xr
from numba import njit
from threadpoolctl import threadpool_limits

from neighborlab import FastGradient, GammaSmoothedPerplexityNN, GammaTSNE, NeighborSearch
from neighborlab.tsne.descent import make_map
from neighborlab.tsne.quality import overlap_of_neighbors
from study.data import images
from study.stored import Experiment, Pieces
from study.timing import hardware, in_fresh_process, seconds_and_megabytes, timed
from study.tsne.maps import fit_pca

PEERS = ("tsne-h2pack", "scikit-learn-intelex")


def components(dataset: str, n: int) -> np.ndarray:
    """Return the first `n` images, in the principal components of them all."""
    X, _ = images(dataset, 0, {"mnist": 70_000, "fashion": 11_000}[dataset])
    return fit_pca(X).transform(X[:n])


def shifted_digits(copies: int) -> np.ndarray:
    """Return all the digits, and then copies of them that are moved by a pixel or two."""
    X, _ = images("mnist", 0, 70_000)
    shifts = [0, 1, -1, 28, -28, 27, -27, 29, -29, 2][:copies]
    pca = fit_pca(X)
    return np.vstack([pca.transform(np.roll(X, shift, axis=1)) for shift in shifts])


def hold_to(cores: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(cores)
    threadpool_limits(cores)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    x = components("mnist", 3000)
    for refine in (False, True):  # Compiling is left out.
        GammaTSNE(refine=refine, n_jobs=cores, progress=False).fit(x).transform(x[:9])


@njit(fastmath=True, error_model="numpy")
def total_similarity(xs: np.ndarray, ys: np.ndarray) -> float:
    total = 0.0
    for i in range(len(xs)):
        for j in range(i):
            total += 2 / (1 + (xs[i] - xs[j]) ** 2 + (ys[i] - ys[j]) ** 2)
    return total


def score(embedding: np.ndarray, exact: GammaSmoothedPerplexityNN) -> list[float]:
    """Return the exact KL divergence, and the near and broad overlap."""
    points, P = np.array(embedding, float), exact.P.tocoo()
    total = total_similarity(*points.T.copy())
    q = 1 / (1 + np.square(points[P.row] - points[P.col]).sum(axis=1)) / total
    overlap = overlap_of_neighbors(exact.neighbors_, NeighborSearch(points).kneighbors(k=90)[1])
    return [np.sum(P.data * np.log(P.data / q + 1e-300)), overlap[:10].mean(), overlap[10:].mean()]


def with_h2pack(graph: sp.csr_matrix, cores: int) -> np.ndarray:
    from tsne_h2pack import TSNE

    return TSNE(metric="precomputed", max_iter=750, n_jobs=cores, random_state=0).fit_transform(
        graph
    )


def with_intelex(x: np.ndarray, cores: int) -> np.ndarray:
    from sklearnex.manifold import TSNE

    return TSNE(max_iter=750, n_jobs=cores, random_state=0).fit_transform(x)


def race(dataset: str, n: int, cores: int) -> dict:
    hold_to(cores)
    x = components(dataset, n)
    exact = GammaSmoothedPerplexityNN(x, method="exact", n_jobs=cores)
    start = openTSNE.initialization.pca(x, random_state=0)
    distances, rows = NeighborSearch(x).kneighbors(k=91)
    graph = sp.csr_matrix(
        (distances.ravel(), rows.ravel(), np.arange(0, rows.size + 1, 91)), (n, n)
    )
    given = {"affinities": exact, "initialization": start}
    theirs = openTSNE.TSNE(n_jobs=cores, random_state=0)
    plugged_in = openTSNE.TSNE(n_jobs=cores, negative_gradient_method=FastGradient())
    refined = GammaTSNE(refine=True, n_jobs=cores, progress=False)
    jobs = {
        "neighborlab, optimizing": lambda: make_map(exact, start, cores),
        "neighborlab, whole call": lambda: GammaTSNE(n_jobs=cores, progress=False).fit_transform(x),
        "neighborlab, refined": lambda: refined.fit_transform(x),
        "FastGradient in openTSNE, optimizing": lambda: plugged_in.fit(**given),
        "openTSNE, optimizing": lambda: theirs.fit(**given),
        "tsne-h2pack, optimizing": lambda: with_h2pack(graph, cores),
        "scikit-learn-intelex, whole call": lambda: with_intelex(x, cores),
    }
    found = {}
    for name, job in jobs.items():
        try:
            seconds, embedding = timed(job, enough=3)
            found[name] = [seconds, *score(embedding, exact)]
        except ImportError as error:
            print(f"Skipped {name}: {error}")
            found[name] = [np.nan] * 4
    # openTSNE's `fit` is this preparation, and then the optimizing that was timed above.
    preparing, _ = timed(lambda: theirs.prepare_initial(x), enough=3)
    found["openTSNE, whole call"] = [preparing + found["openTSNE, optimizing"][0], *[np.nan] * 3]
    return found


def race_to_place(n: int, n_new: int, cores: int) -> dict:
    """Both libraries place points on the same map, each with its own default search."""
    hold_to(cores)
    x, new = np.split(components("mnist", n + n_new), [n])
    ours = GammaTSNE(n_jobs=cores, progress=False).fit(x)
    ours.transform(new[:9])  # Compiles the mesh of a finished map.
    affinities = openTSNE.affinity.PerplexityBasedNN(x, 5, n_jobs=cores, random_state=0)
    theirs = openTSNE.TSNEEmbedding(ours.embedding_, affinities, n_jobs=cores)
    true = NeighborSearch(x).kneighbors(new, 10)[1]
    found = {}
    for name, model in (("neighborlab", ours), ("openTSNE", theirs)):
        seconds, placed = timed(lambda model=model: model.transform(new))  # type: ignore[misc]
        embedding = np.asarray(getattr(model, "embedding_", model))
        near = NeighborSearch(embedding).kneighbors(np.asarray(placed), 10)[1]
        found[name] = [seconds, overlap_of_neighbors(true, near).mean()]
    return found


def map_many(copies: int) -> dict:
    hold_to(2)
    x, tsne = shifted_digits(copies), GammaTSNE(progress=False)
    found = seconds_and_megabytes(lambda: tsne.fit(x))
    sample = x[:: len(x) // 1000]
    true = NeighborSearch(x).kneighbors(sample, 91)[1]
    searched = tsne._placing["affinities"].knn_index.query(sample, 91)[0]
    return found | {"recall": overlap_of_neighbors(true, searched)[-1]}


def installed(name: str) -> str:
    try:
        return version(name)
    except ImportError:
        return "not installed"


def compute(
    pieces: Pieces, cases: dict[str, list], placing: list[int], copies: list[int]
) -> xr.Dataset:
    if not cases:  # Timings do not repeat, so the probe is one small map.
        tsne = GammaTSNE(early_exaggeration_iter=10, n_iter=10, progress=False)
        x = np.vstack([images(dataset, 0, 200)[0] for dataset in ("mnist", "fashion")])
        return xr.Dataset({"check": tsne.fit(x).kl_divergence_})

    def as_dataset(found: dict, dimension: str, names: list[str]) -> xr.Dataset:
        columns = zip(names, np.transpose(list(found.values())), strict=True)
        return xr.Dataset({name: (dimension, c) for name, c in columns}, {dimension: list(found)})

    def maps(case: str, cores: int) -> xr.Dataset:
        found = in_fresh_process(race, *cases[case], cores)
        return as_dataset(found, "work", ["seconds", "divergence", "near", "broad"])

    def place(cores: int) -> xr.Dataset:
        found = in_fresh_process(race_to_place, *placing, cores)
        return as_dataset(found, "library", ["placing_seconds", "placing_overlap"])

    def grow(copies: int) -> xr.Dataset:
        found = in_fresh_process(map_many, copies)
        return xr.Dataset({f"growth_{name}": value for name, value in found.items()})

    parts = [pieces(grow, copies=copies), pieces(place, cores=[1, 2])]
    parts += [pieces(maps, case=cases, cores=[1, 2])]
    peers = ", ".join(f"{name} {installed(name)}" for name in PEERS)
    return xr.merge(parts).assign_attrs(hardware=hardware(), peers=peers)


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist", "fashion"],
    parameters={
        "cases": {
            **{f"{n:,} digits": ["mnist", n] for n in (1500, 2000, 5000, 10_000, 25_000, 70_000)},
            "8,000 garments": ["fashion", 8000],
        },
        "placing": [60_000, 10_000],
        "copies": [1, 10],
    },
    probe={"cases": {}},
    tolerance=0.01,
)

if __name__ == "__main__":
    EXPERIMENT.redo()
