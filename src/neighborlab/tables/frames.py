"""Any table as a pandas DataFrame: arrays, lists of rows, and polars or Arrow tables."""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import scipy.sparse as sp
from narwhals.dependencies import is_into_dataframe, is_pyarrow_table
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from .. import _checks as checks


def as_frame(X: ArrayLike) -> pd.DataFrame:
    """Return a DataFrame whose columns keep their types."""
    checks.check_size(X, "X")
    checks.column_names(X)  # Refuses a name that comes twice.
    if isinstance(X, pd.DataFrame):
        frame = X
        for name in X.columns[[isinstance(dtype, pd.ArrowDtype) for dtype in X.dtypes]]:
            frame = frame.copy(deep=False)
            frame[name] = X[name].array.__arrow_array__().to_pandas().array  # Keeps dictionaries.
    elif is_pyarrow_table(X):
        frame = X.to_pandas()
    elif is_into_dataframe(X):
        table: Any = nw.from_native(X, eager_only=True)
        frame = pd.DataFrame({name: _as_series(table[name]) for name in table.columns})
    else:
        values = checks.unmasked(X)
        if not (sp.issparse(X) or hasattr(values, "dtype")):
            values = np.asarray(values, dtype=object)  # Or one word would turn every cell to text.
        array = check_array(values, dtype=None, ensure_all_finite=False, input_name="X")
        frame = pd.DataFrame(array, copy=False).infer_objects()
    if frame.empty:
        raise ValueError(f"X has {frame.shape[0]} sample(s) and {frame.shape[1]} feature(s).")
    return frame


def _as_series(column: nw.Series) -> pd.Series:
    """polars' own conversion needs pyarrow, which its users may not have."""
    if column.dtype.is_numeric():
        return pd.Series(column.to_numpy())
    values = pd.Series(column.to_list())
    if isinstance(column.dtype, nw.Enum):
        return values.astype(pd.CategoricalDtype(column.dtype.categories, ordered=True))
    return values.astype("category") if column.dtype == nw.Categorical else values
