"""Markdown that is written from the chapters and the stored results, so that it cannot drift."""

import ast
import re
import reprlib
from functools import cache
from pathlib import Path

import nbformat
from sphinx.application import Sphinx

from study.stored import ROOT, load_experiment

_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxdict = 12
_SHORT.maxstring = 60


def slug(heading: str) -> str:
    """Name a heading as Jupyter does, so that one link serves there and in the book."""
    return heading.replace(" ", "-")


def stored_result(name: str) -> str:
    """Return a fold with a result's parameters and its script."""
    experiment = load_experiment(name)
    lines = [f"{key} = {_SHORT.repr(value)}" for key, value in experiment.parameters.items()]
    parameters = "\n".join(lines)
    return (
        f"::::{{admonition}} `{name}`\n:class: dropdown stored\n\n"
        f"```python\n{parameters}\n```\n\nIt ran for about {_minutes(name)} min. The script:\n\n"
        f"```{{literalinclude}} /{Path(experiment.script).relative_to(ROOT).as_posix()}\n```\n::::"
    )


def results_table() -> str:
    rows = ["| Name | What it holds | Minutes, as recorded |", "| --- | --- | --- |"]
    scripts = sorted(ROOT.glob("experiments/*/*.py"))
    for script in scripts:
        summary = str(ast.get_docstring(ast.parse(script.read_text("utf-8")))).splitlines()[0]
        rows.append(f"| `{script.stem}` | {summary} | {_minutes(script.stem)} |")
    for command, is_benchmark in (("make results", False), ("make bench", True)):
        names = [s.stem for s in scripts if (s.parent.name == "benchmarks") == is_benchmark]
        rows.append(f"| `{command}` | All {len(names)} | {sum(map(_minutes, names))} |")
    return "\n".join(rows)


def evidence_places() -> dict[str, tuple[str, str]]:
    """Return the notebook and the section in which each claim is judged."""
    places = {}
    for path in ROOT.glob("notebooks/*.ipynb"):
        heading = ""
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "markdown":
                heading = [heading, *re.findall(r"^#+ (.+)", cell.source, re.M)][-1]
            for label in re.findall(r'verdict\(\s*"(\w+)"', cell.source):
                places[label] = f"../notebooks/{path.name}", slug(heading)
    return places


def add_verdicts(page: str) -> str:
    """Give each row of a table of claims its verdict, its evidence and a link to both."""
    places = evidence_places()

    def complete(row: re.Match) -> str:
        label, claim = row.groups()
        notebook, section = places[label]
        ruling, evidence = (
            f"{{glue:text}}`{notebook}::{label}-{part}:s`" for part in ("verdict", "evidence")
        )
        return f"| [{label}]({notebook}#{section}) | {claim} | **{ruling}** | {evidence} |"

    page = page.replace(
        "| | Claim |\n| --- |", "| | Claim | Verdict | Evidence |\n| --- | --- | --- |"
    )
    return re.sub(r"^\| ([KG]\d+[ab]?) \| (.+) \|$", complete, page, flags=re.M)


@cache  # Several chapters read the same result.
def _minutes(name: str) -> int:
    return max(1, round(load_experiment(name).open().running_seconds / 60))


def fill(_: Sphinx, name: str, source: list[str]) -> None:
    if name == "book/verdicts":
        source[0] = add_verdicts(source[0])
    source[0] = re.sub("<!-- stored results -->", lambda _: results_table(), source[0])


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", fill)
    return {"parallel_read_safe": True}
