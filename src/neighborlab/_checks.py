"""Input checks for every public function. Compiled code runs only on what has passed them."""

from collections import Counter
from collections.abc import Hashable
from numbers import Integral, Real
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import scipy.sparse as sp
from narwhals.dependencies import is_into_dataframe
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import column_or_1d

MAX_ROWS = 100_000_000
MAX_COLUMNS = 1_000_000
MAX_VALUES = 4_000_000_000
MAX_DENSIFIED_VALUES = 250_000_000
MAX_NEIGHBOR_PAIRS = 500_000_000
MAX_MAGNITUDE = 1e100
MAX_INTEGER = 2**53
_PLAIN_NUMBERS = (
    "This needs plain numbers; AutoKNNClassifier and tables.as_numbers take text columns and gaps."
)


def check_limit(what: str, size: int, limit: int, advice: str = "") -> None:
    """Refuse a job that is past one of the stated limits."""
    if size > limit:
        raise ValueError(f"Too many {what}: {size:,}, and the limit is {limit:,}. {advice}".strip())


def check_size(X: object, name: str) -> None:
    """Refuse a table that is past the limits, before anything reads it."""
    if hasattr(type(X), "obsm"):  # NumPy would take it apart cell by cell, which seems to hang.
        raise ValueError(f'{name} is an AnnData object. Pass one of its arrays, as obsm["X_pca"].')
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2:
        check_limit(f"rows in {name}", shape[0], MAX_ROWS)
        check_limit(f"columns in {name}", shape[1], MAX_COLUMNS)
        limit = MAX_DENSIFIED_VALUES if sp.issparse(X) else MAX_VALUES
        check_limit(f"values in {name}", shape[0] * shape[1], limit, "Reduce its size first.")


def check_table(X: ArrayLike, name: str, *, min_rows: int = 1, densify: bool = False) -> np.ndarray:
    """Return `X` as a finite, numeric 2-D array. The dtype is kept, since it sets the precision."""
    check_size(X, name)
    column_names(X)  # Refuses a name that comes twice.
    if densify and sp.issparse(X):
        X = sp.csr_array(X).toarray()
    try:
        # Finiteness is checked below, where scikit-learn's configuration cannot turn it off.
        options = {"ensure_all_finite": False, "input_name": name}
        table = check_array(unmasked(X), ensure_min_samples=min_rows, **options)
        if table.dtype.kind not in "biuf" or table.dtype.itemsize > 8:
            table = check_array(table, dtype=np.float64, **options)
    except ValueError as error:
        advice = f". {_PLAIN_NUMBERS}" if "string" in str(error) else ""
        raise ValueError(f"{name}: {error}{advice}") from error
    table = table.astype(table.dtype.newbyteorder("="), copy=False)  # As FITS files need.
    return table.view(np.uint8) if table.dtype.kind == "b" else check_values(table, name)


def unmasked(values: ArrayLike) -> ArrayLike:
    """Turn masked values into NaN. Libraries would use what lies under the mask."""
    if not (isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values)):
        return values
    dtype = float if np.asarray(values).dtype.kind in "biuf" else object
    return np.where(np.ma.getmask(values), np.nan, np.asarray(values, dtype))


def check_values(table: np.ndarray, name: str) -> np.ndarray:
    """Refuse NaN, infinity, and numbers whose differences or squares a float cannot hold."""
    largest = max(table.max().item(), -table.min().item())
    if not np.isfinite(largest):
        row, column = np.argwhere(~np.isfinite(table))[0]
        fault = "NaN" if np.isnan(table[row, column]) else "infinity"
        advice = f" {_PLAIN_NUMBERS}" if fault == "NaN" else ""
        raise ValueError(f"{name} contains {fault}, first in row {row}, column {column}.{advice}")
    limit = MAX_MAGNITUDE if table.dtype.kind == "f" else MAX_INTEGER
    if largest > limit:
        raise ValueError(
            f"{name} holds a value of size {largest:.3g}, and the limit for {table.dtype} is "
            f"{limit:.3g}. Subtract an offset or change the units."
        )
    return table


def check_column(values: ArrayLike, name: str, n_rows: int) -> np.ndarray:
    """Return one label or group for each of `n_rows` rows, with none missing."""
    if values is None:
        raise ValueError(f"This requires {name} to be passed, but the target {name} is None.")
    values = unmasked(values)
    try:
        # NumPy would turn a NaN in a list of strings into the label "nan".
        given = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
        if given.ndim and len(missing := np.nonzero(pd.isna(given))[0]):
            raise ValueError(f"Input contains NaN: a value is missing in row {missing[0]}.")
        column = column_or_1d(values, warn=True)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name}: {error}") from error
    if len(column) != n_rows:
        raise ValueError(
            f"Found inconsistent numbers of samples: {name} has {len(column)}, for {n_rows} rows."
        )
    if column.dtype == object:
        if "mixed" in pd.api.types.infer_dtype(column).replace("mixed-integer-float", ""):
            raise ValueError(f"{name}: Unknown label type. Use all text or all numbers.")
        return pd.Series(column, dtype=object).infer_objects().to_numpy()
    return column


