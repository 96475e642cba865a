"""Match new cells to the categories that a column had in training."""

import warnings

import numpy as np
import pandas as pd

from . import text
from .kinds import READERS, as_floats, kind_of_dtype

UNSEEN = -1
_MANY_ROWS = 10


class Levels:
    """A column's categories, numbered from 0. The numbers are quantities if they are `ordered`."""

    def __init__(self, categories: pd.Index, ordered: bool, notation: text.Notation) -> None:
        self._spellings = text.spell(pd.Series(categories))[1]
        self._ordered, self._notation = ordered, notation

    def read(self, cells: pd.Series) -> tuple[np.ndarray, str]:
        """Return each cell's number, or NaN for a gap, and a fault if that cannot be told."""
        if kind_of_dtype(cells.dtype):
            places, values = pd.factorize(cells)
            numbers, fault = self._match_values(values, is_from_file="notation" in cells.attrs)
        else:
            places, spellings = text.spell(cells)
            numbers, fault = self._match_spellings(spellings), ""
        if np.sum(places >= 0) >= _MANY_ROWS and (numbers == UNSEEN).all() and not fault:
            warnings.warn(
                f"No value of column {cells.name!r} was seen in training, so it cannot help these "
                f"predictions. It holds {cells.dropna().iloc[0]!r}, where training had values "
                f"such as {list(self._spellings[:3])}.",
                stacklevel=2,
            )
        if self._ordered:  # An unseen level has no place in the order.
            numbers = np.where(numbers == UNSEEN, np.nan, numbers)
        return np.append(numbers, np.nan)[places], fault

    def _match_spellings(self, spellings: pd.Index) -> np.ndarray:
        numbers = self._spellings.get_indexer(spellings)
        if (is_new := numbers == UNSEEN).any():
            numbers[is_new] = _find_only(self._keys(spellings[is_new]), self._keys(self._spellings))
        return numbers

    def _match_values(self, values: pd.Index, is_from_file: bool) -> tuple[np.ndarray, str]:
        """Match cells that have lost their spelling, as when a file holds only `1` of `1, 2, A`."""
        new, known = _keys_of_values(values), self._keys(self._spellings)
        if is_from_file:  # `read_table` would have kept 007 as text, so the number 7 was "7".
            is_padded_twin = known.duplicated(keep=False) & text.looks_like_code(self._spellings)
            known = known.where(~is_padded_twin, "")
        fault = ""
        if len(shared := known[known.duplicated(keep=False) & known.isin(new)]):
            kind, twins = kind_of_dtype(values.dtype), list(self._spellings[known == shared[0]])
            fault = f"as a {kind}, a cell could be any of {twins}. Pass the column as text"
        return _find_only(new, known), fault

    def _keys(self, spellings: pd.Index) -> pd.Index:
        """Return keys that are equal for "Oak" and "oak", and for "1", "01" and "1.0"."""
        keys = spellings.str.casefold()
        keys = keys.where(keys != "true", "number 1").where(keys != "false", "number 0")
        for kind in text.possible_kinds(spellings):
            values = READERS[kind](spellings, self._notation).values
            keys = keys.where(values.isna(), _keys_of_values(values))
        return keys


def _keys_of_values(values: pd.Index) -> pd.Index:
    """Fifteen digits are all that survive a trip through a file. Adding 0 turns -0 into 0."""
    kind = kind_of_dtype(values.dtype)
    return pd.Index([f"{kind} {value + 0:.15g}" for value in as_floats(values)], object)


def _find_only(keys: pd.Index, known: pd.Index) -> np.ndarray:
    """Return the place of each key among the `known`, if it is there exactly once."""
    places = np.flatnonzero(~known.duplicated(keep=False))
    return np.append(places, UNSEEN)[known[places].get_indexer(keys)]
