"""The workflow's address of the repository reaches the pages and the citation."""

import runpy
from types import SimpleNamespace

import pytest
import yaml

from study.stored import ROOT

publishing = SimpleNamespace(**runpy.run_path(str(ROOT / "book/_ext/publishing.py")))


@pytest.mark.parametrize("address", ["https://example.org/owner/book", ""])
def test_the_address_appears_only_if_it_is_known(monkeypatch, tmp_path, address):
    monkeypatch.setenv("BOOK_REPOSITORY", address)
    for name in ("index", "bibliography", "rerunning"):
        source = [(ROOT / f"book/{name}.md").read_text("utf-8")]
        publishing.fill_address(None, name, source)
        assert (f"The repository is at <{address}>" in source[0]) == bool(address)

    citation = tmp_path / "_downloads" / "some-hash" / "CITATION.cff"
    citation.parent.mkdir(parents=True)
    citation.touch()
    publishing.write_files(SimpleNamespace(outdir=tmp_path), None)
    assert yaml.safe_load(citation.read_text()).get("repository-code", "") == address
    assert len(list(tmp_path.glob("neighborlab-*.whl"))) == 1


def test_the_workflow_passes_it():
    workflow = yaml.safe_load((ROOT / ".github/workflows/book.yml").read_text())
    (build,) = (step for step in workflow["jobs"]["build"]["steps"] if "run" in step)
    assert "github.repository" in build["env"]["BOOK_REPOSITORY"]
