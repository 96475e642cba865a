"""Find a file's separator and its header, below any title or comments, from its first lines."""

import csv
from collections import Counter
from collections.abc import Iterable
from itertools import dropwhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import text

_HEADER_ADVICE = "The table must start with a line of column names."


class Layout(NamedTuple):
    """What the first lines of a file show."""

    separator: str
    names: list[str]
    n_top_rows: int  # Down to the header, and counting it.
    first_rows: list[list[str]]  # Below the header.


def split_rows(lines: Iterable[str], separator: str) -> Any:
    """Return a `csv.reader` that splits cells as pandas does here."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_layout(lines: list[str]) -> Layout:
    # A comma is the likeliest to be part of a cell, so it comes last and loses a tie.
    marks = [mark for mark in "\t;" if any(mark in line for line in lines)] + [","]
    tables = {mark: _try_separator(lines, mark) for mark in marks}
    separator = max(tables, key=lambda mark: _count_even_rows(tables[mark]))
    if not _count_even_rows(tables[separator]):
        separator = ","
    rows = [list(map(str.strip, row)) for row in tables[separator]]
    n_filled = [len(row) - row.count("") for row in rows]
    if not any(n_filled):
        raise ValueError("it is empty.")
    width, _ = _commonest_width(rows)
    for at, row in enumerate(rows):
        # A title fills one cell, even if a spreadsheet has padded it to the table's width.
        is_title = n_filled[at] == 1 < max(n_filled) and (width > 2 or bool(row[0]))
        is_comment = bool(row) and row[0].startswith("#") and n_filled[at] != width
        if not n_filled[at] or is_title or is_comment:
            continue
        if len(row) >= width or not _is_above_a_header(rows[at + 1 :], width):
            return Layout(
                separator, _checked_names(row, has_title=any(n_filled[:at])), at + 1, rows[at + 1 :]
            )
    raise ValueError(f"it has no header. {_HEADER_ADVICE}")


def _try_separator(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(split_rows(lines, separator))
    except csv.Error:  # Under the wrong separator, a wide row is one cell too long to read.
        return []


def _commonest_width(rows: list[list[str]]) -> tuple[int, int]:
    """Return the number of cells that most rows have, and how many rows do. Later rows win a tie."""
    filled = [row for row in rows if "".join(row).strip()]
    table = list(dropwhile(lambda row: len(row) == 1 or row[0].startswith("# "), filled))
    widths = Counter(map(len, reversed(table or filled)))
    return widths.most_common(1)[0] if widths else (0, 0)


def _count_even_rows(rows: list[list[str]]) -> int:
    width, count = _commonest_width(rows)
    return count if min(width, count) > 1 else 0


def _is_above_a_header(below: list[list[str]], width: int) -> bool:
    """Tell a title with a comma in it from a header that is too short for its rows."""
    has_blank_line = not any(below[0])
    header = next(row for row in below if len(row) >= width)
    return has_blank_line or not _numbers_among(header).any()


def _numbers_among(cells: list[str]) -> np.ndarray:
    return text.read_numbers(pd.Index(cells, object), {}).values.notna()


def _checked_names(names: list[str], has_title: bool) -> list[str]:
    named = [name for name in names if name]
    if _numbers_among(named).all():
        steps = np.diff(text.read_numbers(pd.Index(named, object), {}).values)
        if has_title or set(steps) != {1}:  # pandas names columns 0, 1, 2.
            raise ValueError(f"the header holds only numbers. {_HEADER_ADVICE}")
    if twice := [name for name, count in Counter(named).items() if count > 1]:
        raise ValueError(f"Two columns are named {twice[0]!r}.")
    return names
