"""How a map treats each labeled group of points."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import _checks as checks
from ..search import NeighborSearch
from .metrics import minkowski_form
from .quality import check_pair


def group_report(
    x: ArrayLike, embedding: ArrayLike, labels: ArrayLike, k: int = 10, *, metric: str = "euclidean"
) -> pd.DataFrame:
    """Say, for each label, whether the map shows its group as the data has it.

    A group can be placed well though its overlap is low: the map then shuffles its members among
    themselves. Distrust a group whose purity falls on the map, or whose nearest group changes.

    Parameters
    ----------
    x : array-like of shape (n_points, n_features)
        The data.
    embedding : array-like of shape (n_points, n_components)
        Its map.
    labels : array-like of shape (n_points,)
    k : int
        How many neighbors of each point count. In a smaller group, as many as it has other members.
    metric : str
        The distance between rows of `x`, as in :func:`neighborhood_overlap`.

    Returns
    -------
    DataFrame
        A row for each label. `size` counts its points. `purity_in_data` and `purity_on_map` are the
        share of their neighbors that have the same label, or NaN for a single point.
        `nearest_in_data` and `nearest_on_map` name the group that most often holds a member's
        nearest point with another label.

    Examples
    --------
    >>> x, embedding = [[0], [1], [5], [6], [20], [21]], [[0], [1], [20], [21], [5], [6]]
    >>> group_report(x, embedding, list("aabbcc")).to_numpy()[0].tolist()
    [2, 1.0, 1.0, 'b', 'c']
    """
    x, embedding = check_pair(x, embedding)
    names, groups = np.unique(checks.check_column(labels, "labels", len(x)), return_inverse=True)
    if len(names) < 2:
        raise ValueError("labels must hold at least two different groups.")
    k = min(checks.check_count(k, "k"), len(x) - 1)
    spaces = {"in_data": minkowski_form(x, metric), "on_map": (embedding, 2.0)}
    report = {"size": np.bincount(groups)}
    report |= {f"purity_{where}": _purity(*space, groups, k) for where, space in spaces.items()}
    report |= {
        f"nearest_{where}": names[_nearest(*space, groups)] for where, space in spaces.items()
    }
    return pd.DataFrame(report, pd.Index(names, name="label"))


def _purity(points: np.ndarray, exponent: float, groups: np.ndarray, k: int) -> np.ndarray:
    _, neighbors = NeighborSearch(points).kneighbors(k=k, exponent=exponent)
    sizes = np.bincount(groups)
    n_counted = np.minimum(k, sizes - 1)
    is_alike = (groups[neighbors] == groups[:, None]) & (np.arange(k) < n_counted[groups, None])
    with np.errstate(invalid="ignore"):
        return np.bincount(groups, is_alike.sum(axis=1)) / (sizes * n_counted)


def _nearest(points: np.ndarray, exponent: float, groups: np.ndarray) -> list[int]:
    nearest = []
    for group in range(groups.max() + 1):
        inside = groups == group
        _, rows = NeighborSearch(points[~inside]).kneighbors(points[inside], 1, exponent=exponent)
        nearest.append(int(np.bincount(groups[~inside][rows[:, 0]]).argmax()))
    return nearest
