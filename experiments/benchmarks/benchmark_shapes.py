"""Fit and predict on tables of many shapes, beside scikit-learn and FAISS. Run `make bench`."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from sklearn.neighbors import KNeighborsClassifier

from neighborlab import ThresholdedKNNClassifier
from neighborlab.datasets import load_mnist
from study.stored import Experiment, Pieces
from study.timing import hardware, seconds

LONGEST = 3.0  # A peer that would take more seconds than this answers a sample of the queries.


def make_rows(kind: str, n: int, width: int, n_queries: int) -> list[np.ndarray]:
    if kind == "mnist":
        return list(load_mnist(n, n_queries)[::2])
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(n + n_queries, width))
    if kind == "outlier":
        rows[0, 0] = 1e9
    elif kind == "clusters":
        rows += 1e5 * rng.integers(2, size=(len(rows), 1))
    elif kind == "bits":
        rows = (rng.random(rows.shape) < 0.1).astype(float)
    return np.split(rows.astype(np.float32) if kind == "float32" else rows, [n])


def race(
    fit: Callable[[], Callable], queries: np.ndarray, singly: bool, whole: bool
) -> list[float]:
    """Return the seconds to fit and predict, and the share of the queries that was answered."""

    def answer(predict: Callable, n: int) -> None:
        for batch in np.split(queries[:n], n if singly else 1):
            predict(batch)

    predict, n, few = fit(), len(queries), len(queries) // 25
    answer(predict, few)
    expected = 25 * seconds(lambda: answer(predict, few), runs=1)
    sample = n if whole or expected < 2 * LONGEST else max(few, int(n * LONGEST / expected))
    if sample == n:
        return [seconds(lambda: answer(fit(), n), runs=5), 1]
    return [
        seconds(fit) + seconds(lambda: answer(predict, sample), runs=1) * n / sample,
        sample / n,
    ]


def compute(pieces: Pieces, shapes: dict[str, list], exponents: list[int]) -> xr.Dataset:
    if not shapes:  # Timings do not repeat, so the probe is one small search.
        X, y, queries, _ = load_mnist(300, 20)
        return xr.Dataset({"check": ThresholdedKNNClassifier().fit(X, y).predict(queries).sum()})
    import faiss

    def time_all(shape: str, exponent: int) -> xr.Dataset:
        kind, n, width, n_queries, k = shapes[shape]
        X, queries = make_rows(kind, n, width, n_queries)
        y = np.random.default_rng(0).integers(3, size=n)

        def flat_index() -> Callable:
            metric = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2}.get(exponent, faiss.METRIC_Lp)
            index = faiss.IndexFlat(width, metric)
            index.metric_arg = exponent
            index.add(X.astype(np.float32))
            return lambda batch: index.search(batch.astype(np.float32), k)

        fits = {
            "neighborlab": lambda: ThresholdedKNNClassifier(k, 0, exponent).fit(X, y).predict,
            "scikit-learn": lambda: (
                KNeighborsClassifier(k, p=exponent, n_jobs=-1).fit(X, y).predict
            ),
            "FAISS": flat_index,
        }
        found = [
            race(fit, queries, kind == "singly", name == "neighborlab")
            for name, fit in fits.items()
        ]
        taken, answered = np.transpose(found)
        return xr.Dataset(
            {"seconds": ("library", taken), "answered": ("library", answered)},
            {"library": list(fits)},
        )

    return pieces(time_all, shape=shapes, exponent=exponents).assign_attrs(hardware=hardware())


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={
        "shapes": {  # The kind, rows, columns, queries and k.
            "50,000 × 3": ["normal", 50_000, 3, 5000, 5],
            "1,000,000 × 3": ["normal", 1_000_000, 3, 5000, 5],
            "50,000 × 8": ["normal", 50_000, 8, 2000, 5],
            "20,000 × 20": ["normal", 20_000, 20, 2000, 5],
            "with one cell of 1e9": ["outlier", 20_000, 20, 2000, 5],
            "as two far clusters": ["clusters", 20_000, 20, 2000, 5],
            "at k 200": ["normal", 20_000, 20, 2000, 200],
            "one query at a time": ["singly", 20_000, 20, 200, 5],
            "50,000 × 20, sparse bits": ["bits", 50_000, 20, 2000, 5],
            "20,000 × 384, float32": ["float32", 20_000, 384, 500, 5],
            "MNIST, 60,000 × 784": ["mnist", 60_000, 784, 1000, 5],
        },
        "exponents": [1, 2, 3],
    },
    probe={"shapes": {}},
)

if __name__ == "__main__":
    EXPERIMENT.redo()
