"""Plots of sweeps and maps. Each draws on the `ax` that it is given, or on the current one."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import NullLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from ._checks import check_column, check_table

# Paul Tol's "muted" scheme, and gray: it stays distinct under the common color blindnesses.
CLASS_COLORS = (
    "#332288", "#88ccee", "#44aa99", "#117733", "#999933",
    "#ddcc77", "#cc6677", "#882255", "#aa4499", "#999999",
)  # fmt: skip
_MOST_NAMED_CLASSES = 30
_MOST_LETTERS_ON_MAP = 40  # With more, names would run into each other.
_COLORS = {"c", "color", "facecolor", "facecolors", "fc"}
_SYNONYMS = dict.fromkeys(_COLORS, "c") | {"lw": "linewidths", "linewidth": "linewidths"}
_GAMMA_COLORS = LinearSegmentedColormap.from_list(
    "gamma",
    [(0, "#7b3294"), (0.25, "#0072b2"), (0.35, "#56b4e9"), (0.499, "#a6d8f5"),
     (0.501, "#f5d08a"), (0.75, "#e69f00"), (1, "#c43c00")],
)  # fmt: skip


def gamma_color(gamma: float) -> Any:
    """Return a gamma's color: black for 1, blue to purple for smoothing, orange for sharpening."""
    return "black" if gamma == 1 else _GAMMA_COLORS(gamma / 2)


