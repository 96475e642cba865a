"""Results too slow for a build: computed in resumable pieces, stored whole, checked when opened.

A script under `experiments/` defines `EXPERIMENT`, and its result is the netCDF file of the same
name in `results/`. Opening it compares its parameters and its data's checksums with the script's.
Its group `probe` holds a seconds-long run of the same code, which the tests repeat.
"""

import itertools
import json
import os
import runpy
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from tqdm import tqdm

from . import version1
from .data import checksums, digest

ROOT = Path(__file__).parents[2]  # The checkout, since `study` is never installed from a wheel.
FORMAT_VERSION = 2
_LIBRARIES = ("neighborlab", "numba", "numpy", "openTSNE", "scikit-learn", "scipy", "xarray")


class StoredResultError(RuntimeError):
    """A stored result is missing, damaged or stale."""


class NewerFormatError(StoredResultError):
    """A later release wrote this result, so it is neither read nor replaced."""


class Pieces:
    """Runs a function once for each combination of its arguments, and keeps every answer."""

    def __init__(self, folder: Path | None = None, progress: bool = False) -> None:
        self.folder, self.progress = folder, progress or folder is not None
        self.seconds = 0.0

    def __call__(self, function: Callable[..., xr.Dataset], **axes: Iterable[Any]) -> xr.Dataset:
        """Return the answers as one data set, with a new dimension for each argument."""
        coords = {name: list(values) for name, values in axes.items()}
        grid = np.empty([len(values) for values in coords.values()], dtype=object)
        jobs = zip(np.ndindex(grid.shape), itertools.product(*coords.values()), strict=True)
        for at, values in tqdm(list(jobs), desc=function.__name__, disable=not self.progress):
            grid[at] = self._piece(function, dict(zip(coords, values, strict=True)))
        joined = xr.combine_nested(grid.tolist(), list(coords), data_vars="all", join="outer")
        return joined.assign_coords(coords).transpose(*coords, ...).drop_attrs()

    def _piece(self, function: Callable[..., xr.Dataset], job: dict[str, Any]) -> xr.Dataset:
        if self.folder is None:
            return function(**job)
        path = self.folder / f"{function.__name__}-{digest(repr(job).encode())}.nc"
        try:
            piece = _read(path)
        except StoredResultError:
            start = time.perf_counter()
            piece = function(**job).assign_attrs(seconds=time.perf_counter() - start)
            _write(path, self.folder, {None: piece})
        self.seconds += piece.attrs["seconds"]
        return piece


@dataclass(frozen=True)
class Experiment:
    """A long run, `compute(pieces, **parameters)`, on the `DATA_SETS` that `data` names.

    `parameters` spells out every size, grid and seed: a default that only the full run reaches
    would change unnoticed. `probe` overrides some of them. It shrinks sizes, but keeps every named
    case and takes every branch.
    """

    script: str
    compute: Callable[..., xr.Dataset]
    parameters: dict[str, Any]
    probe: dict[str, Any]
    tolerance: float = 0.0
    data: list[str] = field(default_factory=list)

    @property
    def path(self) -> Path:
        script = Path(self.script).resolve()
        return script.parents[2] / "results" / f"{script.stem}.nc"

    def open(self, group: str | None = None) -> xr.Dataset:
        """Return the stored result, or say what is wrong with it and how to redo it."""
        try:
            result = _read(self.path)
            self._check_identity(result.attrs)
            return result if group is None else _read(self.path, group)
        except NewerFormatError as error:
            raise NewerFormatError(f"results/{self.path.name} {error}") from None
        except StoredResultError as error:
            raise self._error(str(error)) from error

    def check_probe(self) -> None:
        """Repeat the stored short run, and fail if today's code answers differently."""
        if self.open().attrs["format_version"] == 1:
            raise self._error("has format version 1, whose short run cannot show it to be current")
        stored, repeated = _comparable(self.open("probe")), _comparable(self._run_probe())
        try:
            xr.testing.assert_allclose(stored, repeated, self.tolerance, self.tolerance + 1e-9)
        except AssertionError as error:
            raise self._error("is stale: today's code gives another short run") from error

    def make(self) -> None:
        """Compute the result unless it is current, resuming from the pieces of an earlier try."""
        try:
            self.check_probe()
        except NewerFormatError:
            raise
        except StoredResultError:
            print(f"Computing results/{self.path.name}")
            self.redo()
        else:
            print(f"results/{self.path.name} is current")

    def redo(self) -> None:
        """Compute the result. An existing file stays until the new one is whole."""
        probe = self._run_probe()
        # Pieces made with other parameters or by other code land in another folder.
        key = digest(json.dumps(self._identity()).encode(), _checksum(_comparable(probe)).encode())
        folder = self.path.parent / ".pieces" / self.path.stem / key
        folder.mkdir(parents=True, exist_ok=True)
        pieces = Pieces(folder)
        result = self.compute(pieces, **self.parameters).assign_attrs(
            self._identity(),
            format_version=FORMAT_VERSION,
            libraries=json.dumps({name: version(name) for name in _LIBRARIES}),
            running_seconds=round(pieces.seconds, 1),
        )
        _write(self.path, folder, {None: result, "probe": probe.assign_attrs(self._identity())})
        shutil.rmtree(folder.parent)

    def _run_probe(self) -> xr.Dataset:
        return self.compute(Pieces(), **self.parameters | self.probe)

    def _identity(self) -> dict[str, str]:
        return {
            "parameters": json.dumps(self.parameters),
            "probe_parameters": json.dumps(self.probe),
            "data_checksums": json.dumps(checksums(self.data)),
        }

    def _check_identity(self, attrs: dict[str, Any]) -> None:
        today = self._identity()
        stored = version1.identity(attrs, today) if attrs.get("format_version") == 1 else attrs
        for name, expected in today.items():
            if stored.get(name) != expected:
                raise StoredResultError(f"was made with other {name} than its script now has")

    def _error(self, problem: str) -> StoredResultError:
        return StoredResultError(
            f"results/{self.path.name} {problem}. Redo it with: make results NAME={self.path.stem}"
        )


