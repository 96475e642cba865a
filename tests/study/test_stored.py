"""The stored results are current, and the machinery that keeps them so works."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys

import h5netcdf
import numpy as np
import pytest
import xarray as xr

import neighborlab.datasets
from neighborlab import ThresholdedKNNClassifierCV, sweep
from study import data
from study.knn import blocks
from study.stored import (
    FORMAT_VERSION,
    ROOT,
    StoredResultError,
    load_experiment,
    open_result,
    rerun,
)
from study.tsne import samples

NAMES = sorted(p.stem for p in ROOT.glob("experiments/*/*.py"))
VERSION_1 = ROOT / "tests" / "data" / "version1.nc"

TOY = """
import os
import xarray as xr
from study.stored import Experiment

def compute(pieces, n):
    def square(i):
        print("computing", i, flush=True)
        if str(i) == os.environ.get("DIE_AT"):
            os._exit(9)
        return xr.Dataset({"square": i * i})
    return pieces(square, i=range(n))

EXPERIMENT = Experiment(__file__, compute, {"n": 4}, {"n": 1})
if __name__ == "__main__":
    EXPERIMENT.make()
"""


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "experiments" / "knn").mkdir(parents=True)
    (tmp_path / "experiments" / "knn" / "toy.py").write_text(TOY)
    return load_experiment("toy", tmp_path)


@pytest.fixture
def data_read(monkeypatch):
    """The names of the data sets that are read during the test."""
    read = set()

    def spy(load, name_of):
        return lambda *arguments: read.add(name_of(*arguments)) or load(*arguments)

    shipped = spy(neighborlab.datasets._load, lambda folder, *_: folder.removesuffix("-mnist"))
    monkeypatch.setattr(neighborlab.datasets, "_load", shipped)
    for name, entry in data.DATA_SETS.items():
        load = spy(entry.load, lambda name=name: name)
        monkeypatch.setitem(data.DATA_SETS, name, dataclasses.replace(entry, load=load))
    blocks._training_digits.cache_clear()
    samples.pool.cache_clear()
    return read


@pytest.fixture
def version_1(toy):
    """An experiment whose file is `knn_explanations.nc` as format version 1 released it."""
    toy.path.parent.mkdir()
    shutil.copy(VERSION_1, toy.path)
    recorded = json.loads(xr.load_dataset(VERSION_1).parameters)
    return dataclasses.replace(toy, parameters=recorded | {"recorded_later": 1}, data=["mnist"])


def change_data(monkeypatch, name):
    changed = dataclasses.replace(data.DATA_SETS[name], checksum=lambda: "changed")
    monkeypatch.setitem(data.DATA_SETS, name, changed)


def set_attributes(path, **attributes):
    with h5netcdf.File(path, "a") as file:
        file.attrs.update(attributes)


def words(value):
    """Every name in some parameters, however deeply nested."""
    if isinstance(value, dict):
        return words(list(value.items()))
    if isinstance(value, list | tuple):
        return set().union(*map(words, value))
    return {value} if isinstance(value, str) else set()


@pytest.mark.parametrize("name", NAMES)
def test_todays_code_repeats_the_stored_short_run_on_the_data_it_names(name, data_read):
    experiment = load_experiment(name)
    experiment.check_probe()
    # A probe downloads nothing. Where it takes stand-ins, it may read no data set at all.
    shipped = {name for name in experiment.data if not data.DATA_SETS[name].is_downloaded}
    if name in ("tsne_rare_cells", "tsne_refined_checks"):  # Their stand-ins are cut from MNIST.
        assert data_read == {"mnist"}
    else:
        assert data_read == shipped or (experiment.probe.get("stand_in") and data_read < shipped)


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("benchmark")])
def test_a_probe_keeps_every_named_case_and_every_gamma(name):
    experiment = load_experiment(name)
    full, short = experiment.parameters, experiment.parameters | experiment.probe
    for key in full:
        assert words(short[key]) == words(full[key]), key
    assert short.get("gammas") == full.get("gammas")


def test_the_recorded_grids_are_still_the_packages_defaults():
    X = np.linspace(0, 1, 1000)[:, None]
    y = np.arange(1000) % 2
    swept = sweep(X[::37], y[::37], X[:1], y[:1], progress=False)
    assert {f"{d}s": swept[d].values.tolist() for d in swept.dims} == blocks.WHOLE | blocks.VOTES
    scores = ThresholdedKNNClassifierCV(thresholds=[0]).fit(X, y).cv_scores_
    recorded = json.loads(open_result("knn_blocks").parameters)["leave_one_out_grid"]
    assert {f"{d}s": scores[d].values.tolist() for d in ("k", "exponent")} == recorded


def test_the_full_sweep_meets_the_published_errors():
    nearest = open_result("mnist_full_sweep").correct.sel(weighting="average", k=1, threshold=0)
    assert (10_000 - nearest.sel(exponent=[2, 3])).values.tolist() == [309, 283]


def test_the_results_stay_small():
    assert sum(path.stat().st_size for path in ROOT.glob("results/*.nc")) < 30e6


def test_a_killed_run_leaves_no_file_and_resumes(toy, capsys):
    killed = subprocess.run([sys.executable, toy.script], env=os.environ | {"DIE_AT": "3"})
    assert killed.returncode == 9 and not toy.path.exists()
    toy.make()
    computed = [line[-1] for line in capsys.readouterr().out.splitlines() if "computing" in line]
    assert computed == ["0", "3"]  # The probe, and the one missing piece.
    assert xr.load_dataset(toy.path).square.values.tolist() == [0, 1, 4, 9]


def test_every_fault_names_the_file_and_the_command(toy):
    def refuses(check, fault):
        message = f"results/toy.nc {fault}.* make results NAME=toy"
        with pytest.raises(StoredResultError, match=message):
            check()

    refuses(toy.open, "is missing")
    toy.make()
    refuses(dataclasses.replace(toy, parameters={"n": 5}).open, "was made with other parameters")
    changed = dataclasses.replace(toy, compute=lambda pieces, n: toy.compute(pieces, n) + 1)
    refuses(changed.check_probe, "is stale")
    whole = toy.path.read_bytes()
    (xr.load_dataset(toy.path) + 1).assign_attrs(toy.open().attrs).to_netcdf(toy.path)
    refuses(toy.open, "is damaged")
    toy.path.write_bytes(whole[: len(whole) // 2])
    refuses(toy.open, "is damaged")
    toy.make()
    assert toy.open().square.values.tolist() == [0, 1, 4, 9]


def test_a_result_depends_on_the_data_it_names_and_no_other(toy, monkeypatch):
    toy = dataclasses.replace(toy, data=["mnist", "usps"])
    toy.make()
    change_data(monkeypatch, "fashion")
    assert list(json.loads(toy.open().data_checksums)) == ["mnist", "usps"]
    change_data(monkeypatch, "usps")
    with pytest.raises(StoredResultError, match="other data_checksums"):
        toy.open()


def test_a_version_1_file_opens_whole(version_1, monkeypatch):
    change_data(monkeypatch, "fashion")
    assert version_1.open().attrs["format_version"] == 1
    for group in (None, "probe"):
        xr.testing.assert_identical(version_1.open(group), xr.load_dataset(VERSION_1, group=group))


def test_version_1_wrote_the_default_grid_as_an_empty_one(version_1):
    set_attributes(version_1.path, parameters='{"blocks": 20, "grid": {}}')
    resolved = dataclasses.replace(version_1, parameters={"blocks": 20, "grid": blocks.WHOLE})
    assert resolved.open().sizes["block"] == 20


def test_a_version_1_file_is_held_to_what_it_recorded(version_1, monkeypatch):
    with pytest.raises(StoredResultError, match=r"format version 1.*make results NAME=toy"):
        version_1.check_probe()
    with pytest.raises(StoredResultError, match="other parameters"):
        dataclasses.replace(version_1, parameters=version_1.parameters | {"k": 5}).open()
    with monkeypatch.context() as patch:
        change_data(patch, "mnist")
        with pytest.raises(StoredResultError, match="other data_checksums"):
            version_1.open()
    set_attributes(version_1.path, data_checksum="of other images")
    with pytest.raises(StoredResultError, match="other data_checksums"):
        version_1.open()


def test_a_file_from_a_later_release_is_refused_and_kept(toy):
    toy.make()
    set_attributes(toy.path, format_version=FORMAT_VERSION + 1, checksum="of another kind")
    before = toy.path.read_bytes()
    for use in (toy.open, toy.make):
        with pytest.raises(StoredResultError, match=r"toy.nc has format version.*later release"):
            use()
    assert toy.path.read_bytes() == before


def test_a_rerun_changes_one_parameter_and_stores_nothing(toy):
    root = toy.path.parents[1]
    assert rerun("toy", root, n=3).square.values.tolist() == [0, 1, 4]
    assert not toy.path.parent.exists()
    with pytest.raises(ValueError, match="no parameter m"):
        rerun("toy", root, m=3)


@pytest.mark.parametrize("folder", [ROOT, ROOT / "notebooks", ROOT.parent])
def test_results_are_found_from_any_folder(monkeypatch, folder):
    monkeypatch.chdir(folder)
    assert rerun("knn_ties", blocks=2, sizes=[30, 10, 10]).sizes["block"] == 2
    with pytest.raises(ValueError, match=r"no experiment 'knn_tie', only .*'knn_ties'"):
        open_result("knn_tie")
