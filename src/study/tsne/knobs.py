"""Reading `tsne_knobs`: its standard maps, and what each knob gains when it is chosen fairly."""

from typing import Any

import xarray as xr

from neighborlab.intervals import Interval, mean_interval

from .maps import near_and_broad

STANDARD_SHARE = 1 / 3  # Standard t-SNE's perplexity, as a share of its neighbors.
DEFAULT: dict[str, Any] = {"neighbors": 90, "share": STANDARD_SHARE, "gamma": 1.0}
# What stays at its default while a user turns these knobs.
HELD_FIXED = {
    "gamma alone": ["neighbors", "share"],
    "perplexity alone": ["share", "gamma"],
    "perplexity and gamma": ["share"],
    "perplexity and a shorter list": ["gamma"],
}


def summarize(result: xr.Dataset) -> xr.Dataset:
    """Return a result's near and broad overlap, Spearman and purity."""
    return near_and_broad(result.overlap).assign(spearman=result.spearman, purity=result.purity)


def with_standard_lists(knobs: xr.Dataset) -> xr.Dataset:
    """Return the larger maps that list three times their perplexity, by perplexity and gamma."""
    maps = knobs.sel(share=STANDARD_SHARE, size=knobs["size"].max(), drop=True)
    return maps.assign_coords(neighbors=maps.neighbors // 3).rename(neighbors="perplexity")


def over_kinds(values: xr.DataArray) -> Interval:
    """Return the interval over kinds of data, each of which counts once."""
    return mean_interval(values.mean(set(values.dims) - {"dataset"}))


def settings_of(scores: xr.DataArray, knob: str) -> xr.DataArray:
    """Return the scores that a knob can reach, along one dimension `setting`."""
    reachable = scores.sel({name: [DEFAULT[name]] for name in HELD_FIXED[knob]})
    return reachable.stack(setting=list(DEFAULT))


def gain_from(scores: xr.DataArray, knob: str) -> xr.DataArray:
    """Return each kind's gain over the default, under the setting that is best on the other kinds."""
    options = settings_of(scores, knob).mean("draw")
    best_elsewhere = (options.sum("dataset") - options).argmax("setting")
    chosen = options.drop_vars(["setting", *DEFAULT]).isel(setting=best_elsewhere)
    return chosen - scores.sel(DEFAULT, drop=True).mean("draw")
