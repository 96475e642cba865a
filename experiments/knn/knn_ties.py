"""The five votes, and the average with ties to the nearest voter, on the blocks of `knn_blocks`."""

from typing import Any

import numpy as np
import xarray as xr

from neighborlab import choose_setting, sweep
from study.knn.blocks import BLOCKS, COARSE, VOTES, average_nearest_breaks_ties, mnist_block
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces, blocks: int, sizes: list[int], seed: int, grid: dict, votes: dict
) -> xr.Dataset:
    weightings = [*votes["weightings"], average_nearest_breaks_ties]
    axes: dict[str, Any] = grid | votes | {"weightings": weightings, "progress": False}

    def study(block: int) -> xr.Dataset:
        train, *parts = mnist_block(block, sizes, seed)
        seen, fresh = (sweep(*train, *part, **axes) for part in parts)
        chosen = [choose_setting(seen.sel(weighting=[w]), "best") for w in seen.weighting.values]
        tuned = [100 * fresh.sel(setting).item() / sizes[2] for setting in chosen]
        return xr.Dataset({"correct": fresh.astype(np.int32), "tuned": ("weighting", tuned)})

    return pieces(study, block=range(blocks)).assign(n_scored=sizes[2])


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={**BLOCKS, "grid": COARSE, "votes": VOTES},
    probe={"blocks": 2, "sizes": [100, 40, 30]},
)

if __name__ == "__main__":
    EXPERIMENT.make()
