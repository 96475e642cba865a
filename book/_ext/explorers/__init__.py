"""The directive `explorer`. Each has a module that makes its page and data, and a script to run it."""

import json
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from . import distance, grid, maps, playground

_MODULES = {"distance": distance, "grid": grid, "maps": maps, "playground": playground}


class Explorer(SphinxDirective):
    """Insert the named explorer. Without JavaScript it stays hidden."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        body, data = _MODULES[name].build()
        scripts = (Path(__file__).with_name(f"{part}.js") for part in ("controls", name))
        code = "\n".join(script.read_text("utf-8") for script in scripts)
        html = (
            f'<div class="explorer {name}" hidden>{body}</div>'
            f'<script type="module">const data = {json.dumps(data)}\n{code}</script>'
        )
        return [nodes.raw("", html, format="html")]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("explorer", Explorer)
    return {"parallel_read_safe": True}
