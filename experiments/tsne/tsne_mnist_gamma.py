"""All 70,000 digits at perplexity 30 and nine gammas, under the paper's protocol."""

import numpy as np
import xarray as xr
from scipy.stats import spearmanr

from neighborlab import bandwidths, effective_perplexity, gamma_rows
from study.stored import Experiment, Pieces
from study.tsne.maps import SPEARMAN_POINTS, LabeledPoints


def compute(
    pieces: Pieces,
    n: int,
    perplexity: int,
    gammas: list[float],
    iterations: list[int],
    seed: int,
    spearman_points: int,
) -> xr.Dataset:
    points = LabeledPoints.of_images("mnist", 0, n)

    def maps(gamma: float) -> xr.Dataset:
        found = points.sweep([perplexity], [gamma], iterations, spearman_points, random_state=seed)
        found = found.squeeze(drop=True).rename(
            effective_perplexity="median_effective_perplexity",
            cpu_seconds="optimization_cpu_seconds",
        )
        extent = (found.embedding.max("point") - found.embedding.min("point")).max("axis")
        return found.assign(extent=extent.astype(float))

    def rows(gamma: float) -> xr.Dataset:
        distances = points.index(3 * perplexity).distances
        smoothed = gamma_rows(distances, perplexity, gamma)
        effective = effective_perplexity(smoothed)
        predictors = {
            "top-5 mass": gamma_rows(distances, perplexity)[:, :5].sum(axis=1),
            "bandwidth": bandwidths(distances, perplexity),
        }
        varies = gamma not in (0, 1)
        rhos = [
            spearmanr(effective, v).statistic if varies else np.nan for v in predictors.values()
        ]
        percents = {"percentile": np.arange(1, 100)}
        return xr.Dataset(
            {
                "mean_row": xr.DataArray(
                    smoothed.mean(axis=0), {"rank": np.arange(1, 3 * perplexity + 1)}
                ),
                "top5_mass": xr.DataArray(
                    np.percentile(smoothed[:, :5].sum(axis=1), percents["percentile"]), percents
                ),
                "effective_perplexity": xr.DataArray(
                    np.percentile(effective, percents["percentile"]), percents
                ),
                "correlation": xr.DataArray(rhos, {"predictor": list(predictors)}),
            }
        )

    result = pieces(maps, gamma=gammas).merge(pieces(rows, gamma=gammas))
    return result.assign(digit=("point", points.labels.astype(np.int8)))


EXPERIMENT = Experiment(
    __file__,
    compute,
    data=["mnist"],
    parameters={
        "n": 70_000,
        "perplexity": 30,
        "gammas": [0.0, 0.3, 0.5, 0.7, 0.9, 1.0, 1.2, 1.5, 2.0],
        "iterations": [250, 750],
        "seed": 0,
        "spearman_points": SPEARMAN_POINTS,
    },
    probe={"n": 400, "iterations": [10, 10], "spearman_points": 50},
    tolerance=0.01,
)

if __name__ == "__main__":
    EXPERIMENT.make()
