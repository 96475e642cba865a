"""All 48,842 rows of Adult at perplexity 30, under the protocol of the authors' code.

That code takes openTSNE's approximate neighbors and starts at momentum 0.5, where the rest of the
book has exact neighbors and momentum 0.8.

Predicted: near overlap, broad overlap and global Spearman lie within 0.01 of the paper's.
"""

import numpy as np
import xarray as xr
from openTSNE.nearest_neighbors import PrecomputedNeighbors

from neighborlab import GammaSmoothedPerplexityNN
from study.stored import Experiment, Pieces
from study.tsne.maps import SPEARMAN_POINTS, LabeledPoints
from study.tsne.samples import census


def compute(
    pieces: Pieces,
    perplexity: int,
    gammas: list[float],
    iterations: list[int],
    momentum: float,
    search_seed: int,
    spearman_points: int,
    spearman_seed: int,
    stand_in: bool,
) -> xr.Dataset:
    points = LabeledPoints(*census(stand_in))

    # Not `sweep_maps`, whose search is exact at this size.
    search = GammaSmoothedPerplexityNN(points.x, perplexity, "approx", random_state=search_seed)
    index = PrecomputedNeighbors(search.neighbors_, search.distances_)

    def maps(gamma: float) -> xr.Dataset:
        affinities = GammaSmoothedPerplexityNN(knn_index=index, perplexity=perplexity, gamma=gamma)
        embedding = points.embed(affinities, iterations, initial_momentum=momentum)
        found = points.measure(embedding, spearman_points, spearman_seed)[["overlap", "spearman"]]
        return found.assign(embedding=(("point", "axis"), np.asarray(embedding, np.float32)))

    return pieces(maps, gamma=gammas).assign(columns=points.x.shape[1])


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["adult"],
    parameters={
        "perplexity": 30,
        "gammas": [0.5, 0.7, 1.0, 1.5],
        "iterations": [250, 750],
        "momentum": 0.5,
        "search_seed": 1,
        "spearman_points": SPEARMAN_POINTS,
        "spearman_seed": 42,  # As in their code.
        "stand_in": False,
    },
    probe={"iterations": [10, 10], "spearman_points": 50, "stand_in": True},
    tolerance=0.01,
)

if __name__ == "__main__":
    EXPERIMENT.make()
