"""Approximate neighbors, for tables too large for an exact search to be quick."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from openTSNE.nearest_neighbors import KNNIndex
from tqdm import tqdm

from .._parallel import count_threads

_AIM = 0.97  # The share of a sample's true neighbors that must be found.
_SAMPLE, _CHUNK = 300, 2000
_CELLS_SEARCHED = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)


class ApproximateNeighbors(KNNIndex):
    """FAISS's inverted file: k-means cuts the rows into cells, and a query searches the nearest few.

    Each call to FAISS gets one thread and a fixed chunk of rows, so `n_jobs` changes no result.
    """

    VALID_METRICS = ("euclidean",)

    def __init__(self, data: np.ndarray, k: int, n_jobs: int | None, verbose: bool = False) -> None:
        super().__init__(np.ascontiguousarray(data, np.float32), k, n_jobs=n_jobs, verbose=verbose)

    def build(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each point's neighbors and their distances."""
        with self._pool() as pool:
            self.index = pool.submit(self._train).result()
        rows, distances = self.query(self.data, self.k + 1)
        # Among many copies a point may not find itself, and then the last hit goes.
        is_own = rows == np.arange(len(rows))[:, None]
        is_own[:, -1] |= ~is_own.any(axis=1)
        return rows[~is_own].reshape(-1, self.k), distances[~is_own].reshape(-1, self.k)

    def query(self, query: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return new points' neighbors and their distances."""
        rows, squares = np.empty((len(query), k), np.int32), np.empty((len(query), k), np.float32)
        parts = [slice(start, start + _CHUNK) for start in range(0, len(query), _CHUNK)]
        with self._pool() as pool:
            answers = pool.map(partial(self._search, k=k), [query[part] for part in parts])
            shown = tqdm(parts, "neighbors", leave=False, delay=2, disable=not self.verbose)
            for part, answer in zip(shown, answers, strict=True):
                squares[part], rows[part] = answer
        return rows, np.sqrt(squares, out=squares)

    def _pool(self) -> ThreadPoolExecutor:
        import faiss  # Here, since its OpenMP library should not load unless it is needed.

        return ThreadPoolExecutor(count_threads(self.n_jobs), "", faiss.omp_set_num_threads, (1,))

    def _train(self) -> Any:
        import faiss

        n, width = self.data.shape
        index: Any = faiss.index_factory(width, f"IVF{max(1, min(int(2 * n**0.5), n // 40))},Flat")
        index.cp.max_points_per_centroid = 64
        index.train(self.data)
        index.add(self.data)
        # Distances decide, and not row numbers, since copies of a neighbor are as good as it is.
        sample, k = self.data[:: n // _SAMPLE + 1].copy(), self.k + 1
        index.nprobe = index.nlist  # The number of cells that a query searches.
        radii = index.search(sample, k)[0][:, -1:]
        for n_cells in _CELLS_SEARCHED:
            index.nprobe = n_cells
            if np.mean(index.search(sample, k)[0] <= radii) >= _AIM:
                break
        return index

    def _search(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        import faiss

        squares, rows = self.index.search(queries, k)
        if (is_short := rows[:, -1] < 0).any():  # Their cells held fewer than k rows.
            everywhere = faiss.SearchParametersIVF()
            everywhere.nprobe = self.index.nlist
            squares[is_short], rows[is_short] = self.index.search(
                queries[is_short], k, params=everywhere
            )
        return squares, rows
