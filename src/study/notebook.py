"""The book's look, and the ways in which a notebook puts computed results on the page."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from IPython.display import Markdown, display
from matplotlib import rc_params_from_file
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from myst_nb import glue

from neighborlab.intervals import Interval, mean_interval

STYLE = Path(__file__).with_name("book.mplstyle")
_PALETTE = rc_params_from_file(STYLE)["axes.prop_cycle"].by_key()["color"]
BLUE, ORANGE, GREEN, RED, PINK, SKY, GRAY = _PALETTE
WEIGHTING_COLORS = {
    "average": GRAY,
    "linear": SKY,
    "linear_rooted": BLUE,
    "reciprocal": ORANGE,
    "reciprocal_rooted": RED,
}


def use_book_style() -> None:
    plt.style.use(STYLE)


def say(text: str) -> None:
    """Show prose, so that its numbers can come from variables."""
    display(Markdown(inspect.cleandoc(text)))


def table(frame: pd.DataFrame) -> None:
    """Show a table whose cells are already formatted."""
    # Read as numbers, "+0.10" would lose its sign and its last digit.
    say(frame.map(str).to_markdown(disable_numparse=True, stralign=None))


def share(name: str, text: str) -> None:
    """Offer a result to the book's Markdown pages."""
    glue(name, text, display=False)


def verdict(label: str, ruling: str, evidence: str) -> str:
    """Fill in a claim's row on the page of verdicts, which links back to this section."""
    share(f"{label}-verdict", ruling)
    share(f"{label}-evidence", " ".join(evidence.split()))
    return ruling


def intervals_by(values: xr.DataArray, dimension: str) -> dict[str, Interval]:
    """Return an interval for each label of `dimension`, over the repeats along the other one."""
    return {
        label: mean_interval(values.sel({dimension: label}))
        for label in values[dimension].values.tolist()
    }


def plot_band(ax: Axes, repeats: xr.DataArray, over: str, **style: Any) -> None:
    """Draw the mean over one dimension against the other, inside its 95% interval."""
    (along,) = set(repeats.dims) - {over}
    mean, low, high = np.transpose([mean_interval(r) for r in repeats.transpose(along, over)])
    (line,) = ax.plot(repeats[along], mean, **style)
    ax.fill_between(repeats[along], low, high, color=line.get_color(), alpha=0.15, linewidth=0)


def plot_intervals(
    ax: Axes, intervals: dict[str, Interval], shift: float = 0, colors: Mapping = {}, **style: Any
) -> None:
    """Draw one labeled row for each interval, top to bottom, beside a line at zero."""
    for row, (name, (mean, low, high)) in enumerate(intervals.items()):
        own: dict[str, Any] = {"color": colors.get(name, BLUE), "fmt": "o"} | style
        ax.errorbar(mean, row + shift, xerr=[[mean - low], [high - mean]], **own)
        style.pop("label", None)
    ax.set_yticks(range(len(intervals)), [name.replace("_", " ") for name in intervals])
    ax.set_ylim(len(intervals) - 0.5, -0.5)
    ax.axvline(0, color=GRAY, linewidth=0.8)


def log_axis(ax: Axes, label: str, ticks: list[float]) -> None:
    """Make the horizontal axis logarithmic, with plain numbers at these ticks."""
    ax.set(xscale="log", xlabel=label)
    ax.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())


def plot_digit(ax: Axes, pixels: np.ndarray, cmap: str = "gray_r", vmax: float = 1) -> None:
    """Draw a row of 784 values as an image."""
    ax.imshow(pixels.reshape(28, 28), cmap=cmap, vmin=0, vmax=vmax, interpolation="nearest")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#cccccc")
