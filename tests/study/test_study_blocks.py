"""The blocks of MNIST, and the sixth weighting that is run on them."""

import numpy as np
import pytest
import xarray as xr

from neighborlab import ThresholdedKNNClassifier
from neighborlab.datasets import load_mnist
from study.knn.blocks import average_nearest_breaks_ties, mnist_block
from study.stored import load_experiment


def test_blocks_share_no_image_with_each_other_or_with_seeleys_study():
    X, y, _, _ = load_mnist(n_test=0)
    row_of = {hash(image.tobytes()): row for row, image in enumerate(X)}
    rows = []
    for block in range(20):
        parts = mnist_block(block, [1000, 1000, 950], 0)
        assert [len(labels) for _, labels in parts] == [1000, 1000, 950]
        for images, labels in parts:
            rows += [row_of[hash(image.tobytes())] for image in images]
            np.testing.assert_array_equal(labels, y[rows[-len(labels) :]])
    assert sorted(rows) == list(range(1000, 60_000))


@pytest.mark.parametrize("block", [-1, 20])
def test_a_block_that_does_not_exist_is_refused(block):
    with pytest.raises(ValueError, match=f"no block {block} of 2950 images"):
        mnist_block(block, [1000, 1000, 950], 0)


@pytest.mark.parametrize(
    ("labels", "winner"), [("baab", "b"), ("cbaab", "b"), ("bbaaa", "a"), ("ba" + "ab" * 9, "b")]
)
def test_the_nearest_voter_breaks_a_tie_and_nothing_else(labels, winner):
    model = ThresholdedKNNClassifier(len(labels), weighting=average_nearest_breaks_ties)
    assert model.fit(np.c_[: len(labels)], list(labels)).predict([[-1]]) == [winner]


def test_a_contender_is_chosen_on_one_part_and_scored_on_the_other():
    tune = load_experiment("knn_blocks").compute.__globals__["tune"]
    axes = {"weighting": ["average"], "k": [1], "threshold": [0, 0.5], "exponent": [2, 20]}
    choosing = xr.DataArray([[[[5, 7], [6, 9]]]], axes, attrs={"n_scored": 10})
    scoring = xr.DataArray([[[[19, 4], [2, 8]]]], axes, attrs={"n_scored": 20})
    assert tune(choosing, scoring, {}) == [90, 40]
    assert tune(choosing, scoring, {"threshold": [0]}) == [70, 20]
