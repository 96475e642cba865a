"""All 70,000 digits at the default and the lean setting, timed on all cores. Run it on a quiet machine.

Predicted: the lean map is within 0.005 of the default, or ahead, on both near and broad overlap, and
takes less time.
"""

import time
from pathlib import Path

import xarray as xr

from neighborlab import GammaSmoothedPerplexityNN
from study.maps import SPEARMAN_POINTS, Atlas
from study.smoothing import DEFAULT, LEAN
from study.stored import Experiment, Pieces
from study.timing import hardware


def compute(
    pieces: Pieces, n: int, settings: dict[str, dict], iterations: list[int], spearman_points: int
) -> xr.Dataset:
    atlas = Atlas.of_images("mnist", 0, n)

    def maps(setting: str) -> xr.Dataset:
        start = time.perf_counter()
        rows = GammaSmoothedPerplexityNN(atlas.x, method="exact", n_jobs=-1, **settings[setting])
        searched = time.perf_counter()
        embedding = atlas.embed(rows, iterations)
        done = time.perf_counter()
        return atlas.measure(embedding, spearman_points)[["overlap", "spearman", "purity"]].assign(
            affinity_seconds=searched - start,
            optimization_seconds=done - searched,
            entries=rows.P.nnz,
        )

    return pieces(maps, setting=settings).assign_attrs(hardware=hardware())


EXPERIMENT = Experiment(
    Path(__file__),
    compute,
    data=["mnist"],
    parameters={
        "n": 70_000,
        "settings": {"default": DEFAULT, "lean": LEAN},
        "iterations": [250, 500],
        "spearman_points": SPEARMAN_POINTS,
    },
    probe={"n": 400, "iterations": [10, 10], "spearman_points": 50},
    tolerance=0.01,
)

if __name__ == "__main__":
    EXPERIMENT.make()
