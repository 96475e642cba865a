"""Maps at every number of neighbors, perplexity and gamma, on five kinds of data at two sizes.

Standard t-SNE lists three times as many neighbors as its perplexity. Here the perplexity is any
`share` of the neighbors, so a share above a third is a standard row whose list is cut short.

These predictions were committed before the run. For each neighborhood size k, a setting is chosen
on four kinds of data and scored on the fifth. The margin is 0.005 of overlap.

1. Averaged over k, choosing the perplexity and gamma does as well as choosing the perplexity and
   the length of the list, to within the margin.
2. For k of 20 and more, both do better than choosing the perplexity alone, by more than the margin.
3. For k of 10 and less, choosing the perplexity alone does better than choosing gamma alone.
"""

import time

import numpy as np
import xarray as xr

from neighborlab import GammaSmoothedPerplexityNN, effective_perplexity
from study.stored import Experiment, Pieces
from study.tsne.maps import LabeledPoints
from study.tsne.samples import KINDS, pool, subsample


def compute(
    pieces: Pieces,
    datasets: list[str],
    sizes: list[int],
    draws: int,
    neighbor_counts: list[int],
    shares: list[float],
    gammas: list[float],
    iterations: list[int],
    spearman_points: int,
    stand_in: bool,
) -> xr.Dataset:
    def study(dataset: str, size: int, draw: int) -> xr.Dataset:
        points = LabeledPoints(
            *subsample(dataset, draw, size, draws, stand_in), max(200, *neighbor_counts)
        )

        def measure(neighbors: int, share: float, gamma: float) -> xr.Dataset:
            affinities = GammaSmoothedPerplexityNN(
                knn_index=points.index(neighbors), perplexity=share * neighbors, gamma=gamma
            )
            began = time.process_time()
            embedding = points.embed(affinities, iterations)
            seconds = time.process_time() - began
            found = points.measure(embedding, spearman_points)[["overlap", "spearman", "purity"]]
            effective = np.median(effective_perplexity(affinities.rows_))
            return found.assign(effective_perplexity=effective, cpu_seconds=seconds)

        found = Pieces()(measure, neighbors=neighbor_counts, share=shares, gamma=gammas)
        top_five = points.affinities(perplexity=30, gamma=1).rows_[:, :5].sum(axis=1)
        return found.astype(np.float32).assign(
            top_five_hold_most=np.mean(top_five > 0.5), rows=len(pool(dataset, stand_in)[0])
        )

    return pieces(study, dataset=datasets, size=sizes, draw=range(draws))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=list(KINDS),
    parameters={
        "datasets": list(KINDS),
        "sizes": [800, 2500],
        "draws": 2,
        "neighbor_counts": [15, 30, 60, 90, 180, 360, 720],
        "shares": [1 / 3, 0.6, 0.8],
        "gammas": [0.0, 0.5, 0.7, 0.9, 1.0, 1.5],
        "iterations": [250, 750],
        "spearman_points": 800,
        "stand_in": False,
    },
    probe={
        "sizes": [250],
        "draws": 1,
        "neighbor_counts": [15],
        "shares": [1 / 3, 0.8],
        "iterations": [10, 10],
        "spearman_points": 50,
        "stand_in": True,
    },
    tolerance=0.01,
)

if __name__ == "__main__":
    EXPERIMENT.make()
