"""Tables reach the page as they were formatted, and figures take the book's style."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from study import notebook


@pytest.mark.parametrize("corner", ["Gamma", None])
def test_a_table_keeps_its_cells_as_text(monkeypatch, corner):
    shown = []
    monkeypatch.setattr(notebook, "display", shown.append)
    cells = {"Lead": ["+0.10", "1e-03"], "Rows": ["1,000", "007"]}
    notebook.table(pd.DataFrame(cells, ["0.50", "2"]).rename_axis(corner))
    tokens = MarkdownIt().enable("table").parse(shown[0].data)
    assert tokens[0].type == "table_open"
    assert [token.content for token in tokens if token.type == "inline"] == [
        *(corner or "", "Lead", "Rows"),
        *("0.50", "+0.10", "1,000"),
        *("2", "1e-03", "007"),
    ]


def test_the_style_applies_and_its_colors_have_the_right_names():
    with plt.rc_context():
        notebook.use_book_style()
        assert plt.rcParams["figure.figsize"] == [7.5, 3.4]
        first = plt.rcParams["axes.prop_cycle"].by_key()["color"][:3]
    assert first == [notebook.BLUE, notebook.ORANGE, notebook.GREEN]
    assert first == ["#0072b2", "#e69f00", "#009e73"]


def test_a_verdict_goes_to_the_page_of_verdicts_and_not_into_the_chapter(monkeypatch):
    said, shared = [], {}
    monkeypatch.setattr(notebook, "display", said.append)
    monkeypatch.setattr(notebook, "share", shared.__setitem__)
    assert notebook.verdict("G1", "holds", "\n    Two\n    lines.\n") == "holds"
    assert shared == {"G1-verdict": "holds", "G1-evidence": "Two lines."} and not said
