"""Time sweeps beside scikit-learn and FAISS, and first calls. Run `make bench` on a quiet machine.

Each job runs in a fresh process, so that its peak memory is its own.
"""

from importlib.metadata import version

import numpy as np
import xarray as xr
from sklearn.neighbors import KNeighborsClassifier

import neighborlab as lab
from neighborlab.datasets import load_mnist
from study.stored import Experiment, Pieces
from study.timing import (
    first_call_seconds,
    hardware,
    in_fresh_process,
    seconds,
    seconds_and_megabytes,
)
from study.tsne.maps import fit_pca

DISTANCE_SETTINGS = 101 * 200
FIRST_CALLS = {
    "sweep": "neighborlab.sweep(X, X[:, 0] > 0, thresholds=[0, 1], exponents=[1, 3], progress=False)",
    "AutoKNNClassifier": "neighborlab.AutoKNNClassifier(progress=False).fit(X, X[:, 0] > 0)",
    "GammaTSNE": "neighborlab.GammaTSNE(progress=False).fit(X)",
}


def load(data: str, n_train: int, n_test: int) -> tuple[np.ndarray, ...]:
    X, y, queries, truth = load_mnist(n_train, n_test)
    if data == "components":
        pca = fit_pca(X)
        X, queries = pca.transform(X), pca.transform(queries)
    return X, y, queries, truth


def measure_ours(task: str, data: str, n_train: int, n_test: int, exponent: float) -> dict:
    X, y, queries, truth = load(data, n_train, n_test)
    model = lab.ThresholdedKNNClassifier(exponent=exponent)
    jobs = {
        "grid": lambda n, m: lab.sweep(X[:n], y[:n], queries[:m], truth[:m], progress=False),
        "classifier": lambda n, m: model.fit(X[:n], y[:n]).predict(queries[:m]),
        "overlap": lambda n, m: lab.neighborhood_overlap(X[:n], X[:n, :2]),
    }
    jobs[task](300, 1)  # Compiling is timed apart.
    return seconds_and_megabytes(lambda: jobs[task](n_train, n_test))


def measure_peers(task: str, data: str, n_train: int, n_test: int, exponent: float) -> dict:
    """A peer needs one search for each distance, so it is timed on a sample and scaled up."""
    import faiss

    X, y, queries, _ = load(data, n_train, n_test)
    rows32 = X.astype(np.float32)
    exponents = [0.7, 7.3, 15.1] if task == "grid" else [exponent]
    sample = queries[: max(20, int(1.6e8 / X.size))]

    def with_faiss(p: float) -> None:
        index = faiss.IndexFlat(X.shape[1], faiss.METRIC_Lp)
        index.metric_arg = p
        index.add(rows32)
        index.search(sample.astype(np.float32), 5)

    def with_scikit_learn(p: float) -> None:
        KNeighborsClassifier(p=p, algorithm="brute", n_jobs=-1).fit(X, y).predict(sample)

    scale = n_test / len(sample) * (DISTANCE_SETTINGS if task == "grid" else 1)
    return {
        f"{name}_seconds": scale * np.mean([seconds(lambda p=p, f=f: f(p)) for p in exponents])  # type: ignore[misc]
        for name, f in (("faiss", with_faiss), ("scikit_learn", with_scikit_learn))
    } | {"peer_queries": len(sample)}


def compute(pieces: Pieces, races: dict[str, list], growth: dict[str, list]) -> xr.Dataset:
    result = xr.Dataset({"check": lab.sweep(*load_mnist(300, 20), exponents=[7.3]).sum()})
    if not races:
        return result

    def race(work: str) -> xr.Dataset:
        ours, peers = (in_fresh_process(f, *races[work]) for f in (measure_ours, measure_peers))
        return xr.Dataset(ours | peers)

    def grow(job: str, size: int) -> xr.Dataset:
        task, data, n_train, n_test, grows = growth[job]
        sizes = (n_train * size, n_test) if grows == "rows" else (n_train, n_test * size)
        found = in_fresh_process(measure_ours, task, data, *sizes, 7.3)
        return xr.Dataset({f"growth_{name}": value for name, value in found.items()})

    def compile_first(call: str) -> xr.Dataset:
        return xr.Dataset({"first_call_seconds": first_call_seconds(FIRST_CALLS[call])})

    result.update(pieces(compile_first, call=FIRST_CALLS))
    result.update(pieces(race, work=races))
    result.update(pieces(grow, job=growth, size=[1, 10]))
    return result.assign_attrs(hardware=hardware(), faiss=version("faiss-cpu"))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={
        "races": {
            "Whole grid, MNIST 1,000 × 1,000": ["grid", "pixels", 1000, 1000, 2],
            "Whole grid, MNIST 60,000 × 10,000": ["grid", "pixels", 60_000, 10_000, 2],
            "Whole grid, 50 components, 1,000 × 1,000": ["grid", "components", 1000, 1000, 2],
            "Classifier, exponent 7.3, 60,000 × 1,000": ["classifier", "pixels", 60_000, 1000, 7.3],
        },
        "growth": {
            "Whole grid, pixels": ["grid", "pixels", 6000, 100, "rows"],
            "Whole grid, more queries": ["grid", "pixels", 1000, 100, "queries"],
            "Whole grid, components": ["grid", "components", 6000, 40, "rows"],
            "Classifier, components": ["classifier", "components", 6000, 200, "rows"],
            "Neighborhood overlap": ["overlap", "components", 2000, 1, "rows"],
        },
    },
    probe={"races": {}},
)

if __name__ == "__main__":
    EXPERIMENT.redo()
