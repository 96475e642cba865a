"""Each image edit, on pictures whose edited form is known. Gray levels run from 0 to 255."""

import numpy as np
import pytest

from study.knn.edits import EDITS, edit_images


def picture(levels):
    image = np.zeros((28, 28))
    for at, level in levels.items():
        image[at] = level
    return image


def edited(edit, *images, seed=0):
    X = np.reshape(images, (len(images), 784)) / 255
    return np.rint(edit_images(X, edit, seed) * 255).reshape(-1, 28, 28)


def bell(row, column):
    """The normal density of width one pixel, around a pixel."""
    rows, columns = np.indices((28, 28))
    return np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / 2) / (2 * np.pi)


SLANTED = picture({(14 + i, 10 + i): 255 for i in range(-3, 4)})


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("original", [0, 63, 64, 127, 128, 191, 192, 255]),
        ("binarized", [0, 0, 0, 0, 255, 255, 255, 255]),
        ("three levels", [0, 0, 128, 128, 128, 128, 255, 255]),
    ],
)
def test_gray_levels_on_both_sides_of_each_step(edit, expected):
    image = np.resize([0, 63, 64, 127, 128, 191, 192, 255], 784)
    assert edited(edit, image).ravel().tolist() == expected * 98


def test_the_gray_rim_is_a_plus_that_stays_in_its_own_image():
    rim = dict.fromkeys([(4, 7), (6, 7), (5, 6), (5, 8)], 128)
    found = edited("gray rim", picture({(5, 7): 128, (20, 20): 127}), picture({}))
    np.testing.assert_array_equal(found, [picture(rim | {(5, 7): 255}), picture({})])


def test_noise_lands_on_the_paper_alone():
    X = np.resize([0, 0.2, 1, 1], (20, 784))
    noisy, is_paper = edit_images(X, "noisy paper"), X == 0
    assert np.array_equal(noisy[~is_paper], X[~is_paper])
    assert noisy[is_paper].max() < 0.302 and noisy[is_paper].mean() == pytest.approx(0.15, abs=0.01)


def test_varied_contrast_dims_each_whole_image_by_up_to_a_half():
    found = edited("varied contrast", *[picture({(0, 0): 255, (9, 9): 102})] * 2000)
    assert np.quantile(found[:, 0, 0], [0, 0.5, 1]) == pytest.approx([128, 191, 255], abs=4)
    assert found[:, 9, 9] == pytest.approx(0.4 * found[:, 0, 0], abs=0.7)


def test_shifts_move_whole_images_by_at_most_one_pixel_each_way():
    found = edited("shifted", *[picture({(5, 7): 255, (9, 20): 100})] * 200)
    steps = (-1, 0, 1)
    moved = [picture({(5 + a, 7 + b): 255, (9 + a, 20 + b): 100}) for a in steps for b in steps]
    assert {image.tobytes() for image in found} == {image.tobytes() for image in moved}


def test_a_blurred_dot_is_a_bell_that_stays_in_its_own_image():
    found = edited("blurred", picture({(10, 15): 255}), picture({}))
    np.testing.assert_array_equal(found, [np.rint(255 * bell(10, 15)), picture({})])


def test_deskewed_then_blurred_is_a_column_of_bells():
    expected = 255 * sum(bell(row, 10) for row in range(11, 18))
    np.testing.assert_allclose(edited("deskewed, blurred", SLANTED)[0], expected, atol=0.51)


def test_an_image_without_a_slant_is_only_blurred():
    blank, dash = picture({}), picture({(5, 7): 255, (5, 8): 255})
    np.testing.assert_array_equal(
        edited("deskewed, blurred", blank, dash), edited("blurred", blank, dash)
    )


@pytest.mark.parametrize("edit", EDITS)
def test_edits_give_8_bit_rows_that_the_seed_fixes(edit, digits):
    X = digits[0][:20]
    first, again, other = (edit_images(X, edit, seed) for seed in (1, 1, 2))
    assert first.shape == X.shape and np.isin(first, np.arange(256) / 255).all()
    assert np.array_equal(first, again)
    random = edit in ("noisy paper", "varied contrast", "shifted")
    assert np.array_equal(first, other) != random


@pytest.mark.parametrize("pixel", [np.uint8(255), 1.01, -0.01, np.nan])
def test_pixels_outside_0_to_1_are_refused(pixel):
    with pytest.raises(ValueError, match=r"X must hold pixels in 0\.\.1, got"):
        edit_images(np.full((1, 784), pixel), "original")


def test_an_unknown_edit_is_refused():
    with pytest.raises(ValueError, match=r"edit must be one of .*got 'sharpened'"):
        edit_images(np.zeros((1, 784)), "sharpened")
