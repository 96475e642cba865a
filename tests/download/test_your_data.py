"""The notebook that the book offers for download runs in an empty folder, on a CSV file."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

ROOT = Path(__file__).parents[2]


def test_after_pip_install_and_a_kernel(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    tools, folder = tmp_path / "venv" / "bin", tmp_path / "empty"
    pins = ["-c", ROOT / "requirements.txt"]
    subprocess.run(
        [tools / "pip", "install", "-q", *pins, ROOT, "ipykernel", "nbconvert"], check=True
    )
    folder.mkdir()

    X, y = load_wine(return_X_y=True, as_frame=True)
    rows = np.arange(len(y))
    X = X.assign(
        grape=np.array(["*Barolo*", "Grignolino", "<Barbera>"])[y], cask=rows // 2, id=rows
    )
    X = X.assign(cellar=pd.Series(["north", "south", None] * 60), hue=X.hue.mask(rows % 9 == 0))
    X = X.assign(
        bottled=pd.date_range("2020", periods=50).strftime("%d.%m.%Y")[rows * 7 % 50],
        taster=[f"taster {row}" for row in rows],
    )
    X.to_csv(folder / "wine.csv", sep=";", decimal=",", index=False)

    notebook = nbformat.read(ROOT / "_build/html/_sources/notebooks/your_data.ipynb", 4)
    assert ".ipynb)" not in json.dumps(notebook) and ".md)" not in json.dumps(notebook)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source += '\nCSV_PATH, LABEL, IGNORE, GROUPS = "wine.csv", "grape", [], "cask"'
    check = (
        "import importlib.util as u\nassert not (u.find_spec('study') or u.find_spec('myst_nb'))"
    )
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbformat.write(notebook, folder / "your_data.ipynb")

    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    environment["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"
    command = [tools / "jupyter", "nbconvert", "--execute", "--inplace", "your_data.ipynb"]
    subprocess.run(command, cwd=folder, env=environment, check=True)
    outputs = json.dumps(
        [c.get("outputs") for c in nbformat.read(folder / "your_data.ipynb", 4).cells]
    )
    assert "178 rows, 17 columns" in outputs and "&lt;Barbera&gt;" in outputs
    assert "'id' is left out" in outputs and "'taster' is left out" in outputs
    assert outputs.count('"image/png":') == 2
