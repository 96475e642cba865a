"""What a model decided about its training columns, and reading all later rows by that decision."""

import warnings
from collections.abc import Hashable
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from .. import _checks as checks
from . import text
from .kinds import READERS, Column, decide_kinds, find_identifiers, kind_of_dtype, read_as

UNSEEN = -1
_MANY_ROWS = 10


class Levels(NamedTuple):
    """A column's categories. Their numbers are quantities only if they are ordered."""

    spellings: pd.Index
    ordered: bool


class Schema:
    """The kind of each column of a training table.

    Attributes
    ----------
    left_out : dict
        From the name of each column that is not used to the reason.
    is_category : ndarray
        For each column that is used, whether `read` gives numbers of unordered categories.
    """

    _names: list[Hashable]
    _kinds: np.ndarray
    _notation: text.Notation
    _levels: dict[int, Levels]
    _used: np.ndarray

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> tuple[Self, np.ndarray]:
        """Decide what each column is. Return that schema, and the frame as it `read`s it."""
        schema = cls()
        values = schema._read(frame, schema._decide_kinds(frame))
        was_used = schema._used
        schema._leave_out_useless(values)
        return schema, values[:, np.isin(was_used, schema._used)]

    def read(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the columns that are used, as floats with NaN for gaps.

        Dates and durations are in days. A category is its number, or `UNSEEN`.
        """
        if frame.shape[1] != len(self._names):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {len(self._names)} are expected."
            )
        return self._read(frame, {})

    def _decide_kinds(self, frame: pd.DataFrame) -> dict[int, Column]:
        """Return the columns whose cells had to be looked at, by their places."""
        self._names = list(frame.columns)
        self._kinds = np.array([kind_of_dtype(dtype) for dtype in frame.dtypes], object)
        places = [at for at, kind in enumerate(self._kinds) if kind is None]
        # `read_table` leaves a file's notation here. Python itself writes a decimal point.
        fallback = frame.attrs.get("notation", {"decimal": "."})
        decided, self._notation = decide_kinds([frame.iloc[:, at] for at in places], {}, fallback)
        columns = dict(zip(places, decided, strict=True))
        self._kinds[places] = [column.kind for column in decided]
        self._levels = {
            at: Levels(text.spell(pd.Series(c.values.cat.categories))[1], c.kind == "ordered")
            for at, c in columns.items()
            if c.kind in ("category", "ordered")
        }
        self._used = np.flatnonzero(self._kinds != "names")
        return columns

    def _leave_out_useless(self, values: np.ndarray) -> None:
        reasons = dict.fromkeys(
            np.flatnonzero(self._kinds == "names"), "most of its cells differ, as names do"
        )
        reasons |= dict.fromkeys(self._used[np.isnan(values).all(axis=0)], "it is empty")
        names = [self._names[at] for at in self._used]
        for at in self._used[find_identifiers(values, names)]:
            if self._kinds[at] == "number":
                reasons[at] = "it only numbers the rows"
        self.left_out: dict[Hashable, str] = {
            self._names[at]: reasons[at] for at in sorted(reasons)
        }
        self._used = np.setdiff1d(self._used, list(reasons))
        self.is_category = self._kinds[self._used] == "category"
        if not len(self._used):
            raise ValueError(f"X has no column to learn from. {' '.join(self.describe_left_out())}")

    def describe_left_out(self) -> list[str]:
        """Return a sentence for each column that is not used."""
        return [f"Column {name!r} is left out: {why}." for name, why in self.left_out.items()]

    def _read(self, frame: pd.DataFrame, parsed: dict[int, Column]) -> np.ndarray:
        has_numbers = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
        # Columns of plain numbers can be many thousands, so they are converted together.
        is_plain = (has_numbers & (self._kinds == "number"))[self._used]
        plain = frame if is_plain.sum() == frame.shape[1] else frame.iloc[:, self._used[is_plain]]
        values = np.empty((len(frame), len(self._used)))
        values[:, is_plain] = plain.to_numpy(np.float64, na_value=np.nan)
        faults = {}
        for place in np.flatnonzero(~is_plain):
            at = self._used[place]
            if at in self._levels:
                values[:, place], faults[at] = self._read_levels(
                    frame.iloc[:, at], self._levels[at]
                )
            else:
                column = parsed.get(at) or self._read_quantity(frame.iloc[:, at], self._kinds[at])
                values[:, place], faults[at] = _as_floats(column.values), column.fault
        is_too_large = np.abs(values) > checks.MAX_MAGNITUDE
        for place in np.flatnonzero(is_too_large.any(axis=0)):
            row = is_too_large[:, place].argmax()
            faults[self._used[place]] = (
                f"row {row} holds infinity, or a number above the limit of {checks.MAX_MAGNITUDE:g}"
            )
        if listed := [
            f"- {self._names[at]!r}: {faults[at]}." for at in sorted(faults) if faults[at]
        ]:
            raise ValueError(
                "\n".join(["Some columns of X cannot be read (rows count from 0):", *listed])
                + "\nBefore fitting, you can also drop a column, or give it the type 'category'."
            )
        return values

    def _read_quantity(self, cells: pd.Series, kind: str) -> Column:
        if kind_of_dtype(cells.dtype) == kind:
            return Column(kind, cells, {})
        return read_as(kind, *text.spell(cells), self._notation)[0]

    def _read_levels(self, cells: pd.Series, levels: Levels) -> tuple[np.ndarray, str]:
        """Return each cell's number among the levels, and a fault if that cannot be told."""
        fault = ""
        if kind := kind_of_dtype(cells.dtype):
            # The spelling is lost, as when a file holds only `01` and `02` of `01, 02, A, B`.
            places, distinct = pd.factorize(cells)
            new, known = _keys_of_values(distinct), _keys(levels.spellings, self._notation)
            if "notation" in cells.attrs:  # `read_table` would have kept 007 as text, so 7 is "7".
                known = known.where(
                    ~(known.duplicated(False) & text.looks_like_code(levels.spellings)), ""
                )
            if len(shared := known[known.duplicated(keep=False) & known.isin(new)]):
                twins = list(levels.spellings[known == shared[0]])
                fault = f"as a {kind}, a cell could be any of {twins}. Pass the column as text"
            numbers = _find_only(new, known)
        else:
            places, spellings = text.spell(cells)
            numbers = levels.spellings.get_indexer(spellings)
            if (is_new := numbers == UNSEEN).any():
                new, known = (
                    _keys(s, self._notation) for s in (spellings[is_new], levels.spellings)
                )
                numbers[is_new] = _find_only(new, known)
        if np.sum(places >= 0) >= _MANY_ROWS and (numbers == UNSEEN).all() and not fault:
            warnings.warn(
                f"No value of column {cells.name!r} was seen in training, so it cannot help these "
                f"predictions. It holds {cells.dropna().iloc[0]!r}, where training had values "
                f"such as {list(levels.spellings[:3])}.",
                stacklevel=2,
            )
        if levels.ordered:
            numbers = np.where(numbers == UNSEEN, np.nan, numbers)
        return np.append(numbers, np.nan)[places], fault


def _as_floats(values: pd.Series | pd.Index) -> np.ndarray:
    if values.dtype.kind == "M":
        values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    if values.dtype.kind == "m":
        values = values / pd.Timedelta(days=1)
    return values.to_numpy(np.float64, na_value=np.nan)


def _keys_of_values(values: pd.Index) -> pd.Index:
    """Fifteen digits are all that survive a trip through a file."""
    kind = kind_of_dtype(values.dtype)
    return pd.Index([f"{kind} {value + 0:.15g}" for value in _as_floats(values)], object)


def _keys(spellings: pd.Index, notation: text.Notation) -> pd.Index:
    """Return what is left of each spelling without its letter case and its way to write a value."""
    keys = spellings.str.casefold()
    keys = keys.where(keys != "true", "number 1").where(keys != "false", "number 0")
    for kind in text.possible_kinds(spellings):
        values = READERS[kind](spellings, notation).values
        keys = keys.where(values.isna(), _keys_of_values(values))
    return keys


def _find_only(keys: pd.Index, known: pd.Index) -> np.ndarray:
    """Return the place of each key among the `known`, if it is there exactly once."""
    places = np.flatnonzero(~known.duplicated(keep=False))
    return np.append(places, UNSEEN)[known[places].get_indexer(keys)]
