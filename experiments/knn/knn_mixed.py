"""The self-tuning k-NN on the mixed confirmation tables, on the splits of `knn_mixed_rivals`.

Its design was fixed on other tables. These targets were committed with it, before it was scored here:

- ROC AUC at least 1 point above default CatBoost's, and above logistic regression's.
- R² at least 5 points above the grid search's, and above the default forest's and CatBoost's.

We also expect it to lose its lead over CatBoost on 5,000 rows.
"""

import xarray as xr

from neighborlab.knn.recipes import Choices
from study.knn import mixed
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces,
    table_step: int,
    seeds: int,
    most: int,
    large_seeds: int,
    large: int,
    choices: Choices,
    stand_in: bool,
) -> xr.Dataset:
    def score(name: str, seed: int, n_rows: int) -> xr.Dataset:
        model = mixed.auto(mixed.TASK_OF[name], choices=choices)
        return mixed.scores(model, *mixed.split(name, seed, n_rows, stand_in))

    def on_small(table: str, seed: int) -> xr.Dataset:
        return score(table, seed, most)

    def on_large(large_table: str, large_seed: int) -> xr.Dataset:
        found = score(large_table, large_seed, large)
        return found.rename({name: f"large_{name}" for name in mixed.MEASURES})

    small = pieces(on_small, table=mixed.CONFIRMATION[::table_step], seed=range(seeds))
    large_tables = mixed.LARGE[::table_step]
    return small.merge(pieces(on_large, large_table=large_tables, large_seed=range(large_seeds)))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=mixed.CONFIRMATION,
    parameters={
        "table_step": 1,
        "seeds": 5,
        "most": 1000,
        "large_seeds": 3,
        "large": 5000,
        "choices": Choices(),
        "stand_in": False,
    },
    probe={"table_step": 30, "seeds": 1, "most": 200, "large_seeds": 1, "stand_in": True},
    tolerance=1e-4,
)

if __name__ == "__main__":
    EXPERIMENT.make()
