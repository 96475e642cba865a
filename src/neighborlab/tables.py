"""Read a user's table of numbers, or say exactly what is in the way."""

import csv
import difflib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

_HEADER_ADVICE = "The first line must hold two or more column names, with no title above it."


def read_table(
    path: str | Path, label: str | None = None, ignore: Iterable[str] = ()
) -> tuple[pd.DataFrame, np.ndarray | None]:
    """Read a UTF-8 table whose cells are separated by commas, semicolons or tabs.

    Blank rows and columns are skipped, and so is an unnamed column of row numbers.

    Parameters
    ----------
    path : str or Path
        A file whose first line names the columns.
    label : str, optional
        The column that holds the classes.
    ignore : iterable of str
        Columns to leave out, such as names or identifiers.

    Returns
    -------
    X : DataFrame
        All other columns, as floats.
    y : ndarray or None
        The labels: whole numbers if all of them are, and text otherwise.

    Raises
    ------
    ValueError
        Naming the column, row and value at fault. Rows count from 1 at the header.
    """
    cells = _read_cells(Path(path))
    ignore = [ignore] if isinstance(ignore, str) else list(ignore)
    if label is not None and label not in cells:
        same_but_for_case = [name for name in cells if name.casefold() == str(label).casefold()]
        label = same_but_for_case[0] if len(same_but_for_case) == 1 else label
    set_aside = ignore if label is None else [label, *ignore]
    for name in set_aside:
        if name not in cells.columns:
            close = difflib.get_close_matches(str(name), list(cells.columns), n=1)
            advice = f"Did you mean {close[0]!r}?" if close else _HEADER_ADVICE
            raise ValueError(f"There is no column {name!r} among {list(cells.columns)}. {advice}")
    X = pd.DataFrame({name: _numbers(cells[name]) for name in cells if name not in set_aside})
    if X.empty:
        raise ValueError(f"{path} has no columns of numbers, or no rows below its header.")
    for name in X:
        if len(X) >= 10 and _counts_rows(X[name]):
            raise ValueError(
                f"Column {name!r} only numbers the rows, which would leak their order into the "
                f"distances. Leave it out with ignore=[{name!r}]."
            )
    return X.reset_index(drop=True), None if label is None else _labels(cells[label])


def _read_cells(path: Path) -> pd.DataFrame:
    """Return the cells as stripped text, under their column names, indexed by row number."""
    try:
        # Reading the header as a row keeps pandas from renaming columns or guessing at an index.
        cells = pd.read_csv(
            path, sep=None, engine="python", encoding="utf-8-sig", header=None, dtype=str,
            keep_default_na=False,
        )  # fmt: skip
    except UnicodeError as error:
        raise ValueError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (pd.errors.ParserError, pd.errors.EmptyDataError, csv.Error) as error:
        raise ValueError(
            f"{path} is not a table: {error}. {_HEADER_ADVICE} Every row needs as many cells as "
            "the header, and numbers need decimal points, not decimal commas."
        ) from error
    cells = cells.fillna("").apply(lambda column: column.str.strip()).set_axis(cells.index + 1)
    cells = cells.loc[(cells != "").any(axis=1), (cells != "").any(axis=0)]
    if len(cells) < 2:
        raise ValueError(f"{path} has no rows below its header.")
    if cells.iloc[0, 0] == "" and _counts_rows(pd.to_numeric(cells.iloc[1:, 0], errors="coerce")):
        cells = cells.iloc[:, 1:]
    names = cells.iloc[0]
    if (names == "").any():
        raise ValueError(f"Column {names.index[names == ''][0] + 1} has no name. {_HEADER_ADVICE}")
    as_numbers = pd.to_numeric(names, errors="coerce")
    if as_numbers.notna().all() and not _counts_rows(as_numbers):
        raise ValueError(f"The header holds only numbers. {_HEADER_ADVICE}")
    if len(blank := names[(cells.iloc[1:] == "").all()]):
        raise ValueError(f"Column {blank.iloc[0]!r} has only empty cells. {_HEADER_ADVICE}")
    if names.duplicated().any():
        raise ValueError(f"Two columns are named {names[names.duplicated()].iloc[0]!r}.")
    return cells.iloc[1:].set_axis(names.tolist(), axis=1)


def _counts_rows(values: pd.Series) -> bool:
    return len(values) > 1 and bool((np.diff(values) == 1).all())


def _numbers(column: pd.Series) -> pd.Series:
    _refuse_empty_cells(column)
    is_number = np.isfinite(pd.to_numeric(column, errors="coerce").astype(float))
    if is_number.all():
        return column.astype(float)
    row, cell = next(iter(column[~is_number].items()))
    if cell.replace(",", "").replace(".", "").lstrip("+-").isdigit():
        advice = "Save numbers with a decimal point: no decimal comma, no thousands separator."
    elif is_number.any():
        advice = "Correct the cell or remove the row."
    else:
        advice = f"If it is a text column, make it the label or pass ignore=[{column.name!r}]."
    raise ValueError(f"Column {column.name!r}, row {row}: {cell!r} is not a number. {advice}")


def _labels(column: pd.Series) -> np.ndarray:
    _refuse_empty_cells(column)
    if column.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.0*)?").all():
        return column.astype(float).to_numpy().astype(np.int64)
    spellings = column.drop_duplicates()
    twins = spellings[spellings.str.casefold().duplicated(keep=False) & (spellings.str.len() > 1)]
    if len(twins):
        raise ValueError(
            f"Column {column.name!r} has labels that differ only in case: {list(twins)}."
        )
    return column.to_numpy(dtype=str)


def _refuse_empty_cells(column: pd.Series) -> None:
    empty = column.index[column == ""]
    if len(empty):
        raise ValueError(
            f"Column {column.name!r} has {len(empty)} empty cell(s), the first in row {empty[0]}. "
            "Fill them in or remove those rows."
        )
