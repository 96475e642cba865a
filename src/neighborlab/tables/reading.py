"""Read a user's file. Whether a column is of any use is left for a model's `fit` to judge."""

import difflib
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from .._checks import is_quantity
from . import text
from .files import TableFile
from .kinds import Column, decide_kinds

# With so many rows, a file that never shows its decimal mark has the one that suits its separator.
_ROWS_THAT_SHOW_DECIMALS = 20


def read_table(
    path: str | Path, label: str | None = None, ignore: Iterable[str] = ()
) -> tuple[pd.DataFrame, np.ndarray | None]:
    """Read a UTF-8 table whose cells are separated by commas, semicolons or tabs.

    It skips a title or comments above the header, and blank rows. It also skips unnamed columns
    that are empty or come first, where R and pandas save row names.

    Parameters
    ----------
    path : str or Path
        A file with a line of column names.
    label : str, optional
        The column to predict.
    ignore : iterable of str
        Columns to leave out.

    Returns
    -------
    X : DataFrame
        All other columns, typed by :ref:`the rule for columns <columns>`: floats, dates, durations
        and categories, with NaN for gaps. Names stay text, and so does a column that this file
        alone cannot settle, such as ``007`` or ``03/04/2024``. A model reads those by what it
        learned in training.
    y : ndarray or None
        The labels: whole numbers if all of them are, floats if they look like measurements, and
        otherwise text.

    Raises
    ------
    ValueError
        If the file is not a table, or a label is missing. Rows are counted as in a spreadsheet.
    """
    file = TableFile(path)
    label_at = [] if label is None else [_place(label, file.names)]
    ignored = [
        _place(name, file.names) for name in ([ignore] if isinstance(ignore, str) else ignore)
    ]
    used = [at for at, name in enumerate(file.names) if name and at not in label_at + ignored]
    if not used:
        raise ValueError(f"{path} has no columns besides the label and those ignored.")
    cells, columns, notation = _read_columns(file, used, label_at)
    names = [file.names[at] for at in used]
    typed = {name: _typed(c, cells[at]) for name, at, c in zip(names, used, columns, strict=True)}
    X = pd.DataFrame(typed, copy=False)
    X.attrs["notation"] = notation
    _check_header(X)
    if doubts := [
        f"{n!r}: {c.fault}." for n, c in zip(names, columns, strict=True) if c.is_doubtful
    ]:
        heading = f"In {path}, some columns stay text, for a fitted model to read as in training."
        warnings.warn("\n- ".join([heading, *doubts]), stacklevel=2)
    return X, _labels(cells[label_at[0]].rename(label), notation) if label_at else None


def read_groups(path: str | Path, column: str) -> np.ndarray:
    """Return, as text, a column that says which subject each of :func:`read_table`'s rows is from."""
    file = TableFile(path)
    at = _place(column, file.names)
    places, spellings = text.spell(_cells(file, {at: "str"}, ".")[at])
    return np.append(spellings, np.nan)[places]


def _place(name: str, names: list[str]) -> int:
    if name in names:
        return names.index(name)
    folded = [other.casefold() for other in names]
    if folded.count(str(name).casefold()) == 1:
        return folded.index(str(name).casefold())
    close = difflib.get_close_matches(str(name), names, n=1)
    advice = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"There is no column {name!r} among {names}.{advice}")


def _cells(file: TableFile, types: dict[int, str], decimal: str) -> list[pd.Series]:
    frame = file.cells(types, decimal)
    if frame.empty:
        raise ValueError(f"{file.path} has no rows below its header.")
    cells = [column for _, column in frame.items()]
    for at, name in enumerate(file.names):
        if at and not name and cells[at].count():
            raise ValueError(f"In {file.path}, column {at + 1} has no name.")
    return cells


