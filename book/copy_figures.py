"""Refresh `book/figures` from the notebooks, for the pages that repeat a chapter's figure."""

import base64
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]

for notebook in ROOT.glob("notebooks/*.ipynb"):
    for cell in nbformat.read(notebook, 4).cells:
        name = cell.metadata.get("mystnb", {}).get("figure", {}).get("name")
        copy = ROOT / "book" / "figures" / f"{name}.png"
        if copy.exists():
            copy.write_bytes(base64.b64decode(cell.outputs[0].data["image/png"]))
