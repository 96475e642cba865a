"""Maps of toy shapes whose truth is known, at each perplexity and gamma."""

import matplotlib as mpl
import numpy as np

from neighborlab import sweep_maps
from study.tsne.maps import near_and_broad
from study.tsne.shapes import TOY_SHAPES, count_islands, make_shape

from .controls import Page, packed, readout, select, slider

POINTS = 1500
PERPLEXITIES = [5, 10, 30, 100]
GAMMAS = [0, 0.3, 0.5, 0.7, 1, 1.5, 2]
INSTRUCTIONS = (
    f"Pick a shape, and move the sliders. Each shape has {POINTS:,} points in ten dimensions, "
    "and the left picture shows the two that matter."
)


def build() -> Page:
    truths, colors = [], []
    maps: list[np.ndarray] = []
    measures: list[tuple] = []
    for shape in TOY_SHAPES:
        points, truth = make_shape(shape, POINTS, seed=0)
        swept = sweep_maps(points, PERPLEXITIES, GAMMAS, k_max=90, progress=False)
        embeddings = swept.embedding.values.reshape(-1, POINTS, 2)
        overlap = near_and_broad(swept.overlap)
        truths.append(_fill_the_frame(points[:, :2]))
        colors.append(mpl.colormaps["viridis"](0.87 * truth / max(1, truth.max()), bytes=True))
        maps += map(_fill_the_frame, embeddings)
        islands = map(count_islands, embeddings)
        measures += zip(islands, overlap.near.values.flat, overlap.broad.values.flat, strict=True)

    pictures = (
        f'<div class="picture">{title}<canvas id="{name}" role="img" aria-label="{title}"></canvas></div>'
        for name, title in (("truth", "The truth"), ("map", "The map"))
    )
    body = [
        f'<div class="wide">{INSTRUCTIONS}</div>',
        f'<div class="wide">{select("shape", TOY_SHAPES)}</div>',
        slider("perplexity", PERPLEXITIES, 30),
        slider("gamma", GAMMAS, 1),
        *pictures,
        readout("summary"),
    ]
    return "".join(body), {
        "truths": packed(truths, "<i2"),
        "colors": packed(colors, "u1"),
        "maps": packed(maps, "<i2"),
        "measures": measures,
        "shape": [len(PERPLEXITIES), len(GAMMAS), POINTS],
    }


def _fill_the_frame(points: np.ndarray) -> np.ndarray:
    """Center the points, and scale both axes alike, to whole numbers within 1,000 of zero."""
    centered = points - (points.min(axis=0) + points.max(axis=0)) / 2
    return np.rint(1000 * centered / abs(centered).max())
