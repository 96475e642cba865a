"""Fetching, against a server of the test's own."""

import gzip
import hashlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest

from study import data, downloads
from study.knn import numeric

TABLE = gzip.compress(b"a\ttarget\tb\n1\t0\t2.5\n3\t1\t4\n")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that the address in the registry gives."""
    (tmp_path / "remote").write_bytes(TABLE)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/remote"
        registry = tmp_path / "registry.txt"
        registry.write_text(f"pmlb/glass.tsv.gz {hashlib.sha256(TABLE).hexdigest()} {address}\n")
        monkeypatch.setattr(downloads, "REGISTRY", registry)
        monkeypatch.setenv("NEIGHBORLAB_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "remote"
        server.shutdown()


def test_a_table_is_fetched_once(served):
    for _ in range(2):
        X, y = data.DATA_SETS["glass"].load()
        assert (X.tolist(), y.tolist()) == ([[1, 2.5], [3, 4]], [0, 1])
        served.unlink(missing_ok=True)
    assert (served.parent / "cache" / "pmlb" / "glass.tsv.gz").read_bytes() == TABLE


def test_a_changed_file_is_refused_and_a_checksum_fetches_nothing(served):
    served.write_bytes(b"other")
    assert data.checksums(["glass"]) != {"glass": data.checksums(["yeast"])["yeast"]}
    assert not (served.parent / "cache").exists()
    with pytest.raises(ValueError, match="SHA256"):
        downloads.table("glass")


def test_a_split_has_two_thirds_for_training_and_no_row_twice(monkeypatch):
    X = np.c_[np.arange(120) % 90]
    monkeypatch.setitem(data.DATA_SETS, "toy", data.DataSet(lambda: (X, X[:, 0] % 2), str))
    (train, labels), (test, _) = numeric.split("toy", 0, 1000)
    assert len(train) == 60 and sorted([*train[:, 0], *test[:, 0]]) == list(range(90))
    assert np.array_equal(labels, train[:, 0] % 2)
    assert [len(part) for part, _ in numeric.split("toy", 0, 20)] == [20, 20]
