"""Split a file into columns of cells, or say which row is in the way.

pandas does the splitting, but silently pads a short row, follows a stray quotation mark into the
next rows, and reads 007 as 7. A quick look at the file's bytes shows where that could have happened.
"""

import csv
import io
import warnings
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from . import text
from .layout import find_layout, split_rows

_SAMPLE_LINES, _SAMPLE_BYTES = 100, 1 << 20
_BLOCK = 1 << 18  # Bytes that stay in the cache while they are compared.


class TableFile:
    """A UTF-8 file, perhaps compressed, whose cells are separated by commas, semicolons or tabs.

    Attributes
    ----------
    names : list of str
        The header's cells.
    first_rows : list of list of str
        A sample of the cells below it.
    padded : list of int
        The places of the columns that may hold a leading zero.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = path
        with get_handle(path, "rb", compression="infer", is_text=False) as file:
            self._bytes = file.handle.read()
        try:
            lines = list(islice(self._lines(), _SAMPLE_LINES))
            n_lines = max(10, _SAMPLE_BYTES // max(map(len, lines), default=1))
            self.separator, self.names, self._n_top_rows, self.first_rows = find_layout(
                lines[:n_lines]
            )
        except ValueError as error:
            raise self._refusal(error) from error
        self._look_at_bytes()

    def cells(self, types: Mapping[int, str], decimal: str) -> pd.DataFrame:
        """Return the rows that are not blank, numbered as in a spreadsheet.

        pandas types each column, except those whose places are in `types`.
        """
        places = range(len(self.names))
        # The first column keeps its markers of gaps, which tells a row of gaps from a blank one.
        gaps = {at: text.GAPS if at and at not in types else [""] for at in places}
        is_wide = len(gaps) > 1000  # Then a list for each column would take most of the time.
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                cells = pd.read_csv(
                    io.BytesIO(self._bytes), sep=self.separator, header=self._n_top_rows - 1,
                    names=places, index_col=False, skip_blank_lines=False,
                    skipinitialspace=True, decimal=decimal, dtype=types, keep_default_na=False,
                    na_values=text.GAPS if is_wide else gaps,
                )  # fmt: skip
        except (ValueError, pd.errors.ParserWarning) as error:
            if not isinstance(error, UnicodeError):
                self._check_rows()
            raise self._refusal(error) from error
        n_expected = (len(cells) + self._n_top_rows) * (len(self.names) - 1)
        may_be_short = self._n_separators != n_expected and cells.iloc[:, -1].hasnans
        if may_be_short or self._has_quoted_line_end:
            self._check_rows()
        cells.index += self._n_top_rows + 1
        return cells.dropna(how="all") if cells.iloc[:, 0].hasnans else cells

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._bytes), "utf-8-sig")

    def _refusal(self, error: Exception) -> ValueError:
        if isinstance(error, UnicodeError) or b"\0" in self._bytes[:100]:
            return ValueError(f"{self.path} is not UTF-8 text. Save it as 'CSV UTF-8'.")
        return ValueError(f"{self.path} is not a table: {str(error).strip()}")

    def _look_at_bytes(self) -> None:
        """Count the separators outside quotes, and find the columns in which a cell starts as 007."""
        data, per_row = np.frombuffer(self._bytes, np.uint8), len(self.names) - 1
        # A title's separators are replaced by as many as a row has, so that the count stays in step.
        top = islice(split_rows(self._lines(), self.separator), self._n_top_rows)
        self._n_separators = sum(per_row - max(len(row) - 1, 0) for row in top)
        self._has_quoted_line_end = starts_quoted = False
        padded: set[int] = set()
        for start in range(0, len(data), _BLOCK):
            block, ahead = data[start : start + _BLOCK], data[start : start + _BLOCK + 2]
            is_separator, is_quote = block == ord(self.separator), block == ord('"')
            if starts_quoted or is_quote.any():
                is_quoted = np.logical_xor.accumulate(is_quote) ^ starts_quoted
                starts_quoted = bool(is_quoted[-1])
                is_separator &= ~is_quoted
                self._has_quoted_line_end |= bool((is_quoted & (block == ord("\n"))).any())
            # Line ends, spaces and the quotation mark all lie below "#".
            is_edge = (ahead[:-2] == ord(self.separator)) | (ahead[:-2] < ord("#"))
            is_padded = is_edge & (ahead[1:-1] == ord("0")) & (ahead[2:] - ord("0") < 10)
            if is_padded.any():
                before = np.flatnonzero(is_separator).searchsorted(is_padded.nonzero()[0], "right")
                padded.update(np.unique((self._n_separators + before) % max(per_row, 1)).tolist())
            self._n_separators += int(np.count_nonzero(is_separator))
        # No separator stands between a row's last cell and the next row's first.
        self.padded = sorted(padded | {per_row} if 0 in padded else padded)

    def _check_rows(self) -> None:
        width = len(self.names)
        n_named = max(at for at, name in enumerate(self.names) if name) + 1
        rows = split_rows(self._lines(), self.separator)
        lines_read = number = 0
        try:
            for number, row in enumerate(rows, start=1):
                n_lines, lines_read = rows.line_num - lines_read, rows.line_num
                if number <= self._n_top_rows:
                    continue
                if n_lines > 1 and any(map(self._holds_whole_rows, row)):
                    raise ValueError(
                        f"{self.path}, row {number}: a quotation mark opens a cell that swallows "
                        'the next rows. Remove the mark, or write it as "" inside quotes.'
                    )
                if not n_named <= len(row) <= width and "".join(row).strip():
                    raise ValueError(
                        f"{self.path}, row {number}: the header has {width} cells, and this row "
                        f"{len(row)}. Look for a stray quotation mark, a note below the table, or "
                        "a decimal comma that also separates cells."
                    )
        except csv.Error as error:
            raise ValueError(f"{self.path}, row {number + 1}: {error}.") from error

    def _holds_whole_rows(self, cell: str) -> bool:
        return 0 < cell.count("\n") * (len(self.names) - 1) <= cell.count(self.separator)
