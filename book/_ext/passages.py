"""Writes each page's passages into a script beside it, for `search.js` to quote.

Sphinx's own summaries fetch the pages, which a book opened from disk may not do.
"""

import json
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

PROSE, CODE = (nodes.paragraph, nodes.caption), (nodes.literal_block,)


def section_of(node: nodes.Element) -> str:
    while node.parent and not isinstance(node, nodes.section):
        node = node.parent
    return next(iter(node["ids"]), "")


def write(app: Sphinx, page: str, _: str, __: dict[str, Any], tree: nodes.document | None) -> None:
    if tree is None:  # A page that Sphinx makes itself, such as the index.
        return
    # Prose comes first, so that code is quoted only where the word is nowhere else.
    found = [node for kinds in (PROSE, CODE) for kind in kinds for node in tree.findall(kind)]
    passages = [{"section": section_of(node), "text": node.astext()} for node in found]
    path = Path(app.outdir, f"{page}.passages.js")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"document.currentScript.passages = {json.dumps(passages)}", "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", write)
    return {"parallel_read_safe": True}
