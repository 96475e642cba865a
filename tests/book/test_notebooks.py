"""The committed notebooks are whole and read well unrun."""

import base64
import builtins
import itertools
import re
import symtable
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
each_notebook = pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)


def prose(path):
    """A page's Markdown, with what its cells print."""
    if path.suffix == ".md":
        return path.read_text("utf-8")
    parts = []
    for cell in nbformat.read(path, 4).cells:
        printed = [
            output.get("data", {}).get("text/markdown", "") for output in cell.get("outputs", [])
        ]
        parts += [cell.source] if cell.cell_type == "markdown" else printed
    return "\n\n".join(parts)


@each_notebook
def test_committed_executed_from_top_to_bottom(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any(output.output_type == "error" for cell in cells for output in cell.outputs)
    assert path.stat().st_size < 2e6


@each_notebook
def test_plain_markdown_whose_links_work_in_jupyter(path):
    text = prose(path)
    assert not re.search(r"\{[\w:]+\}`|^\([\w-]+\)=|^```\{", text, re.M)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = path.parent / file if file else path
        assert target.is_file(), file
        if anchor:
            page = prose(target)
            headings = [line.replace(" ", "-") for line in re.findall(r"^#+ (.+)", page, re.M)]
            assert anchor in headings or f'<a id="{anchor}">' in page, (file, anchor)


@each_notebook
def test_each_figure_has_a_caption_with_the_number_that_the_text_uses(path):
    numbers = {}
    for cell, following in itertools.pairwise(nbformat.read(path, 4).cells):
        if any("image/png" in output.get("data", {}) for output in cell.get("outputs", [])):
            name, number = re.match(
                r'<a id="(.+)"></a>\*\*Figure (\d+)\.\*\* ', following.source
            ).groups()
            numbers[name] = number
    assert list(numbers.values()) == [str(i + 1) for i in range(len(numbers))]
    assert set(re.findall(r"\[Figure (\d+)\]\(#(.+?)\)", prose(path))) <= {
        (n, name) for name, n in numbers.items()
    }


@each_notebook
def test_no_paragraph_has_more_than_two_intervals(path):
    for paragraph in prose(path).split("\n\n"):
        intervals = re.findall(r"\d \([-+−]?[\d.]+ to [-+−]?[\d.]+\)", paragraph)
        assert len(intervals) <= 2 or paragraph.startswith("|"), paragraph


def global_names(table):
    """The global names that a scope and those inside it read."""
    symbols = table.get_symbols()
    own = {s.get_name() for s in symbols if s.is_referenced() and s.is_global()}
    return own.union(*map(global_names, table.get_children()))


@each_notebook
def test_a_visible_cell_uses_only_imports_and_what_visible_cells_made(path):
    shown = set(dir(builtins))
    for cell in (cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"):
        table, tags = (
            symtable.symtable(cell.source, path.name, "exec"),
            cell.metadata.get("tags", []),
        )
        assert not {"remove-input", "remove-cell"} & set(tags)
        assigned = {s.get_name() for s in table.get_symbols() if s.is_assigned()}
        if "hide-input" in tags:
            shown -= assigned
        else:
            shown |= assigned
        if "imports" in tags or not tags:
            shown |= {s.get_name() for s in table.get_symbols() if s.is_imported()}
        assert tags or global_names(table) <= shown, global_names(table) - shown


@each_notebook
def test_a_chapter_lists_the_scripts_of_the_results_that_it_opens(path):
    code = "".join(cell.source for cell in nbformat.read(path, 4).cells)
    listed = re.findall(
        r"\(\.\./experiments/\w+/(\w+)\.py\)", code.partition("## Stored results")[2]
    )
    assert set(listed) == set(re.findall(r'open_result\(f?"(.+?)"', code))


@pytest.mark.parametrize("path", sorted(ROOT.glob("book/figures/*.png")), ids=lambda p: p.stem)
def test_copied_figures_are_those_of_the_notebooks(path):
    image = base64.b64encode(path.read_bytes()).decode()
    assert any(image in notebook.read_text("utf-8") for notebook in ROOT.glob("notebooks/*.ipynb"))


def test_every_stored_result_is_read_by_some_page():
    code = "".join(path.read_text("utf-8") for path in ROOT.glob("notebooks/*.ipynb"))
    stored = {path.stem for path in ROOT.glob("results/*.nc")}
    assert set(re.findall(r'open_result\(\\"(\w+)', code)) == stored
    assert {path.stem for path in ROOT.glob("experiments/*/*.py")} == stored
