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


def test_small_noise_is_uniform_within_three_tenths_and_clipped():
    noise = edited("small noise", *np.full((100, 784), 128)) / 255 - 128 / 255
    quartiles = np.quantile(noise, [0, 0.25, 0.5, 0.75, 1])
    assert quartiles == pytest.approx([-0.3, -0.15, 0, 0.15, 0.3], abs=0.006)
    on_black = edited("small noise", *np.zeros((100, 784)))
    assert on_black.min() == 0 and np.mean(on_black == 0) == pytest.approx(0.5, abs=0.01)


def test_rare_noise_inverts_three_pixels_in_a_hundred():
    found = edited("rare noise", *np.full((200, 784), 55))
    assert set(found.ravel()) == {55, 200}
    assert np.mean(found == 200) == pytest.approx(0.03, abs=0.002)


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


def test_deskewing_stands_a_stroke_upright_about_its_middle():
    upright = picture({(row, 10): 255 for row in range(11, 18)})
    found = edited("deskewed", SLANTED, SLANTED[:, ::-1], upright)
    np.testing.assert_array_equal(found, [upright, upright[:, ::-1], upright])


def test_deskewed_then_blurred_is_a_column_of_bells():
    expected = 255 * sum(bell(row, 10) for row in range(11, 18))
    np.testing.assert_allclose(edited("deskewed, blurred", SLANTED)[0], expected, atol=0.51)


@pytest.mark.parametrize(
    ("edit", "pair"), [("unit length", [153, 204]), ("unit ink", [109, 146])]
)  # 3 and 4 are fifths of their length, and sevenths of their sum.
def test_unit_sizes_share_one_scale(edit, pair):
    found = edited(edit, picture({(0, 0): 30, (0, 1): 40}), picture({(0, 0): 9}))
    assert found[:, 0, :2].tolist() == [pair, [255, 0]]


@pytest.mark.parametrize("edit", ["deskewed", "unit length", "unit ink"])
def test_an_image_without_lean_or_size_spoils_nothing(edit):
    blank, dash = picture({}), picture({(5, 7): 255, (5, 8): 255})
    np.testing.assert_array_equal(edited(edit, blank, dash), [blank, dash])
    np.testing.assert_array_equal(edited(edit, blank), [blank])


@pytest.mark.parametrize("edit", EDITS)
def test_edits_give_8_bit_rows_that_the_seed_fixes(edit, digits):
    X = digits[0][:20]
    first, again, other = (edit_images(X, edit, seed) for seed in (1, 1, 2))
    assert first.shape == X.shape and np.isin(first, np.arange(256) / 255).all()
    assert np.array_equal(first, again)
    random = edit in ("small noise", "rare noise", "varied contrast", "shifted")
    assert np.array_equal(first, other) != random


@pytest.mark.parametrize("pixel", [np.uint8(255), 1.01, -0.01, np.nan])
def test_pixels_outside_0_to_1_are_refused(pixel):
    with pytest.raises(ValueError, match=r"X must hold pixels in 0\.\.1, got"):
        edit_images(np.full((1, 784), pixel), "original")


def test_an_unknown_edit_is_refused():
    with pytest.raises(ValueError, match=r"edit must be one of .*got 'sharpened'"):
        edit_images(np.zeros((1, 784)), "sharpened")
