"""The self-tuning k-NN with one choice taken away or added, on all the development data."""

from unittest import mock

import numpy as np
import xarray as xr

from neighborlab.auto import models
from neighborlab.knn.recipes import RECIPES, Choices, Recipe
from study.data import TABLES
from study.knn import mixed, numeric
from study.stored import Experiment, Pieces

DATA = [*mixed.DEVELOPMENT, *TABLES, *numeric.IMAGES]


def without(metric: str) -> Choices:
    return Choices(tuple(recipe for recipe in RECIPES if recipe.metric != metric))


def adding(*recipes: Recipe) -> Choices:
    return Choices((*RECIPES, *recipes))


VARIANTS = {
    "as it is": Choices(),
    "without effects": without("effects"),
    "without the tilt": Choices(),
    "without whitening": without("whitened"),
    "without local scaling": Choices(local_scalings=(0,)),
    "without averaging": Choices(n_best=1),
    "with equal weights": Choices(weightings=("average",)),
    "with relevance too": adding(Recipe("compressed", "relevance", 1)),
    "with plain distances too": adding(
        *(Recipe(units, "plain", p) for units in ("as given", "standardized") for p in (1, 2))
    ),
    "with exponents 0.5 and 8 too": adding(*(Recipe("standardized", "plain", p) for p in (0.5, 8))),
    "with thresholds too": adding(*(Recipe("standardized", "plain", 2, t) for t in (0.25, 1))),
}


def compute(
    pieces: Pieces,
    table_step: int,
    seeds: int,
    most: int,
    variants: dict[str, Choices],
    stand_in: bool,
) -> xr.Dataset:
    def score(table: str, seed: int, variant: str) -> xr.Dataset:
        task = mixed.TASK_OF.get(table, "numeric")
        split = numeric.split if task == "numeric" else mixed.split
        measure = {"classification": "roc_auc", "regression": "r2", "numeric": "accuracy"}[task]
        model = mixed.auto(task, choices=variants[variant])
        damping = np.inf if variant == "without the tilt" else models.DAMPING
        with mock.patch.object(models, "DAMPING", damping):
            found = mixed.scores(model, *split(table, seed, most, stand_in))
        return xr.Dataset({"score": found[measure]})

    return pieces(score, table=DATA[::table_step], seed=range(seeds), variant=variants)


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=DATA,
    parameters={"table_step": 1, "seeds": 2, "most": 1000, "variants": VARIANTS, "stand_in": False},
    probe={"table_step": 18, "seeds": 1, "most": 100, "stand_in": True},
    tolerance=1e-4,
)

if __name__ == "__main__":
    EXPERIMENT.make()
