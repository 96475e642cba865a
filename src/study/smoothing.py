"""The rules that choose gamma, the maps that it is set against, and what was predicted of them."""

import json

import numpy as np
import xarray as xr
from openTSNE.affinity import Affinities, FixedSigmaNN, Multiscale, Uniform

from neighborlab import GammaSmoothedPerplexityNN, bandwidths
from neighborlab.intervals import Interval, mean_interval

from .claims import LESS, MARGIN, MORE, Region
from .maps import Atlas, near_and_broad
from .samples import KINDS, overlap_correction

DEFAULT = {"perplexity": 30, "gamma": 1.0}
# Interpolated from `tsne_equal_cost`: the lowest perplexity there that can match the default.
LEAN = {"perplexity": 10, "gamma": 0.6}

# Each is judged on every kind of data: (a map, the map subtracted from it, the measure).
PREDICTIONS = {
    ("10, 0.5", "60, 1", "near"): MORE,
    ("10, 0.5", "60, 1", "broad"): MORE,
    ("10, 0.5", "10, 1", "broad"): Region(low=0.02),
    ("10, 0.5", "uniform 15", "near"): MORE,
    ("10, 0.5", "cut 10 0.5", "near"): Region(-MARGIN, MARGIN),
    ("10, 0.5", "cut 10 0.5", "broad"): Region(-MARGIN, MARGIN),
    ("exaggeration 1.2", "30, 1", "broad"): Region(high=MARGIN),
    ("30, 0.7", "matched 30 0.7", "near"): LESS,
    ("30, 0.7", "matched 30 0.7", "broad"): MORE,
}


def summarize(result: xr.Dataset, prefix: str = "") -> xr.Dataset:
    """Return a result's near and broad overlap, Spearman and purity, or with "rival_", its rivals'."""
    others = {name: result[prefix + name] for name in ("spearman", "purity")}
    return near_and_broad(result[f"{prefix}overlap"]).assign(others)


def named_map(result: xr.Dataset, name: str) -> xr.Dataset:
    """Return the measures of a rival in `tsne_equal_cost`, or of "perplexity, gamma"."""
    if name in result.rival:
        return summarize(result.sel(rival=name, drop=True), "rival_")
    perplexity, gamma = map(float, name.split(","))
    return summarize(result.sel(perplexity=perplexity, gamma=gamma, drop=True))


def over_kinds(values: xr.DataArray) -> Interval:
    """Return the interval over kinds of data, each of which counts once."""
    return mean_interval(values.mean("draw"))


def within_kinds(values: xr.DataArray, result: xr.Dataset) -> dict[str, Interval]:
    """Return each kind's interval over its subsamples, widened where they share rows."""
    size, rows = json.loads(result.parameters)["size"], result.rows.isel(draw=0).to_series()
    return {
        KINDS[kind]: mean_interval(
            values.sel(dataset=kind), overlap_correction(n, size, values.sizes["draw"])
        )
        for kind, n in rows.items()
    }


def gamma_for(perplexity: xr.DataArray, k: xr.DataArray) -> xr.DataArray:
    """The book's rule for keeping k neighbors. It was fitted to `tsne_subsets_grid` alone."""
    return (perplexity / (2 * k)).clip(max=1.5)


def preferred(scores: xr.Dataset) -> dict[str, float]:
    """Return the setting, no costlier than the default, whose smaller mean gain over it is largest."""
    gains = (scores[["near", "broad"]] - scores.sel(DEFAULT, drop=True)).mean(["dataset", "draw"])
    smaller = gains.to_dataarray().min("variable").sel(perplexity=slice(DEFAULT["perplexity"]))
    best = smaller.isel(smaller.argmax(...))
    return {name: best[name].item() for name in DEFAULT}


def rival_map(
    atlas: Atlas, rival: str, iterations: list[int], symmetrize: str = "max"
) -> np.ndarray:
    """Make a map that a name such as "exaggeration 1.2" or "multiscale 5+80" describes.

    "matched 30 0.7" is standard t-SNE at the median effective perplexity of perplexity 30 and gamma
    0.7. "cut 30 0.7" is the same, cut off at the 90 neighbors that the smoothed map has.
    `symmetrize` is for uniform affinities.
    """
    family, *numbers = rival.replace("+", " ").split()
    values = [float(number) for number in numbers]
    affinities = _rival_affinities(atlas, family, values, symmetrize)
    exaggeration = values[0] if family == "exaggeration" else None
    return np.asarray(atlas.embed(affinities, iterations, exaggeration=exaggeration))


def _rival_affinities(
    atlas: Atlas, family: str, values: list[float], symmetrize: str
) -> Affinities:
    if family == "multiscale":
        return Multiscale(knn_index=atlas.index(3 * max(values)), perplexities=values)
    if family == "uniform":
        return Uniform(knn_index=atlas.index(values[0]), symmetrize=symmetrize)
    if family == "bandwidth":  # A multiple of the median bandwidth at perplexity 30.
        sigma = values[0] * np.median(bandwidths(atlas.index(90).distances, 30))
        return FixedSigmaNN(knn_index=atlas.index(90), sigma=sigma, k=90)
    if family in ("matched", "cut"):
        perplexity = atlas.matched_perplexity(*values)
        index = atlas.index(3 * (values[0] if family == "cut" else perplexity))
        return GammaSmoothedPerplexityNN(knn_index=index, perplexity=perplexity)
    if family == "gamma":
        return atlas.affinities(*values)
    if family not in ("perplexity", "exaggeration"):
        raise ValueError(f"There is no rival {family!r}.")
    return atlas.affinities(values[0] if family == "perplexity" else DEFAULT["perplexity"], gamma=1)
