"""The data sets that experiments may name. A new one is an entry in `DATA_SETS`."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from neighborlab.datasets import load_fashion_mnist, load_mnist

from . import downloads
from .downloads import Labeled


@dataclass(frozen=True)
class DataSet:
    """All the rows and labels of a data set, and a checksum that changes whenever they do.

    Opening a result calls `checksum`, so it must be quick and download nothing.
    """

    load: Callable[[], Labeled]
    checksum: Callable[[], str]
    is_downloaded: bool = False


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def images(dataset: str, start: int, stop: int) -> Labeled:
    """Return a run of a data set's images and labels, counting the training images first."""
    load, n_train = {"mnist": (load_mnist, 60_000), "fashion": (load_fashion_mnist, 1000)}[dataset]
    X_train, y_train, X_test, y_test = load(min(stop, n_train), max(0, stop - n_train))
    return np.vstack([X_train, X_test])[start:], np.hstack([y_train, y_test])[start:]


def _shipped(dataset: str, n: int, folder: str) -> DataSet:
    def checksum() -> str:
        found = sorted((files("neighborlab") / "data" / folder).iterdir(), key=str)
        return digest(*(file.read_bytes() for file in found if file.name.endswith(".gz")))

    return DataSet(partial(images, dataset, 0, n), checksum)


def _downloaded(prefix: str, load: Callable[[], Labeled], more: str = "") -> DataSet:
    """`more` is whatever decides the rows beside the files, such as the model that embeds them."""
    return DataSet(load, lambda: digest(f"{downloads.hashes(prefix)!r}{more}".encode()), True)


def _idx(folder: str, images: str, labels: str) -> DataSet:
    names = f"{folder}/{images}-idx3-ubyte.gz", f"{folder}/{labels}-idx1-ubyte.gz"
    return _downloaded(f"{folder}/", partial(downloads.idx_images, *names))


def _mixed(name: str, columns: dict[str, Any]) -> DataSet:
    load = partial(downloads.mixed_table, name, **columns)
    return _downloaded(f"rdatasets/{name}.", load, repr(columns))


TABLES = [name.removeprefix("pmlb/").removesuffix(".tsv.gz") for name in downloads.hashes("pmlb/")]
DATA_SETS = {
    "mnist": _shipped("mnist", 70_000, "mnist"),
    "fashion": _shipped("fashion", 11_000, "fashion-mnist"),
    "kmnist": _downloaded("kmnist/", downloads.kmnist),
    "kannada": _idx("kannada", "X_kannada_MNIST_test", "y_kannada_MNIST_test"),
    "dig": _idx("kannada", "X_dig_MNIST", "y_dig_MNIST"),
    "notmnist": _idx("notmnist", "t10k-images", "t10k-labels"),
    "quickdraw": _downloaded("quickdraw/", downloads.quickdraw),
    "usps": _downloaded("usps/", downloads.usps),
    "banking77": _downloaded("banking77/", downloads.banking77, downloads.TEXT_MODEL_REVISION),
    "adult": _downloaded("adult/", downloads.adult),
    "cells": _downloaded("pbmc_facs/", downloads.blood_cells),
    "genomes": _downloaded("genomes1000/", downloads.genomes),
    **{name: _downloaded(f"pmlb/{name}.", partial(downloads.table, name)) for name in TABLES},
    **{
        name: _mixed(name, columns)
        for by_role in downloads.MIXED_TABLES.values()
        for tables in by_role.values()
        for name, columns in tables.items()
    },
}


@lru_cache(maxsize=1)
def distinct_rows(name: str) -> Labeled:
    """Return a data set without the rows whose features repeat an earlier row's."""
    X, y = DATA_SETS[name].load()
    first = ~pd.DataFrame(X).duplicated().to_numpy()
    return X[first], y[first]


def checksums(names: list[str]) -> dict[str, str]:
    """Return today's checksum of each of these data sets."""
    if unknown := sorted(set(names) - set(DATA_SETS)):
        raise ValueError(f"data must name sets from {list(DATA_SETS)}, got {unknown}.")
    return {name: DATA_SETS[name].checksum() for name in sorted(names)}
