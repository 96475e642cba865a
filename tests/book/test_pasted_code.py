"""Every block of Python that a reader is told to paste runs as it stands, in a new process."""

import re
import subprocess
import sys
import tomllib

import nbformat
import pytest

from study.stored import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("book/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
README_CHECKS = """
assert abs(accuracy - 0.907) < 0.01 and correct.max() == 868
assert overlap.shape == (2, 2) and embedding.shape == placed.shape == (1000, 2)
assert report.purity_on_map.mean() > 0.7
"""


def fenced_blocks():
    for page in PAGES:
        for i, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)):
            yield pytest.param(
                code + README_CHECKS * (page.stem == "README"), id=f"{page.stem}-{i}"
            )


def sections_to_paste():
    """The visible cells of each section that marks where the reader's data goes."""
    for path in NOTEBOOKS:
        sections = [""]
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "markdown" and cell.source.startswith("## "):
                sections.append("")
            elif cell.cell_type == "code" and not cell.metadata.get("tags"):
                sections[-1] += cell.source + "\n"
        yield from (
            pytest.param(code, id=path.stem) for code in sections if "Your data goes" in code
        )


@pytest.mark.parametrize("code", [*fenced_blocks(), *sections_to_paste()])
def test_it_runs(code, tmp_path):
    script = tmp_path / "experiments" / "knn" / "pasted.py"  # One block is a new experiment.
    script.parent.mkdir(parents=True)
    script.write_text(code, "utf-8")
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)


def test_no_block_escapes_in_a_notebooks_text():
    assert len(list(sections_to_paste())) == 4
    assert not any("```python" in path.read_text("utf-8") for path in NOTEBOOKS)


def test_every_install_command_names_this_versions_wheel():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    text = "".join(path.read_text("utf-8") for path in [*PAGES, *NOTEBOOKS])
    assert set(re.findall(r"neighborlab-[\w.-]+\.whl", text)) == {
        f"neighborlab-{version}-py3-none-any.whl"
    }
