import itertools

import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure

from neighborlab.plots import plot_heatmap, plot_map, plot_overlap


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_heatmap_has_exponent_across_and_threshold_up(ax):
    scores = xr.DataArray(
        [[1, 2], [3, 4], [5, 6]], {"exponent": [np.inf, 1, 2], "threshold": [0, 1]}
    )
    assert plot_heatmap(scores, ax).get_array().tolist() == [[3, 5, 1], [4, 6, 2]]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "inf"]
    assert plot_heatmap(scores[1:2, :1], ax).get_array().tolist() == [[3]]
    with pytest.raises(ValueError, match="threshold and exponent alone"):
        plot_heatmap(scores.expand_dims("k"), ax)


def test_class_names_stay_text(ax):
    names = [r"$\nonsense$", "_under <b>"]
    plot_map([[0, 0], [2, 2], [5, 1]], [names[0], *names], ax)
    ax.figure.draw_without_rendering()
    assert [(t.get_text(), t.get_position()) for t in ax.texts] == [
        (names[0], (1, 1)),
        (names[1], (5, 1)),
    ]


def test_overlap_starts_at_one_neighbor(ax):
    assert plot_overlap({0.5: [0.2, 0.3]}, ax).lines[0].get_xydata().tolist() == [
        [1, 0.2],
        [2, 0.3],
    ]


def test_a_map_takes_a_color_and_names_a_missing_label(ax):
    points = [[0, 0], [2, 2]]
    assert plot_map(points, ax=ax, color="red").get_facecolors().tolist() == [[1, 0, 0, 1]]
    with pytest.raises(ValueError, match=r"labels.*missing in row 1"):
        plot_map(points, ["a", None], ax)


def test_overlap_colors_the_points_on_a_fixed_scale_and_the_names_stay(ax):
    dots = plot_map([[0, 0], [1, 1], [9, 9]], list("aab"), ax, overlap=[0.2, 0.5, 0.4])
    assert dots.get_array().tolist() == [0.2, 0.5, 0.4] and dots.get_clim() == (0, 1)
    assert [text.get_text() for text in ax.texts] == ["a", "b"]
    with pytest.raises(ValueError, match="the column of one k"):
        plot_map([[0, 0], [1, 1]], ax=ax, overlap=np.zeros((2, 5)))


CELLS = [f"CD{i}+/CD45RA+/CD25- $naive$ T cells" for i in range(10)]


@pytest.mark.parametrize("overlap", [None, np.full(200, 0.5)])
def test_long_names_go_in_a_legend_and_nothing_overprints(ax, overlap):
    plot_map(np.random.default_rng(0).normal(size=(200, 2)), CELLS * 20, ax, overlap=overlap)
    ax.figure.draw_without_rendering()
    entries = [text.get_text() for text in ax.get_legend().get_texts()]
    assert entries == [
        f"{text.get_text()}  {name}" for text, name in zip(ax.texts, CELLS, strict=True)
    ]
    boxes = [artist.get_window_extent() for artist in (*ax.texts, ax.get_legend())]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for corner in boxes[-1].get_points())


def test_a_split_class_is_named_where_it_has_points(ax):
    plot_map([[0, 0]] * 10 + [[9, 9]] * 10, ["a"] * 20, ax)
    assert ax.texts[0].get_position() == (0, 0)