def _read_columns(
    file: TableFile, used: list[int], label_at: list[int]
) -> tuple[list[pd.Series], list[Column], text.Notation]:
    """Let pandas read the plain numbers, which is quick, but as text wherever it could be wrong."""
    decimal = _likely_decimal_mark(file, used)
    all_as_text = dict.fromkeys(label_at + used, "str")
    types = dict.fromkeys(label_at + file.padded, "str") if decimal else all_as_text
    cells = _cells(file, types, decimal or ".")
    if spoiled := [at for at in used if _is_spoiled(cells[at])]:
        cells = _cells(file, types | dict.fromkeys(spoiled, "str"), decimal or ".")
    has_fractions = any(cells[at].dtype.kind == "f" and (cells[at] % 1 > 0).any() for at in used)
    known = {"decimal": decimal} if has_fractions else {}
    is_plain = file.separator == "," and len(cells[0]) >= _ROWS_THAT_SHOW_DECIMALS
    fallback = {"decimal": "."} if is_plain else {}
    columns, notation = decide_kinds([cells[at] for at in used], known, fallback)
    if known and "decimal" not in notation:  # Text has shown the other mark, so 1.200 may be 1200.
        cells = _cells(file, all_as_text, ".")
        columns, notation = decide_kinds([cells[at] for at in used], {}, fallback)
    return cells, columns, notation


def _likely_decimal_mark(file: TableFile, used: list[int]) -> str | None:
    """Return the mark that the first rows suggest, or None if they leave it in doubt."""
    if file.separator == ",":
        return "."
    sample = pd.Series([row[at] for row in file.first_rows for at in used if at < len(row)])
    parsed = text.read_numbers(text.spell(sample)[1], {})
    if parsed.doubt and len(file.first_rows) < _ROWS_THAT_SHOW_DECIMALS:
        return None
    # Semicolons are chosen to free the comma.
    return parsed.shown.get("decimal", "," if file.separator == ";" else ".")


def _is_spoiled(column: pd.Series) -> bool:
    """Has pandas rounded long codes, or typed the pieces of a long file differently?"""
    if column.dtype.kind not in "iuf":
        return pd.api.types.infer_dtype(column).startswith("mixed")
    return bool(np.fmax.reduce(column.to_numpy()) >= 1e15)


def _typed(column: Column, cells: pd.Series) -> object:
    if column.kind == "names" or column.fault or column.may_be_codes:
        return cells.mask(cells.isin(text.GAPS)).array
    return column.values.to_numpy(float) if column.kind == "number" else column.values.array


def _check_header(X: pd.DataFrame) -> None:
    has_number = text.read_numbers(pd.Index(X.columns, object), {}).values.notna().any()
    if has_number and any(name in X[name].cat.categories for name in X.select_dtypes("category")):
        raise ValueError("The header looks like a row of data. Add a line of column names.")


def _labels(cells: pd.Series, notation: text.Notation) -> np.ndarray:
    places, spellings = text.spell(cells)
    if len(missing := cells[places < 0].fillna("")):
        rows = ", ".join(f"row {row} ({cell!r})" for row, cell in missing.iloc[:10].items())
        raise ValueError(
            f"Column {cells.name!r} has {len(missing)} missing label(s), starting with {rows}. "
            "Fill them in or remove those rows. If that is the name of a class, rename it."
        )
    amounts = text.read_numbers(spellings, notation)
    values = amounts.values.to_numpy()[places]
    if not amounts.doubt and (np.abs(values) < 1e15).all() and is_quantity(values):
        return values if (values % 1).any() else values.astype(np.int64)
    plain = spellings.str.replace(",", ".") if notation.get("decimal") == "," else spellings
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    if text.looks_like_code(spellings).any() and (numbers.has_duplicates or numbers.max() >= 1e15):
        return spellings.to_numpy(str)[places]
    if (numbers % 1 == 0).all():
        return numbers.to_numpy(np.int64)[places]
    first_equal = spellings.to_series().groupby(numbers).transform("first")
    classes = np.where(numbers.isna(), spellings, first_equal).astype(str)
    names = pd.Index(classes).unique()
    if len(twins := names[names.str.casefold().duplicated(False) & (names.str.len() > 1)]):
        raise ValueError(
            f"Column {cells.name!r} has labels that differ only in case: {list(twins)}."
        )
    return classes[places]
