"""Turns the notebooks' plain Markdown, which reads as it is in Jupyter and on GitHub, into the book's."""

import json
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from generated import stored_result

CAPTION = re.compile(r'<a id="([\w-]+)"></a>(\*\*Figure \d+\.\*\* .+)', re.S)
SCRIPT_LINK = re.compile(r"\(\.\./experiments/\w+/(\w+)\.py\)")
STORED_HEADING = "## Stored results"
FOLDS = {"imports": "Imports", "prose": "Code and checks"}


def adapt(_: Sphinx, name: str, source: list[str]) -> None:
    """Attach each caption to the figure above it, name the folds, and add the playground and the scripts."""
    if not name.startswith("notebooks/"):
        return
    notebook = json.loads(source[0])
    cells: list[dict[str, Any]] = []
    for cell in notebook["cells"]:
        text, tags = "".join(cell["source"]), cell["metadata"].get("tags", [])
        if cell["cell_type"] == "markdown" and (caption := CAPTION.fullmatch(text)):
            cells[-1]["metadata"]["mystnb"]["figure"] = {"name": caption[1], "caption": caption[2]}
            continue
        if "hide-input" in tags:
            kind = next((FOLDS[tag] for tag in tags if tag in FOLDS), "Plotting code")
            prompts = {"code_prompt_show": kind, "code_prompt_hide": kind}
            cell["metadata"].setdefault("mystnb", {}).update(prompts)
        if "playground" in tags:
            cell["source"] = "```{explorer} playground\n```"
        if text.startswith(STORED_HEADING):
            cell["source"] = "\n\n".join(
                [STORED_HEADING, *map(stored_result, SCRIPT_LINK.findall(text))]
            )
        cells.append(cell)
    source[0] = json.dumps(notebook | {"cells": cells})


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Copy each notebook into a script, which is all that a page opened from disk may load."""
    for path in Path(app.outdir).glob("_sources/notebooks/*.ipynb"):
        call = f"saveNotebook({json.dumps(path.name)}, {json.dumps(path.read_text('utf-8'))})"
        path.with_suffix(".ipynb.js").write_text(call, "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", adapt)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True}