def is_quantity(y: np.ndarray) -> bool:
    """Tell prices and measurements from numbered classes, which are few or repeat."""
    counts = pd.Series(y).value_counts()
    if len(counts) > max(10, len(y) / 2):
        return True
    if (y % 1).any():
        return len(counts) > 20
    # Many classes, some of them with one row, still count if their numbers follow one another.
    is_scattered = len(counts) < 0.95 * (float(y.max()) - float(y.min()))
    return bool(len(counts) > 50 and is_scattered and (counts == 1).mean() > 0.1)


def check_mappable(data: ArrayLike, name: str = "data") -> np.ndarray:
    """Return `data` as points that t-SNE can map."""
    if sp.issparse(data) and _looks_like_graph(sp.csr_array(data)):
        raise ValueError(
            f"{name} looks like a graph of neighbors: it is square and sparse, with nothing on its "
            'diagonal. Pass metric="precomputed". If its rows are features, call toarray() on it.'
        )
    points = check_table(data, name, densify=True)
    if len(points) == 1:
        raise ValueError(f"{name} has a single row (1 sample), so there are no neighbors to find.")
    if (points.min(axis=0) == points.max(axis=0)).all():
        raise ValueError(f"All rows of {name} are identical, so there is nothing to map.")
    return points


def _looks_like_graph(matrix: sp.csr_array) -> bool:
    is_square = matrix.shape == (matrix.shape[0],) * 2
    return is_square and not matrix.diagonal().any() and bool(np.diff(matrix.indptr).all())


def column_names(X: object) -> list[Hashable] | None:
    """Return a DataFrame's column names, which must differ, or None for an array."""
    if not isinstance(X, pd.DataFrame):
        return nw.from_native(X, eager_only=True).columns if is_into_dataframe(X) else None
    if not X.columns.is_unique:
        raise ValueError(f"Two columns are named {Counter(X.columns).most_common(1)[0][0]!r}.")
    return X.columns.tolist()


def check_queries(
    X: ArrayLike, name: str, width: int, columns: list[Hashable] | None, *, densify: bool = False
) -> np.ndarray:
    """Check rows that will be compared with a table of this width and these column names."""
    table = check_table(X, name, densify=densify)
    if table.shape[1] != width:
        raise ValueError(f"{name} has {table.shape[1]} features, but {width} are expected.")
    check_names(X, name, columns)
    return table


def check_names(X: object, name: str, columns: list[Hashable] | None) -> None:
    """Refuse a DataFrame with other columns than these, whether the names are text or numbers."""
    names = column_names(X)
    if columns is not None and names is not None and names != columns:
        cause = "in another order" if set(names) == set(columns) else "with other names"
        raise ValueError(f"{name} has columns {cause}: {names}, where {columns} are expected.")


def check_number(value: Any, name: str, *, positive: bool = False, finite: bool = True) -> float:
    """Return `value` as a float that is not negative, and if asked, not zero or infinite."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and (value > 0 if positive else value >= 0)) or (finite and value == np.inf):
        kind = "a finite number" if finite else "a number"
        bound = "above 0" if positive else "of at least 0"
        raise ValueError(f"{name} must be {kind} {bound}, got {value!r}.")
    return float(value)


def check_exponent(value: Any, name: str = "exponent") -> float:
    """Return `value` as an exponent: above 0, and perhaps infinite."""
    return check_number(value, name, positive=True, finite=False)


def check_count(value: Any, name: str, *, available: int | None = None) -> int:
    """Return `value` as a number of neighbors, from 1 up to the rows that are `available`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or value < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, got {value!r}.")
    if available is not None and int(value) > available:
        raise ValueError(
            f"{name} = {value} is more than the rows that can be neighbors "
            f"(n_samples = {available})."
        )
    return int(value)


def standard_frame(X: np.ndarray) -> tuple[np.ndarray, float]:
    """Return an origin and a unit in which other libraries' neighbor searches are accurate.

    They square their input, some in float32, which loses data that is tiny, huge or far from zero.
    Ordinary data gets origin 0 and unit 1, and so exactly the neighbors that they would find.
    """
    low, high = X.min(axis=0).astype(float), X.max(axis=0).astype(float)
    spread = float((high - low).max()) or 1.0
    origin = np.where(np.abs(low) > 100 * spread, low, 0.0)
    unit = 1.0 if 1e-3 < spread < 1e6 else 2.0 ** np.frexp(spread)[1]
    return origin, unit
