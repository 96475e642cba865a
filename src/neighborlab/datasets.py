"""The two image data sets that ship with the package. Credits are in `data/README.md`."""

import gzip
from importlib.resources import files
from numbers import Integral

import numpy as np

Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def load_mnist(n_train: int | None = None, n_test: int | None = None) -> Split:
    """Load MNIST's handwritten digits.

    Parameters
    ----------
    n_train : int, optional
        How many training images to take, from the start. All 60,000 by default.
    n_test : int, optional
        Likewise for the 10,000 test images.

    Returns
    -------
    X_train, y_train, X_test, y_test : ndarray
        Images as rows of 784 floats in 0..1, and their labels 0 to 9.

    Examples
    --------
    >>> X_train, y_train, X_test, y_test = load_mnist(n_train=3, n_test=2)
    >>> X_train.shape, y_train.tolist()
    ((3, 784), [5, 0, 4])
    """
    return _load("mnist", n_train, n_test)


def load_fashion_mnist(n_train: int | None = None, n_test: int | None = None) -> Split:
    """Load Fashion-MNIST's garments: up to 1,000 training and 10,000 test images.

    Arguments and results are those of :func:`load_mnist`.
    """
    return _load("fashion-mnist", n_train, n_test)


def _load(folder: str, n_train: int | None, n_test: int | None) -> Split:
    return (*_read(folder, "train", n_train, "n_train"), *_read(folder, "t10k", n_test, "n_test"))


def _read(folder: str, part: str, n: int | None, argument: str) -> tuple[np.ndarray, np.ndarray]:
    data = files("neighborlab") / "data" / folder
    labels = gzip.decompress((data / f"{part}-labels-idx1-ubyte.gz").read_bytes())[8:]
    if n is None:
        n = len(labels)
    if not isinstance(n, Integral) or not 0 <= n <= len(labels):
        raise ValueError(f"{argument} must be a whole number from 0 to {len(labels):,}, got {n!r}.")
    with (data / f"{part}-images-idx3-ubyte.gz").open("rb") as raw, gzip.open(raw) as images:
        pixels = np.frombuffer(images.read(16 + 784 * int(n)), np.uint8)[16:]
    return pixels.reshape(n, 784) / 255, np.frombuffer(labels, np.uint8)[:n].astype(np.int64)
