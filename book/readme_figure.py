"""Copy the README's figure out of the notebook that draws it. `make notebooks` runs this."""

import base64
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]

for cell in nbformat.read(ROOT / "notebooks" / "mnist_map.ipynb", 4).cells:
    if cell.metadata.get("mystnb", {}).get("figure", {}).get("name") == "full-maps":
        image = base64.b64decode(cell.outputs[0].data["image/png"])
        (ROOT / "book" / "readme_figure.png").write_bytes(image)
