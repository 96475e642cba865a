"""What cells of text spell: gaps, numbers, dates and durations.

Each reader takes a column's distinct spellings, and gives a missing value for those it cannot read.
"""

import re
import warnings
from enum import Enum
from itertools import compress
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

# Not pandas' own list, which has "None": that is a common name for a class or a category.
GAPS = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"]
GAPS += ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
# These are gaps among numbers and dates, but could be categories among words.
PLACEHOLDERS = ["-", "–", "—", "--", ".", "None", "na", "n.a."]

# The patterns below match a spelling's shape, in which a 9 stands for any digit but 0.
_TO_SHAPE = str.maketrans("12345678", "9" * 8)
_DIGITS = r"(?:(?:\d+|9\d{0,2}(?:[THOUSANDS '’]\d{3})+)(?:DECIMAL\d*)?|DECIMAL\d+)"
_AMOUNT = rf"[$€£¥]? ?{_DIGITS}(?:[eE][-+]?\d+)? ?[%$€£¥]?"
# Accountants write -5 as (5) or 5-.
_NUMBER = rf"(?:[-+−]|[$€£¥] ?-)?{_AMOUNT}|\({_AMOUNT}\)|{_AMOUNT}-|[-+]?[iI]nf"
_NUMBER_WITH_POINT = re.compile(_NUMBER.replace("THOUSANDS", ",").replace("DECIMAL", r"\."))
_NUMBER_WITH_COMMA = re.compile(_NUMBER.replace("THOUSANDS", ".").replace("DECIMAL", ","))
_DAY_AND_MONTH = r"(?:\d\d?[./-] ?\d\d?[./-] ?\d{4}|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d)"
_MONTH_NAME = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(?:{_DAY_AND_MONTH}|\d{{4}}[./-]\d\d?[./-]\d\d?|\d{{4}}-\d\d"
    rf"|(?:\d\d?\.?[ -])?{_MONTH_NAME}\.?[ -](?:\d\d?,? )?\d{{4}}|\d\d?[ -]{_MONTH_NAME}[ -]\d\d)"
    r"(?:,?[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_STARTS_WITH_DAY_AND_MONTH = re.compile(_DAY_AND_MONTH + ".*")
_CENTURY = re.compile(r"[^:]*\d{4}.*")
_DURATION = re.compile(r"-?\d+ days?|\d\d?:\d\d|(?:-?\d+ days?,? \+?)?\d+:\d\d:\d\d(?:\.\d+)?")

# How a table writes what could be read in two ways: {"decimal": ",", "dayfirst": True}.
# A key is absent while nothing has shown it.
Notation = dict[str, Any]


class Parsed(NamedTuple):
    """Each spelling's value, and what the spellings show of the table's notation."""

    values: pd.Index
    shown: Notation
    doubt: str = ""  # Set if the values rest on a guess, which nothing may then use.


def spell(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Return each cell's place among the column's distinct spellings, or -1 for a gap, and those."""
    try:
        places, cells = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"Column {column.name!r}: each cell of the argument must be a string, a number or a "
            f"date ({error})."
        ) from error
    spellings = pd.Index(np.asarray(cells, object), object)
    if not _is_plain_text(spellings):
        spellings = pd.Index(map(_plain_text, spellings.to_numpy()), object)
    elif not spellings.isin(GAPS).any():
        return places, spellings
    merged, distinct = pd.factorize(spellings.where(~spellings.isin(GAPS)))
    return np.append(merged, -1)[places], distinct


def _is_plain_text(cells: pd.Index) -> bool:
    """Say whether `_plain_text` would change nothing. One look at them all is far quicker."""
    if set(map(type, cells.to_numpy())) != {str}:
        return False
    text = " ".join(["|", *cells.to_numpy(), "|"])
    return text.isascii() and text.isprintable() and "  " not in text


def _plain_text(cell: object) -> str:
    """Cells that look the same on screen must not become different categories."""
    cell = cell.value if isinstance(cell, Enum) else cell
    # A gap turns a column of 1 and 2 into 1.0 and 2.0.
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    return normalize("NFC", " ".join(text.split()))


def possible_kinds(spellings: pd.Index) -> list[str]:
    """Return the kinds of quantity that at least one of the spellings looks like."""
    if all(cell.lower() in ("true", "false") or cell in PLACEHOLDERS for cell in spellings):
        return ["number"]
    fits = _matches(spellings, _NUMBER_WITH_POINT, _NUMBER_WITH_COMMA, _DATE, _DURATION).any(axis=1)
    return list(dict.fromkeys(compress(["number", "number", "date", "duration"], np.ravel(fits))))


def read_numbers(spellings: pd.Index, notation: Notation) -> Parsed:
    """Read numbers with either decimal mark, thousands separators, and one currency or percent."""
    if len(spellings) <= 6 and spellings.str.lower().isin(["true", "false"]).all():
        return Parsed(pd.Index(spellings.str.lower() == "true", float), {})
    fits = _matches(spellings, _NUMBER_WITH_POINT, _NUMBER_WITH_COMMA)
    by_mark = {mark: _floats(spellings, mark, fit) for mark, fit in zip(".,", fits, strict=True)}
    is_number = by_mark["."].notna() | by_mark[","].notna()
    marks = [mark for mark, values in by_mark.items() if values.notna().sum() == is_number.sum()]
    differ = by_mark["."].fillna(0) != by_mark[","].fillna(0)
    text = "".join(spellings[is_number].to_numpy())
    units = [unit for unit in "%$€£¥" if unit in text]
    if len(units) > 1 or 0 < text.count("%") < is_number.sum():
        doubt = f"some numbers have {units[0]!r} and others do not. Give them all one unit"
    elif len(marks) == 1:
        return Parsed(by_mark[marks[0]], {"decimal": marks[0]})
    elif not marks:
        doubt = "some numbers have a decimal point and others a decimal comma. Use one of them"
    elif "decimal" in notation or not differ.any():
        return Parsed(by_mark[notation.get("decimal", ".")], {})
    else:
        doubt = f"{spellings[differ][0]!r} may or may not have decimals. Use no thousands separator"
    return Parsed(by_mark["."].where(by_mark["."].notna(), by_mark[","]), {}, doubt)


def _floats(spellings: pd.Index, decimal: str, is_number: np.ndarray) -> pd.Index:
    thousands = "," if decimal == "." else "."
    to_plain = str.maketrans(f"{decimal}−(", ".--", f"{thousands} '’)%$€£¥")
    plain = _translate(spellings[is_number], to_plain)
    values = np.full(len(spellings), np.nan)
    values[is_number] = [-float(x[:-1]) if x[-1] == "-" else float(x) for x in plain]
    return pd.Index(values)


def looks_like_code(spellings: pd.Index) -> np.ndarray:
    """Say which spellings a float would not keep: `007`, or more digits than it holds."""
    return _matches(spellings, re.compile(r"0\d+|\d{16,}"))[0]


def read_dates(spellings: pd.Index, notation: Notation) -> Parsed:
    """Read dates, with or without a time. Those with a time zone become UTC."""
    is_date, is_open, has_century = _matches(spellings, _DATE, _STARTS_WITH_DAY_AND_MONTH, _CENTURY)
    dates, is_open = spellings.where(is_date), is_open & is_date
    starts = pd.Index(list({date[:6]: date for date in dates[is_open].to_numpy()}.values()), object)
    day_month = starts.str.extract(r"(\d+)\D+(\d+)").astype(int)
    first_is_day, second_is_day = (day_month > 12).any()
    shown = {"dayfirst": bool(first_is_day)} if first_is_day != second_is_day else {}
    dayfirst, doubt = (notation | shown).get("dayfirst"), ""
    in_doubt = starts[day_month[0] != day_month[1]]
    if (first_is_day and second_is_day) or (dayfirst is None and len(in_doubt)):
        doubt = f"day and month could be either way round, as in {in_doubt[0]!r}. Use YYYY-MM-DD"
    # pandas would apply `dayfirst` to dates that start with the year too.
    values = _timestamps(dates.where(is_open), bool(dayfirst))
    values = values.where(is_open, _timestamps(dates.where(~is_open), False))
    # pandas picks the century by today's date. Spreadsheets read the years 30 to 99 as 1930 to 1999.
    if (is_too_late := ~has_century & (values.year >= 2030)).any():
        values = values.where(~is_too_late, values - pd.DateOffset(years=100))
    return Parsed(values, shown, doubt)


def read_iso_dates(column: pd.Series) -> pd.Series | None:
    """A shortcut for a column that is all YYYY-MM-DD: timestamps can be millions, and all differ."""
    if not re.match(r"\d{4}-\d\d-\d\d", str(column.iloc[0])):
        return None
    try:
        dates = pd.to_datetime(column, format="ISO8601", utc=True, cache=False)
    except (ValueError, TypeError):
        return None
    return dates.dt.tz_localize(None).dt.as_unit("us")


def _timestamps(dates: pd.Index, dayfirst: bool) -> pd.Index:
    options: dict[str, Any] = {
        "dayfirst": dayfirst,
        "cache": False,
        "errors": "coerce",
        "utc": True,
    }
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guess = guess_datetime_format(next(iter(dates.dropna()), ""), dayfirst)
        values = pd.to_datetime(dates, format=guess or "mixed", **options)
        if (values.isna() & dates.notna()).any():  # Some cells differ in form from the first.
            values = pd.to_datetime(dates, format="mixed", **options)
    return values.tz_localize(None).as_unit("us")


def read_durations(spellings: pd.Index, notation: Notation) -> Parsed:
    """Read spans such as "2 days 03:00:00", and times of day."""
    spans = spellings.where(_matches(spellings, _DURATION)[0])
    with_seconds = spans.where(spellings.str.count(":") != 1, spans + ":00")
    return Parsed(pd.to_timedelta(with_seconds, errors="coerce"), {})


def _matches(spellings: pd.Index, *patterns: re.Pattern) -> np.ndarray:
    """A million numbers have only some hundred shapes, so matching those is far quicker."""
    places, shapes = pd.factorize(np.array(_translate(spellings, _TO_SHAPE), object))
    fits = np.array([[bool(p.fullmatch(shape)) for shape in shapes] for p in patterns], bool)
    return fits[:, places]


def _translate(spellings: pd.Index, table: dict[int, Any]) -> list[str]:
    """Translate all the spellings as one long text, which is many times faster than one by one."""
    text = normalize("NFKC", "\n".join(spellings.tolist()))  # Full-width digits become plain.
    return text.translate(table).split("\n")[: len(spellings)]
