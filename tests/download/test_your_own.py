"""The notebooks that the book offers for download run in an empty folder, on a reader's data."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

ROOT = Path(__file__).parents[2]
WITHOUT_THE_BOOK = (
    "import importlib.util as u\nassert not (u.find_spec('study') or u.find_spec('myst_nb'))"
)
LIKE_ANNDATA = """
import numpy, pandas, types
cells = numpy.random.default_rng(0).normal(size=(200, 20))
kinds = pandas.DataFrame({"kind": pandas.Categorical(["B cell", "T cell"] * 100)})
DATA, LABELS = types.SimpleNamespace(obsm={"X_pca": cells}, obs=kinds), "kind"
"""


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """The programs of a new environment, after the notebooks' own `pip install` of the served wheel."""
    environment = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    notebook = (ROOT / "notebooks/your_table.ipynb").read_text("utf-8")
    packages = [
        "-c",
        ROOT / "requirements.txt",
        *re.search(r"pip install ([-\w. ]+)", notebook)[1].split(),
    ]
    subprocess.run(
        [environment / "bin" / "pip", "install", "-q", *packages],
        cwd=ROOT / "_build/html",
        check=True,
    )
    return environment / "bin"


@pytest.fixture
def run(tools, tmp_path):
    """Run a notebook with some settings changed, beside two files of wines. Return its outputs."""
    X, y = load_wine(return_X_y=True, as_frame=True)
    rows = np.arange(len(y))
    X = X.assign(
        grape=np.array(["*Barolo*", "Grignolino", "<Barbera>"])[y],
        cask=rows // 2,
        id=rows,
        cellar=pd.Series(["north", "south", None] * 60),
        hue=X.hue.mask(rows % 9 == 0),
        bottled=pd.date_range("2020", periods=50).strftime("%d.%m.%Y")[rows * 7 % 50],
        taster=[f"taster {row}" for row in rows],
    )
    for name, part in {"wine.csv": X[rows % 20 > 0], "new.csv": X[rows % 20 == 0]}.items():
        part.to_csv(tmp_path / name, sep=";", decimal=",", index=False)

    def run_notebook(name, settings):
        notebook = nbformat.read(ROOT / f"_build/html/_sources/notebooks/{name}.ipynb", 4)
        assert ".ipynb)" not in json.dumps(notebook) and ".md)" not in json.dumps(notebook)
        next(cell for cell in notebook.cells if cell.cell_type == "code").source += f"\n{settings}"
        notebook.cells.append(nbformat.v4.new_code_cell(WITHOUT_THE_BOOK))
        nbformat.write(notebook, tmp_path / "mine.ipynb")
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        environment["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"
        command = [tools / "jupyter", "nbconvert", "--execute", "--inplace", "mine.ipynb"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
        return json.dumps(
            [c.get("outputs") for c in nbformat.read(tmp_path / "mine.ipynb", 4).cells]
        )

    return run_notebook


@pytest.mark.parametrize(("target", "n_columns"), [("grape", 4), ("alcohol", 1)])
def test_your_own_table(run, tmp_path, target, n_columns):
    settings = f'CSV_PATH, NEW_CSV_PATH, TARGET, GROUPS = "wine.csv", "new.csv", "{target}", "cask"'
    outputs = run("your_table", settings)
    assert "169 rows, 17 columns" in outputs and "on the second file" in outputs
    assert "'id' is left out" in outputs and "'taster' is left out" in outputs
    assert ("&lt;Barbera&gt;" in outputs) or target != "grape"
    assert pd.read_csv(tmp_path / "knn_predictions.csv").shape == (9, n_columns)
    assert (tmp_path / "knn_model.joblib").exists()


def test_your_own_map_of_a_file(run, tmp_path):
    settings = 'DATA, NEW_DATA, LABELS, IGNORE = "wine.csv", "new.csv", "grape", ["cask"]'
    outputs = run("your_map", f'{settings}\nFIGURE_PATH = "map.png"')
    assert "169 points" in outputs and "9 new ones" in outputs and "&lt;Barbera&gt;" in outputs
    assert (tmp_path / "map.png").exists()


def test_your_own_map_of_cells(run):
    outputs = run("your_map", LIKE_ANNDATA)
    assert "200 points of 20 numbers" in outputs and "T cell" in outputs
