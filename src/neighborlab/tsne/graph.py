"""Neighbors that the caller has found already, as a matrix of distances."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from openTSNE.nearest_neighbors import KNNIndex

from .. import _checks as checks


class GraphNeighbors(KNNIndex):
    """Up to `k` neighbors from each row of a square matrix that has passed `check_points`.

    In a sparse matrix a missing entry is no neighbor, and not a zero. Rows that have fewer
    neighbors than others are padded with infinite distances.
    """

    def __init__(self, matrix: np.ndarray | sp.csr_array, k: int) -> None:
        if matrix.shape[0] != matrix.shape[1]:
            raise ValueError(
                f"With metric='precomputed', data must be square, but has shape {matrix.shape}."
            )
        self.n_samples = matrix.shape[0]
        self._lists = _nearest(matrix, k, skip_own=True)
        self.k = self._lists[0].shape[1]

    def build(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each point's neighbors and their distances."""
        return self._lists

    def query(self, query: ArrayLike, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return new points' neighbors, from their distances to the mapped ones."""
        matrix = _checked(query, "data")
        if matrix.shape[1] != self.n_samples:
            raise ValueError(f"data has {matrix.shape[1]} columns, for {self.n_samples} points.")
        return _nearest(matrix, k, skip_own=False)


def check_points(x: ArrayLike, metric: object, name: str) -> np.ndarray | sp.csr_array:
    """Return what is to be mapped: rows of numbers, or under "precomputed", their distances."""
    return _checked(x, name) if metric == "precomputed" else checks.check_mappable(x, name)


def _checked(distances: ArrayLike, name: str) -> np.ndarray | sp.csr_array:
    if sp.issparse(distances):
        matrix = sp.csr_array(distances)
        matrix.check_format()
        values = checks.check_values(np.append(matrix.data, 0)[None], name)
    else:
        matrix = values = checks.check_table(distances, name)
    if values.min() < 0:
        raise ValueError(f"{name} must hold distances, but has {values.min()}.")
    return matrix


def _nearest(
    matrix: np.ndarray | sp.csr_array, k: int, skip_own: bool
) -> tuple[np.ndarray, np.ndarray]:
    n, width = matrix.shape
    rows, distances, longest = np.empty((n, k), np.int32), np.full((n, k), np.inf), 0
    for i in range(n):
        if isinstance(matrix, np.ndarray):
            columns, values = np.arange(width), matrix[i]
        else:
            entries = slice(matrix.indptr[i], matrix.indptr[i + 1])
            columns, values = matrix.indices[entries], matrix.data[entries]
        order = np.argsort(values, kind="stable")[: k + 1]
        order = (order[columns[order] != i] if skip_own else order)[:k]
        if not len(order):
            raise ValueError(f"data holds no distance to another point in row {i}.")
        # Padding repeats the nearest neighbor, since a new point starts amid its whole list.
        rows[i] = columns[order[0]]
        rows[i, : len(order)], distances[i, : len(order)] = columns[order], values[order]
        longest = max(longest, len(order))
    return rows[:, :longest], distances[:, :longest]
