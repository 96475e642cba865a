"""The refined map beside its parts and its rivals, on data that had no part in its design.

These targets were committed with the design. Over standard t-SNE, as a mean over the data sets:
near overlap +0.04, broad overlap +0.015 and global Spearman +0.10. The same signs on all the digits.
"""

import numpy as np
import xarray as xr

from neighborlab import GammaTSNE, NeighborSearch
from study.stored import Experiment, Pieces
from study.tsne.maps import LabeledPoints, measure_placed
from study.tsne.refining import FRESH, make_map, rank_measures
from study.tsne.samples import subsample

OURS = ["standard", "refined", "pull alone", "polish alone", "gamma 0.5", "gamma 0.7", "gamma 1.5"]
SHOWN = ["usps", "satimage"]


def compute(
    pieces: Pieces,
    table_step: int,
    size: int,
    n_new: int,
    n_digits: int,
    iterations: list[int],
    spearman_points: int,
    stand_in: bool,
) -> xr.Dataset:
    variants = OURS if stand_in else [*OURS, "UMAP", "PaCMAP"]  # The tests install neither.
    kept = ["overlap", "spearman", "purity"]

    def fresh(dataset: str) -> xr.Dataset:
        x, labels = subsample(dataset, 0, size + n_new, 1, stand_in)
        points, new = LabeledPoints(x[:size], labels[:size]), x[size:]

        def measure(variant: str) -> xr.Dataset:
            embedding = make_map(variant, points.x, iterations)
            found = points.measure(embedding, spearman_points)[kept]
            found = found.merge(rank_measures(points.x, embedding))
            return found.assign(embedding=(("point", "axis"), embedding.astype(np.float32)))

        def place(refine: bool) -> xr.Dataset:
            early, late = iterations
            tsne = GammaTSNE(refine=refine, early_exaggeration_iter=early, n_iter=late).fit(
                points.x
            )
            true_neighbors = NeighborSearch(points.x).kneighbors(new, 90)[1]
            placed = tsne.embedding_, tsne.transform(new), points.labels, labels[size:]
            found = measure_placed(true_neighbors, *placed)
            return found.rename(overlap="placed_overlap", purity="placed_purity", k="placed_k")

        found = Pieces()(measure, variant=variants).merge(Pieces()(place, refine=[False, True]))
        return found.assign(label=("point", np.unique(points.labels, return_inverse=True)[1]))

    def large(whole: str, large_variant: str) -> xr.Dataset:
        """All the digits, and all the genomes, for which DREAMS has published figures."""
        if whole == "mnist":
            points = LabeledPoints.of_images("mnist", 0, n_digits)
        else:
            points = LabeledPoints(*subsample(whole, 0, n_digits, 1, stand_in))
        found = points.measure(make_map(large_variant, points.x, iterations), spearman_points)[kept]
        return found.rename({name: f"large_{name}" for name in kept})

    result = pieces(fresh, dataset=FRESH[::table_step])
    shown = result[["embedding", "label"]].reindex(dataset=SHOWN).rename(dataset="shown")
    wholes = pieces(large, whole=["mnist", "genomes"], large_variant=["standard", "refined"])
    return result.drop_vars(["embedding", "label"]).merge(shown).merge(wholes)


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=[*FRESH, "mnist", "genomes"],
    parameters={
        "table_step": 1,
        "size": 2000,
        "n_new": 500,
        "n_digits": 70_000,
        "iterations": [250, 750],
        "spearman_points": 2000,
        "stand_in": False,
    },
    probe={
        "table_step": 20,
        "size": 250,
        "n_new": 20,
        "n_digits": 250,
        "iterations": [10, 10],
        "spearman_points": 50,
        "stand_in": True,
    },
    tolerance=0.02,
)

if __name__ == "__main__":
    EXPERIMENT.make()
