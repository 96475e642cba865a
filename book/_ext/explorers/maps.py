"""A sample of the full maps, with the mean row and the overlap curve at each gamma."""

import numpy as np
import xarray as xr
from bokeh.models import (
    ColorBar,
    ColumnDataSource,
    LabelSet,
    LinearColorMapper,
    PanTool,
    WheelZoomTool,
)
from bokeh.plotting import figure

from neighborlab import NeighborSearch
from neighborlab.plots import CLASS_COLORS
from neighborlab.tsne.quality import overlap_of_neighbors
from study.stored import open_result
from study.tsne.maps import LabeledPoints

from .controls import PLOT, Page, checkbox, packed, plots, readout, select, slider

POINTS = 20_000
K = 30


def build() -> Page:
    result = open_result("tsne_mnist_gamma")
    # Each map is shown at its own scale, since only shapes can be compared.
    maps = result.embedding - result.embedding.mean("point")
    maps = (maps / abs(maps).max(["point", "axis"])).transpose("gamma", "axis", "point").values
    digit = result.digit.values
    centers = np.stack([np.median(maps[..., digit == d], axis=2) for d in range(10)], axis=2)
    true = _neighbors(LabeledPoints.of_images("mnist", 0, len(digit)).x)
    kept = [overlap_of_neighbors(true, _neighbors(e), True)[:, -1] for e in result.embedding.values]

    buttons = "".join(
        f'<button name="{name}">{name}</button>' for name in ("zoom in", "zoom out", "reset")
    )
    row = _curve("row", result.mean_row, "Each neighbor's pull", "neighbor's rank")
    overlap = _curve("overlap", result.overlap, "Neighbors kept", "neighborhood size")
    controls = [
        slider("gamma", result.gamma.values, 1),
        select("color", ["digit", "neighbors kept"]),
        checkbox("only 4 and 9"),
        f'<div class="buttons">{buttons}</div>',
        readout("summary"),
    ]
    body = [
        f'<div class="controls">{"".join(controls)}</div>',
        plots({"plot": _map(), "row": row, "overlap": overlap}),
    ]
    return "".join(body), {
        "maps": packed(maps[..., :POINTS], "<f4"),
        "kept": packed(kept, "<f4"),
        "digits": digit[:POINTS].tolist(),
        "centers": centers.tolist(),
        "row": result.mean_row.values.tolist(),
        "overlap": result.overlap.values.tolist(),
        "k": K,
    }


def _neighbors(points: np.ndarray) -> np.ndarray:
    """The drawn points' neighbors among all the points. Each finds itself first."""
    return NeighborSearch(points).kneighbors(points[:POINTS], K + 1)[1][:, 1:]


def _map() -> figure:
    square = {"width": 600, "height": 600, "x_range": (-1, 1), "y_range": (-1, 1)}
    plot = figure(name="map", **square, **PLOT | {"sizing_mode": "scale_width"})
    plot.axis.visible = plot.grid.visible = False
    zoom = WheelZoomTool(modifiers={"ctrl": True})  # The bare wheel scrolls the page.
    plot.add_tools(PanTool(), zoom)
    plot.toolbar.active_scroll = zoom
    points = ColumnDataSource({"x": [], "y": [], "digit": [], "overlap": []}, name="points")
    scales = {
        "digit": LinearColorMapper(palette=CLASS_COLORS, low=-0.5, high=9.5),
        "overlap": LinearColorMapper(palette="Viridis256", low=0, high=1),
    }
    for field, scale in scales.items():
        paint = {"fill_color": {"field": field, "transform": scale}, "line_color": None}
        plot.scatter("x", "y", size=2.5, source=points, name=f"by {field}", **paint)
    plot.add_layout(ColorBar(color_mapper=scales["overlap"], name="key", height=10), "below")
    names = ColumnDataSource({"x": [], "y": [], "text": []}, name="names")
    plot.scatter("x", "y", size=20, source=names, color="white")
    tag = {"text_color": "black", "text_font_style": "bold"}
    plot.add_layout(
        LabelSet(
            x="x",
            y="y",
            text="text",
            source=names,
            text_align="center",
            text_baseline="middle",
            **tag,
        )
    )
    return plot


def _curve(name: str, curves: xr.DataArray, title: str, across: str) -> figure:
    standard = curves.sel(gamma=1).values
    axes = {
        "x_axis_type": "log",
        "x_axis_label": across,
        "y_range": (0, 1.05 * curves.max().item()),
    }
    plot = figure(height=210, min_border_left=36, title=title, name=f"{name} plot", **axes, **PLOT)
    source = ColumnDataSource({"x": np.arange(1, len(standard) + 1), "y": standard}, name=name)
    plot.line(source.data["x"], standard, color="gray", line_dash="dashed")
    plot.line("x", "y", source=source, color="#0072b2", line_width=3)
    return plot
