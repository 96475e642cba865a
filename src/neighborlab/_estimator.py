"""What the package's estimators share: whole fits, and checked queries."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _checks as checks


class Estimator(BaseEstimator):
    """A model whose `fit` changes nothing until it has succeeded."""

    _columns: list[Any] | None

    def _become_fitted(self, X: ArrayLike, **fitted: object) -> Self:
        """Take on all the fitted attributes in one step, which nothing can interrupt."""
        inputs = BaseEstimator()
        validate_data(inputs, X, skip_check_array=True)
        kept = {name: value for name, value in vars(self).items() if name != "feature_names_in_"}
        self.__dict__ = kept | vars(inputs) | fitted | {"_columns": checks.column_names(X)}
        return self

    def _check_columns(self, X: ArrayLike | None) -> None:
        """Refuse a table with other columns than those that the model was fitted to."""
        check_is_fitted(self, "_columns")
        if len(getattr(X, "shape", ())) == 2:
            validate_data(self, X, skip_check_array=True, reset=False)
        checks.check_names(X, "X", self._columns)  # scikit-learn compares only names that are text.
