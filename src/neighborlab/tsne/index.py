"""The thresholded distance as a neighbor search for openTSNE."""

import numpy as np
from numpy.typing import ArrayLike
from openTSNE.nearest_neighbors import KNNIndex

from .. import _checks as checks
from ..search import NeighborSearch


class ThresholdedNeighbors(KNNIndex):
    """Exact neighbors under the thresholded distance, for any of openTSNE's affinity classes.

    `threshold`, `exponent` and `n_jobs` are as in :class:`ThresholdedKNNClassifier`. The affinities
    use the rooted distance.

    Parameters
    ----------
    data : array-like of shape (n_points, n_features)
    k : int
        Neighbors for each point: three times the perplexity.

    Examples
    --------
    >>> from neighborlab import GammaSmoothedPerplexityNN
    >>> x = np.random.default_rng(0).random((100, 5))
    >>> index = ThresholdedNeighbors(x, k=30, exponent=8)
    >>> GammaSmoothedPerplexityNN(knn_index=index, perplexity=10, gamma=0.7).P.shape
    (100, 100)
    """

    VALID_METRICS = ("thresholded",)

    def __init__(
        self,
        data: ArrayLike,
        k: int = 90,
        threshold: float = 0.0,
        exponent: float = 2.0,
        n_jobs: int | None = -1,
    ) -> None:
        points = checks.check_mappable(data)
        k = checks.check_count(k, "k", available=len(points) - 1)
        super().__init__(points.copy(), k, "thresholded", n_jobs=n_jobs)
        self.columns = checks.column_names(data)
        self.threshold = checks.check_number(threshold, "threshold")
        self.exponent = checks.check_exponent(exponent)
        self.index = NeighborSearch(points)

    def build(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each point's neighbors and their distances."""
        setting = self.k, self.threshold, self.exponent, self.n_jobs
        return self.index.kneighbors(None, *setting, progress=self.verbose)[::-1]

    def query(self, query: ArrayLike, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return new points' neighbors and their distances."""
        points = checks.check_queries(
            query, "query", self.data.shape[1], self.columns, densify=True
        )
        return self.index.kneighbors(points, k, self.threshold, self.exponent, self.n_jobs)[::-1]
