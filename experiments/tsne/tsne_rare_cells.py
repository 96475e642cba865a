"""A sorted population of blood cells, thinned step by step among other cells.

Predicted for each population, of the smallest size from which on it stands apart in at least half
the draws: at perplexity 30 it is larger at gamma 0.5 than at 1, and larger again at 0. At perplexity
10 and gamma 0.5 it is no larger than at the default. The measure was settled on a trial with CD34+
cells, which are left out here.
"""

import numpy as np
import xarray as xr

from neighborlab import sweep_maps
from study.stored import Experiment, Pieces
from study.tsne.maps import schedule
from study.tsne.samples import pool, prepare
from study.tsne.shapes import stands_apart


def compute(
    pieces: Pieces,
    populations: list[str],
    left_out: str,
    others: int,
    sizes: list[int],
    draws: int,
    perplexities: list[int],
    gammas: list[float],
    iterations: list[int],
    stand_in: bool,
) -> xr.Dataset:
    counts, kinds = pool("cells", stand_in)
    if stand_in:
        kinds = np.array([*populations, left_out, "other"])[kinds.clip(max=len(populations) + 1)]

    def maps(population: str, draw: int, members: int) -> xr.Dataset:
        # A draw keeps its other cells, and each step keeps some of the step before's members.
        order = np.random.default_rng(draw).permutation(np.flatnonzero(kinds != left_out))
        is_member = kinds[order] == population
        rows = np.hstack([order[~is_member][:others], order[is_member][:members]])
        x = prepare("cells", counts[rows])
        embedding = sweep_maps(x, perplexities, gammas, k_max=1, **schedule(iterations)).embedding
        is_rare = kinds[rows] == population
        apart = [[stands_apart(points, is_rare) for points in row] for row in embedding.values]
        padded = embedding.astype(np.float32).pad(point=(0, max(sizes) - members))
        return xr.Dataset(
            {"apart": (padded.dims[:2], np.array(apart, np.int8)), "embedding": padded}
        )

    result = pieces(maps, population=populations, draw=range(draws), members=sizes)
    return result.assign(embedding=result.embedding.isel(population=0, draw=0, drop=True))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["cells"],
    parameters={
        "populations": ["B cell", "NK cell"],
        "left_out": "CD34+",
        "others": 800,
        "sizes": [3, 5, 8, 12, 20, 30, 50, 80],
        "draws": 10,
        "perplexities": [10, 30],
        "gammas": [0.0, 0.5, 1.0],
        "iterations": [250, 750],
        "stand_in": False,
    },
    probe={"draws": 1, "others": 150, "sizes": [5, 30], "iterations": [10, 10], "stand_in": True},
    tolerance=0.01,
)

if __name__ == "__main__":
    EXPERIMENT.make()