def plot_heatmap(scores: xr.DataArray, ax: Axes | None = None, **options: Any) -> QuadMesh:
    """Draw one panel of a sweep, with exponent across and threshold up.

    Unevenly spaced exponents get equal widths, so a log-spaced or infinite one has its place.

    Parameters
    ----------
    scores : xarray.DataArray
        Over `threshold` and `exponent`, such as `correct.sel(weighting="linear", k=5)`.
    ax : Axes, optional
    **options
        For `pcolormesh`. Give panels the same `vmin` and `vmax` to compare them.

    Returns
    -------
    QuadMesh
        To pass to `colorbar`.
    """
    if set(scores.dims) != {"threshold", "exponent"}:
        raise ValueError(f"scores must be over threshold and exponent alone, got {scores.dims}.")
    ax = ax or plt.gca()
    scores = scores.sortby(["threshold", "exponent"]).transpose("threshold", "exponent")
    across = exponents = scores.exponent.values
    if np.isinf(exponents[-1]) or not np.allclose(np.diff(exponents, 2), 0):
        across = np.arange(len(exponents))
        ticks = across[:: -(-len(across) // 5)]
        ax.set_xticks(ticks, [f"{exponents[i]:g}" for i in ticks])
    ax.set(xlabel="exponent", ylabel="threshold")
    options = {"rasterized": True, "cmap": "viridis", **options}
    return ax.pcolormesh(_edges(across), _edges(scores.threshold.values), scores.values, **options)


def _edges(centers: np.ndarray) -> np.ndarray:
    halves = np.diff(centers) / 2 if len(centers) > 1 else np.array([0.5])
    return np.append(
        centers - np.append(halves[0], halves)[: len(centers)], centers[-1] + halves[-1]
    )


def plot_map(
    embedding: ArrayLike,
    labels: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    overlap: ArrayLike | None = None,
    legend: bool | None = None,
    **options: Any,
) -> PathCollection:
    """Draw a map, and name each class where its points are.

    Parameters
    ----------
    embedding : array-like of shape (n_points, 2)
    labels : array-like of shape (n_points,), optional
        Classes. Ten colors are reused in turn, and names are left off past 30 classes.
    ax : Axes, optional
    overlap : array-like of shape (n_points,), optional
        Each point's overlap at one k, from :func:`~neighborlab.neighborhood_overlap`. It colors the
        points in place of their classes, from dark at 0 to yellow at 1.
    legend : bool, optional
        Put a number for each class on the map, and the names in a legend beside it. By default this
        is done if the names are too long to fit on the map.
    **options
        For `scatter`.

    Returns
    -------
    PathCollection
        To pass to `colorbar`.
    """
    points = check_table(embedding, "embedding")
    if points.shape[1] != 2:
        raise ValueError(f"embedding must have 2 columns, got {points.shape[1]}.")
    labels = None if labels is None else check_column(labels, "labels", len(points))
    if overlap is not None and np.shape(overlap) != (len(points),):
        raise ValueError(
            f"overlap must have shape {(len(points),)}, got {np.shape(overlap)}. "
            "Pass `per_point=True` to neighborhood_overlap, and take the column of one k."
        )
    ax = ax or plt.gca()
    size = float(np.clip(12_000 / len(points), 0.3, 25))
    style: dict[str, Any] = {"s": size, "linewidths": 0, "rasterized": True, "c": CLASS_COLORS[0]}
    if labels is not None:
        classes, codes = np.unique(labels, return_inverse=True)
        style["c"] = np.array(CLASS_COLORS)[codes % len(CLASS_COLORS)]
        if len(classes) <= _MOST_NAMED_CLASSES:
            names = [str(name) for name in classes]
            is_long = max(map(len, names)) > 2 and sum(map(len, names)) > _MOST_LETTERS_ON_MAP
            if is_long if legend is None else legend:
                _add_legend(ax, names, has_colors=overlap is None and not _COLORS & set(options))
                names = [str(number) for number in range(1, len(names) + 1)]
            _name_classes(ax, points, names, codes)
    if overlap is not None:
        shares = check_column(overlap, "overlap", len(points))
        style |= {"c": shares, "cmap": "viridis", "vmin": 0, "vmax": 1}
    for given, default in _SYNONYMS.items():
        if given in options:
            style.pop(default, None)
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")
    ax.spines[:].set_visible(False)
    return ax.scatter(points[:, 0], points[:, 1], **style | options)


def _add_legend(ax: Axes, names: list[str], has_colors: bool) -> None:
    colors = [CLASS_COLORS[code % len(CLASS_COLORS)] for code in range(len(names))]
    dots = [Line2D([], [], color=c, marker="o" if has_colors else "", linestyle="") for c in colors]
    entries = [f"{number}  {name}" for number, name in enumerate(names, start=1)]
    # Without colors the right side is left free, for a color bar.
    side = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    side = side if has_colors else {"loc": "center right", "bbox_to_anchor": (0, 0.5)}
    style: dict[str, Any] = {"frameon": False, "fontsize": "small", "handletextpad": 0.2, **side}
    for text in ax.legend(dots, entries, ncols=1 + len(names) // 21, **style).get_texts():
        text.set_parse_math(False)
    figure: Any = ax.figure.figure
    if figure.get_layout_engine() is None:  # Or a saved figure would cut the legend off.
        figure.set_layout_engine("tight")
    figure.get_layout_engine().execute(figure)  # The room that is left decides where numbers fit.


def _name_classes(ax: Axes, points: np.ndarray, names: list[str], codes: np.ndarray) -> None:
    halo = [withStroke(linewidth=3, foreground="white")]
    style: dict[str, Any] = {"ha": "center", "va": "center", "weight": "bold", "parse_math": False}
    # The height of a line of text, in the map's units.
    pixels = 1.4 * plt.rcParams["font.size"] * ax.figure.dpi / 72
    line = pixels * (1.1 * np.ptp(points.astype(float), axis=0) / ax.bbox.size).max()
    taken: list[tuple[float, float, int]] = []
    for code, name in enumerate(names):
        x, middle = _amid(points[codes == code])
        in_the_way = [y for at, y, n in taken if abs(x - at) < 0.4 * line * (n + len(name) + 1)]
        lines = middle + 1.01 * line * np.array(sorted(range(-len(names), len(names) + 1), key=abs))
        y = next((y for y in lines if all(abs(y - other) >= line for other in in_the_way)), middle)
        taken.append((x, y, len(name)))
        ax.text(x, y, name, path_effects=halo, **style)


def _amid(points: np.ndarray) -> np.ndarray:
    """Return the median point, or if a class is split and none of it lies there, its nearest member."""
    median = np.median(points, axis=0)
    distances = np.linalg.norm(points - median, axis=1)
    is_empty = len(points) > 10 and distances.min() > np.median(distances) / 2
    return points[distances.argmin()] if is_empty else median


def plot_overlap(curves: Mapping[float, ArrayLike], ax: Axes | None = None) -> Axes:
    """Draw neighborhood overlap against k, one line for each gamma.

    Parameters
    ----------
    curves : mapping
        From gamma to the result of :func:`~neighborlab.neighborhood_overlap`.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    ax = ax or plt.gca()
    for gamma, overlap in curves.items():
        ks = np.arange(1, np.size(overlap) + 1)
        ax.plot(ks, overlap, color=gamma_color(gamma), label=f"gamma {gamma:g}")
    ax.set(xscale="log", xlabel="neighborhood size k", ylabel="share of neighbors kept")
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.legend(frameon=False)
    return ax
