"""From a user's table to plain numbers.

`kinds` has the one rule that says what a column is, and `text` reads what its cells spell. A file goes
through `layout`, `files` and `reading`. A model takes any table through `frames`, keeps its decisions about the
columns in a `schema` and its `levels`, and turns gaps and categories into numbers by `encoding`.
"""

from .encoding import as_numbers
from .reading import read_groups, read_table

__all__ = ["as_numbers", "read_groups", "read_table"]
