"""Seven rivals on the mixed confirmation tables, and the strongest of them on 5,000 rows."""

import xarray as xr

from study.knn import mixed
from study.stored import Experiment, Pieces

RIVALS = ["grid search", "linear", "tuned linear", "random forest", "tuned boosting", "NCA"]


def compute(
    pieces: Pieces,
    table_step: int,
    seeds: int,
    most: int,
    large_seeds: int,
    large: int,
    stand_in: bool,
) -> xr.Dataset:
    catboost = [] if stand_in else ["CatBoost"]  # The tests do not install it.

    def score(name: str, seed: int, models: list[str], n_rows: int) -> xr.Dataset:
        task, parts = mixed.TASK_OF[name], mixed.split(name, seed, n_rows, stand_in)
        models = [model for model in models if (model, task) != ("NCA", "regression")]
        found = [mixed.scores(mixed.rival(model, task, seed), *parts) for model in models]
        return xr.concat(found, xr.DataArray(models, dims="model"))

    def on_small(table: str, seed: int) -> xr.Dataset:
        return score(table, seed, RIVALS + catboost, most)

    def on_large(large_table: str, large_seed: int) -> xr.Dataset:
        found = score(large_table, large_seed, ["tuned linear", "tuned boosting", *catboost], large)
        return found.rename({name: f"large_{name}" for name in ["model", *mixed.MEASURES]})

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
        "stand_in": False,
    },
    probe={
        "table_step": 30,
        "seeds": 1,
        "most": 130,
        "large_seeds": 1,
        "large": 130,
        "stand_in": True,
    },
    tolerance=0.05,  # NCA's optimizer takes another path on another processor.
)

if __name__ == "__main__":
    EXPERIMENT.make()
