"""Is the refined map's gain real? A second noisy copy of the data, rare cells, and toy shapes.

These predictions were committed before the run, from a trial on the design's data:

1. Against the neighbors in a second copy, less than half of the gain in near overlap is left.
2. More than half of the gain in broad overlap is left.
3. Rare cells stand apart about as often as on a standard map, and noise grows no more islands.
"""

import numpy as np
import xarray as xr

from neighborlab import neighborhood_overlap
from study.stored import Experiment, Pieces
from study.tsne.refining import FRESH, make_map, noisy_copies, split_cells
from study.tsne.samples import pool, prepare, subsample
from study.tsne.shapes import apparent_clusters, make_shape, stands_apart

VARIANTS = ["standard", "refined"]


def compute(
    pieces: Pieces,
    table_step: int,
    size: int,
    levels: list[float],
    draws: int,
    others: int,
    rare_sizes: list[int],
    shapes: list[str],
    iterations: list[int],
    stand_in: bool,
) -> xr.Dataset:
    def overlaps(first: np.ndarray, second: np.ndarray, prefix: str) -> xr.Dataset:
        """Map the first copy, and score the map by the neighbors in each copy."""
        maps = [make_map(variant, first, iterations) for variant in VARIANTS]
        kept = [[neighborhood_overlap(x, m, 90) for x in (first, second)] for m in maps]
        return xr.Dataset(
            {
                f"{prefix}_overlap": (("variant", "copy", "k"), kept),
                f"{prefix}_agreement": ("k", neighborhood_overlap(first, second, 90)),
            },
            {"variant": VARIANTS, "copy": ["mapped", "second"], "k": np.arange(1, 91)},
        )

    def added_noise(dataset: str, level: float) -> xr.Dataset:
        first, second = noisy_copies(subsample(dataset, 0, size, 1, stand_in)[0], level)
        return overlaps(first, second, "noisy")

    def split_counts(split: int) -> xr.Dataset:
        first, second = split_cells(split, size, stand_in)
        return overlaps(first, second, "split")

    def rare_cells(population: str, draw: int, members: int) -> xr.Dataset:
        counts, kinds = pool("cells", stand_in)
        order = np.random.default_rng(draw).permutation(len(kinds))
        is_member = kinds[order] == (0 if stand_in else population)
        rows = np.hstack([order[~is_member][:others], order[is_member][:members]])
        x, is_rare = prepare("cells", counts[rows]), np.arange(len(rows)) >= others
        apart = [stands_apart(make_map(variant, x, iterations), is_rare) for variant in VARIANTS]
        return xr.Dataset({"apart": ("variant", np.array(apart, np.int8))}, {"variant": VARIANTS})

    def toy(shape: str, seed: int, variant: str) -> xr.Dataset:
        x, truth = make_shape(shape, size, seed)
        embedding = make_map(variant, x, iterations)
        return apparent_clusters(embedding).assign(
            embedding=(("point", "axis"), embedding.astype(np.float32)),
            truth=("point", truth.astype(np.float32)),
        )

    toys = pieces(toy, shape=shapes, seed=range(min(draws, 3)), variant=VARIANTS)
    parts = [
        toys.assign(toys[["embedding", "truth"]].isel(seed=0, drop=True)),
        pieces(added_noise, dataset=FRESH[::table_step], level=levels),
        pieces(split_counts, split=range(min(draws, 3))),
        pieces(rare_cells, population=["B cell", "NK cell"], draw=range(draws), members=rare_sizes),
    ]
    return xr.merge(parts)


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=[*FRESH, "cells"],
    parameters={
        "table_step": 1,
        "size": 2000,
        "levels": [0.25, 1.0],
        "draws": 10,
        "others": 800,
        "rare_sizes": [5, 12, 30, 80],
        "shapes": ["noise", "curve", "sheet", "clusters"],
        "iterations": [250, 750],
        "stand_in": False,
    },
    probe={
        "table_step": 20,
        "size": 200,
        "levels": [1.0],
        "draws": 1,
        "others": 150,
        "rare_sizes": [12],
        "iterations": [10, 10],
        "stand_in": True,
    },
    tolerance=0.02,
)

if __name__ == "__main__":
    EXPERIMENT.make()
