"""All 70,000 digits again: from five starts, under exaggeration, and with openTSNE's gradient.

Start 0 is PCA, and the others are random. Their number was fixed before the run.

Predicted: at the exaggeration whose clusters are closest in radius to those of gamma 0.5, near overlap
and purity are higher than at gamma 0.5, and broad overlap is lower. With openTSNE's gradient, the
overlaps at gamma 0.5 are within 0.005 of the paper's.
"""

import xarray as xr

from study.stored import Experiment, Pieces
from study.tsne.maps import SPEARMAN_POINTS, LabeledPoints, density_between

MEASURES = ["overlap", "spearman", "purity", "radius", "separation", "mixing"]


def compute(
    pieces: Pieces,
    n: int,
    starts: int,
    gammas: list[float],
    variants: dict[str, dict],
    protocol: dict,
) -> xr.Dataset:
    points = LabeledPoints.of_images("mnist", 0, n)

    def from_start(start: int) -> xr.Dataset:
        where: dict = {"initialization": "random" if start else "pca", "random_state": start}
        maps = points.sweep([30], gammas, **protocol, **where).squeeze("perplexity", drop=True)
        fours, nines = points.labels == 4, points.labels == 9
        between = [density_between(embedding, fours, nines) for embedding in maps.embedding.values]
        return maps[MEASURES].assign(density_between_4_and_9=("gamma", between))

    def vary(variant: str) -> xr.Dataset:
        found = points.sweep([30], **protocol, **variants[variant])[MEASURES].squeeze(drop=True)
        return found.rename({name: f"variant_{name}" for name in MEASURES})

    return pieces(from_start, start=range(starts)).merge(pieces(vary, variant=variants))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={
        "n": 70_000,
        "starts": 5,
        "gammas": [0.5, 0.9, 1.0, 1.5],
        "variants": {
            "exaggeration 1.2": {"gammas": [1], "exaggeration": 1.2},
            "exaggeration 1.5": {"gammas": [1], "exaggeration": 1.5},
            "openTSNE's gradient": {"gammas": [0.5], "negative_gradient_method": "fft"},
        },
        "protocol": {"iterations": [250, 750], "spearman_points": SPEARMAN_POINTS},
    },
    probe={"n": 400, "starts": 2, "protocol": {"iterations": [10, 10], "spearman_points": 50}},
    tolerance=0.02,
)

if __name__ == "__main__":
    EXPERIMENT.make()
