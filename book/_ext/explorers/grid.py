"""Every cell of Seeley's grid, on both data sets and both sets of images."""

import numpy as np
from bokeh.models import ColorBar, ColumnDataSource, FixedTicker, LogColorMapper
from bokeh.palettes import Viridis256
from bokeh.plotting import figure

from study.stored import open_result

from .controls import PLOT, Page, packed, plots, readout, select, slider

# Color follows the logarithm of one plus the points below the best, so that a fall of two points
# and a fall of forty both show.
TICKS = [1, 3, 11, 31, 81]


def build() -> Page:
    result = open_result("knn_held_out")
    correct = result.correct.transpose(
        "dataset", "images", "weighting", "k", "threshold", "exponent"
    )
    scored = result.n_scored.transpose("dataset", "images").values.ravel()
    tops = 100 * correct.values.reshape(len(scored), -1).max(axis=1) / scored

    plot = figure(height=420, x_range=(0.05, 20.05), y_range=(-0.005, 1.005), name="panel", **PLOT)
    plot.xaxis.axis_label, plot.yaxis.axis_label = "exponent", "threshold"
    colors = LogColorMapper(palette=Viridis256[::-1], low=1, high=101, name="colors")
    cells = ColumnDataSource({"image": [np.ones(correct.shape[-2:])]}, name="cells")
    plot.image("image", x=0.05, y=-0.005, dw=20, dh=1.01, source=cells, color_mapper=colors)
    picked = ColumnDataSource({"x": [2], "y": [0]}, name="picked")
    for color, width in (("white", 4), ("black", 2)):
        ring = {"size": 14, "fill_color": None, "line_color": color, "line_width": width}
        plot.scatter("x", "y", source=picked, level="overlay", **ring)
    key = ColorBar(color_mapper=colors, ticker=FixedTicker(ticks=TICKS), name="key")
    key.title = "accuracy (%)"
    plot.add_layout(key, "below")

    body = [
        select("data", ["MNIST", "Fashion-MNIST"]),
        select("images", ["1,000 for choosing", "9,000 held out"]),
        select("weighting", [w.replace("_", " ") for w in correct.weighting.values], start=2),
        slider("k", correct.k.values, 12),
        slider("threshold", correct.threshold.values, 0),
        slider("exponent", correct.exponent.values, 2),
        readout("cell"),
        plots({"wide plot": plot}),
        readout("best"),
    ]
    # Neighboring cells differ little, so their steps pack far smaller than their values.
    steps = np.diff(correct.values.ravel().astype(int), prepend=0)
    data = {"steps": packed(steps, "<i2"), "shape": correct.shape, "ticks": TICKS}
    return "".join(body), data | {"scored": scored.tolist(), "tops": tops.tolist()}