def load_experiment(name: str, root: str | Path = ROOT) -> Experiment:
    """Return the experiment that the script of this name defines."""
    scripts = {path.stem: path for path in Path(root).glob("experiments/*/*.py")}
    if name not in scripts:
        raise ValueError(f"There is no experiment {name!r}, only {sorted(scripts)}.")
    return runpy.run_path(str(scripts[name]))["EXPERIMENT"]


def open_result(name: str, root: str | Path = ROOT) -> xr.Dataset:
    """Return a stored result, checked against its script."""
    return load_experiment(name, root).open()


def rerun(name: str, root: str | Path = ROOT, **changes: Any) -> xr.Dataset:
    """Run an experiment with some parameters changed. The stored result is left alone."""
    experiment = load_experiment(name, root)
    if unknown := sorted(set(changes) - set(experiment.parameters)):
        raise ValueError(
            f"{name} has no parameter {unknown[0]}, only {list(experiment.parameters)}."
        )
    return experiment.compute(Pieces(progress=True), **experiment.parameters | changes)


def _comparable(result: xr.Dataset) -> xr.Dataset:
    """Leave out what differs between machines: timings, and the coordinates of maps."""
    return result[[name for name in result if not str(name).endswith(("seconds", "embedding"))]]


def _checksum(result: xr.Dataset) -> str:
    arrays = [result[name].values for name in sorted(map(str, result.variables))]
    return digest(
        *(repr(a.tolist()).encode() if a.dtype.kind in "OUT" else a.tobytes() for a in arrays)
    )


def _write(path: Path, scratch: Path, groups: dict[str | None, xr.Dataset]) -> None:
    partial = scratch / f"{os.getpid()}.partial"
    for group, data in groups.items():
        packed = {"zlib": True, "shuffle": True, "complevel": 6}
        encoding = {name: packed for name in data if data[name].ndim}
        data.assign_attrs(checksum=_checksum(data)).to_netcdf(
            partial, "a" if group else "w", group=group, engine="h5netcdf", encoding=encoding
        )
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    partial.replace(path)


def _read(path: Path, group: str | None = None) -> xr.Dataset:
    if not path.exists():
        raise StoredResultError("is missing")
    try:
        result = xr.load_dataset(path, group=group, engine="h5netcdf").drop_encoding()
    except Exception as error:  # HDF5 reports damage under many types.
        raise StoredResultError("is damaged") from error
    # First, since a later format may compute its checksum in another way.
    if (found := result.attrs.get("format_version", 0)) > FORMAT_VERSION:
        raise NewerFormatError(
            f"has format version {found}, and this release reads up to {FORMAT_VERSION}. "
            "Open it with a later release."
        )
    if result.attrs.get("checksum") != _checksum(result):
        raise StoredResultError("is damaged")
    return result
