"""`AutoKNNClassifier` on eight image sets with 1,000 training images, and on all of MNIST.

The eight sets had a part in its design, and so did some of MNIST's test images. The target, committed
with the first design, is 4 points over tuned Euclidean k-NN.
"""

import xarray as xr
from sklearn.svm import SVC

from neighborlab import AutoKNNClassifier, ThresholdedKNNClassifier, ThresholdedKNNClassifierCV
from neighborlab.datasets import load_mnist
from neighborlab.knn.recipes import Choices
from study.knn import numeric
from study.stored import Experiment, Pieces


def compute(
    pieces: Pieces,
    n_sets: int,
    seeds: int,
    most: int,
    full: list[int],
    k: int,
    choices: Choices,
    stand_in: bool,
) -> xr.Dataset:
    models = {
        "Euclidean": ThresholdedKNNClassifierCV(thresholds=[0], exponents=[2]),
        "local scaling": ThresholdedKNNClassifier(k, weighting="linear_rooted", local_scaling=k),
        "auto": AutoKNNClassifier(choices=choices, progress=False),
        "SVC": SVC(),
    }

    def score(images: str, seed: int, model: str) -> xr.Dataset:
        train, test = numeric.split(images, seed, most, stand_in)
        return xr.Dataset({"accuracy": 100 * models[model].fit(*train).score(*test)})

    def all_of_mnist(full_model: str) -> xr.Dataset:
        X, y, queries, truth = load_mnist(*full)
        return xr.Dataset(
            {"wrong": ("digit", models[full_model].fit(X, y).predict(queries) != truth)}
        )

    small = pieces(score, images=numeric.IMAGES[:n_sets], seed=range(seeds), model=models)
    return small.merge(pieces(all_of_mnist, full_model=["local scaling", "auto"]))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=numeric.IMAGES,
    parameters={
        "n_sets": 8,
        "seeds": 3,
        "most": 1000,
        "full": [60_000, 10_000],
        "k": 12,
        "choices": Choices(),
        "stand_in": False,
    },
    probe={"n_sets": 1, "seeds": 1, "most": 130, "full": [150, 100], "stand_in": True},
)

if __name__ == "__main__":
    EXPERIMENT.make()
