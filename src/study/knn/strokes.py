"""Drawn strokes, in which the classes' spread and the width of the gray edge can be set apart."""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial.distance import cdist

from ..data import Labeled

# The first of the ten classes: its wobble and its size, relative to the other nine's.
FIRST_CLASS = {"alike": (1, 1), "tight": (0.35, 1), "tight and short": (0.35, 0.5)}
_PIXELS = np.indices((28, 28)).reshape(2, -1).T


def ink(path: np.ndarray, edge: float, core: float = 0.9) -> np.ndarray:
    """Draw a path as 784 pixels: solid within `core` pixels of it, then fading over `edge` more."""
    outside = cdist(_PIXELS, path).min(axis=1) - core
    return np.rint(255 * np.clip(1 - outside / edge, 0, 1)) / 255


def draw_strokes(n: int, first_class: str, edge: float, wobble: float, seed: int) -> Labeled:
    """Each class is a curve through five random points, which each image moves by about `wobble`.

    One seed gives the same curves and moves at every edge, and for every kind of first class.
    """
    rng = np.random.default_rng(seed)
    shapes, y = rng.uniform(-8, 8, (10, 5, 2)), rng.integers(10, size=n)
    moves = wobble * rng.normal(size=(n, 5, 2))
    steadiness, size = FIRST_CLASS[first_class]
    shapes[0] *= size
    moves[y == 0] *= steadiness
    curves = make_interp_spline(range(5), 13.5 + shapes[y] + moves, k=2, axis=1)
    return np.array([ink(path, edge) for path in curves(np.linspace(0, 4, 100))]), y
