"""Edits to 28 × 28 images, each of which tests one explanation of a gain."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

Edit = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def _blur(images: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter(images, 1.0, axes=(1, 2))


def _deskew(images: np.ndarray) -> np.ndarray:
    """Shear each image until its ink leans neither way."""
    coordinates = np.indices((28, 28)).reshape(2, -1)
    upright = []
    for image in images:
        if np.count_nonzero(image.any(axis=1)) < 2:  # Ink in one row, or none, has no lean.
            upright.append(image)
            continue
        covariance = np.cov(coordinates, aweights=image.ravel())
        lean, middle = covariance[0, 1] / covariance[0, 0], ndimage.center_of_mass(image)[0]
        shear = np.array([[1, 0], [lean, 1]])
        upright.append(ndimage.affine_transform(image, shear, (0, -lean * middle), order=1))
    return np.array(upright)


def _gray_rim(images: np.ndarray) -> np.ndarray:
    """Binarize, then add a rim of half gray that owes nothing to the original gray values."""
    ink = images > 0.5
    plus = ndimage.generate_binary_structure(2, 1)[None]
    return (ink.astype(float) + ndimage.binary_dilation(ink, plus)) / 2


def _noisy_paper(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give each blank pixel a random gray of up to 0.3. The ink stays as it is."""
    return np.where(images == 0, rng.uniform(0, 0.3, images.shape), images)


def _jitter(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.array([np.roll(image, rng.integers(-1, 2, 2), (0, 1)) for image in images])


EDITS: dict[str, Edit] = {
    "original": lambda images, rng: images,
    "binarized": lambda images, rng: (images > 0.5).astype(float),
    "three levels": lambda images, rng: np.rint(2 * images) / 2,
    "gray rim": lambda images, rng: _gray_rim(images),
    "noisy paper": _noisy_paper,
    "varied contrast": lambda images, rng: images * rng.uniform(0.5, 1, (len(images), 1, 1)),
    "shifted": _jitter,
    "blurred": lambda images, rng: _blur(images),
    "deskewed, blurred": lambda images, rng: _blur(_deskew(images)),
}


def edit_images(X: np.ndarray, edit: str, seed: int = 0) -> np.ndarray:
    """Apply one of `EDITS` to rows of pixels in 0..1, and round the result to 8-bit images."""
    if edit not in EDITS:
        raise ValueError(f"edit must be one of {list(EDITS)}, got {edit!r}.")
    X = np.asarray(X, dtype=np.float64)
    if not ((X >= 0) & (X <= 1)).all():
        raise ValueError(
            f"X must hold pixels in 0..1, got {X.min():g} to {X.max():g}. "
            "Divide 8-bit images by 255."
        )
    edited = EDITS[edit](X.reshape(-1, 28, 28), np.random.default_rng(seed))
    return np.rint(edited.clip(0, 1) * 255).reshape(X.shape) / 255
