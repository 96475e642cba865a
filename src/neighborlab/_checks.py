"""Input checks for every public function. Compiled code runs only on what has passed them."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array

MAX_ROWS = 100_000_000
MAX_COLUMNS = 1_000_000
MAX_VALUES = 4_000_000_000
MAX_DENSIFIED_VALUES = 250_000_000
MAX_NEIGHBOR_PAIRS = 500_000_000
MAX_MAGNITUDE = 1e100
MAX_INTEGER = 2**53


def check_limit(what: str, size: int, limit: int, advice: str = "") -> None:
    """Refuse a job that is past one of the stated limits."""
    if size > limit:
        raise ValueError(f"Too many {what}: {size:,}, and the limit is {limit:,}. {advice}".strip())


def check_table(X: Any, name: str, *, min_rows: int = 1, densify: bool = False) -> np.ndarray:
    """Return `X` as a finite, numeric 2-D array. The dtype is kept, since it sets the precision."""
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2:
        check_limit(f"rows in {name}", shape[0], MAX_ROWS)
        check_limit(f"columns in {name}", shape[1], MAX_COLUMNS)
        limit = MAX_DENSIFIED_VALUES if sp.issparse(X) else MAX_VALUES
        check_limit(f"values in {name}", shape[0] * shape[1], limit, "Reduce its size first.")
    if densify and sp.issparse(X):
        X = X.toarray()
    try:
        table = check_array(X, ensure_min_samples=min_rows, input_name=name)
        if table.dtype.kind not in "biuf" or table.dtype.itemsize > 8:
            table = check_array(table, dtype=np.float64, input_name=name)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error
    if table.dtype.kind == "b":
        return table.view(np.uint8)
    if table.dtype.itemsize == 8:
        limit_of_dtype = MAX_MAGNITUDE if table.dtype.kind == "f" else MAX_INTEGER
        largest = max(table.max().item(), -table.min().item())
        if largest > limit_of_dtype:
            raise ValueError(
                f"{name} holds a value of size {largest:.3g}, and the limit for {table.dtype} is "
                f"{limit_of_dtype:.3g}. Subtract an offset or change the units."
            )
    return table


def check_mappable(data: Any) -> np.ndarray:
    """Return `data` as points that t-SNE can map."""
    points = check_table(data, "data", densify=True)
    if len(points) == 1:
        raise ValueError("data has a single row, so there are no neighbors to find.")
    if (points.min(axis=0) == points.max(axis=0)).all():
        raise ValueError("All rows of data are identical, so there is nothing to map.")
    return points


def column_names(X: Any) -> list[Any] | None:
    """Return a DataFrame's column names, or None for an array."""
    return list(X.columns) if hasattr(X, "columns") else None


def check_queries(
    X: Any, name: str, width: int, columns: list[Any] | None, *, densify: bool = False
) -> np.ndarray:
    """Check rows that will be compared with a table of this width and these column names."""
    table = check_table(X, name, densify=densify)
    if table.shape[1] != width:
        raise ValueError(f"{name} has {table.shape[1]} features, but {width} are expected.")
    names = column_names(X)
    if columns is not None and names is not None and names != columns:
        cause = "in another order" if set(names) == set(columns) else "with other names"
        raise ValueError(f"{name} has columns {cause}: {names}, where {columns} are expected.")
    return table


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
