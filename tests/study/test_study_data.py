"""Data sets load as published, and each checksum follows its own data alone."""

import shutil
from importlib.resources import files

import pytest

from study import data


def test_images_run_on_from_the_training_part_into_the_test_part():
    # MNIST's training labels end 5, 6, 8, and its test labels begin 7, 2, 1.
    X, y = data.images("mnist", 59_997, 60_003)
    assert X.shape == (6, 784) and y.tolist() == [5, 6, 8, 7, 2, 1]
    assert data.images("fashion", 1000, 1003)[1].tolist() == [9, 2, 1]


def test_a_changed_file_changes_one_checksum(tmp_path, monkeypatch):
    before = data.checksums(list(data.DATA_SETS))
    shutil.copytree(files("neighborlab") / "data", tmp_path / "data")
    (tmp_path / "data" / "fashion-mnist" / "t10k-labels-idx1-ubyte.gz").write_bytes(b"other")
    monkeypatch.setattr(data, "files", lambda package: tmp_path)
    after = data.checksums(list(data.DATA_SETS))
    assert [name for name in before if before[name] != after[name]] == ["fashion"]


def test_an_unknown_name_is_refused():
    with pytest.raises(ValueError, match=r"data must name sets from .*got \['minst'\]"):
        data.checksums(["minst"])
