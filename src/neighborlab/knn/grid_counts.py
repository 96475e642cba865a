"""Count the right answers at every setting of a grid.

No weight of the five rises along a list. So a class that leads by the count of voters after every voter wins
under all of them at every k, and such lists, which are most, need no weights at all.
"""

import numpy as np
import xarray as xr
from tqdm import tqdm

from .._jit import kernel
from ..search import BatchSearch, NeighborSearch
from .grid import Grid
from .tally import IN_ONE_PASS, tallied, winners
from .voters import Voters

_UNSEEN, _RIGHT, _WRONG = -1, -2, -3


def count_correct(
    search: NeighborSearch,
    labels: np.ndarray,
    queries: np.ndarray | None,
    truth: np.ndarray,
    grid: Grid,
    n_jobs: int | None,
    progress: bool,
) -> xr.DataArray:
    """Score checked queries, or without them, each row with itself left out."""
    thresholds, threshold_numbers = np.unique(grid.threshold, return_inverse=True)
    exponents, exponent_numbers = np.unique(grid.exponent, return_inverse=True)
    batches = BatchSearch(search, thresholds, exponents, max(grid.k))
    hits = _no_hits(batches, grid, np.int32)
    chunks = batches.in_chunks(_score_chunk, queries, n_jobs, labels.astype(np.int32), truth, grid)
    with tqdm(total=len(truth), desc="sweep", unit="row", delay=1, disable=not progress) as bar:
        for part, chunk_hits in chunks:
            hits += chunk_hits
            bar.update(part.stop - part.start)
    weighting_numbers = np.array([tallied(grid.weighting).index(w) for w in grid.weighting])
    asked = np.ix_(weighting_numbers, np.array(grid.k) - 1, threshold_numbers, exponent_numbers)
    counts = np.ascontiguousarray(hits.transpose(2, 3, 0, 1)[asked])
    return xr.DataArray(counts, grid.labels(), grid._fields, "correct", {"n_scored": len(truth)})


def _score_chunk(
    batches: BatchSearch,
    queries: np.ndarray | range,
    part: slice,
    labels: np.ndarray,
    truth: np.ndarray,
    grid: Grid,
) -> np.ndarray:
    hits = _no_hits(batches, grid, np.uint16)
    by_setting = hits.reshape(-1, hits[0, 0].size)
    always_right = np.zeros(len(by_setting), np.uint16)  # Right under every vote.
    for members, neighbors, list_numbers in batches.neighbors_by_setting(queries):
        list_numbers, right = list_numbers.reshape(len(list_numbers), -1), truth[part][members]
        outcomes, contested, classes = _settle_clear_votes(
            neighbors.rows, list_numbers, labels, right, hits.shape[2] == len(IN_ONE_PASS)
        )
        voters = Voters(neighbors.take(contested), batches.search.span)
        won = winners(voters, classes, grid.weighting, grid.k)
        won = won.reshape(len(won), by_setting.shape[1])
        _count_hits(outcomes, list_numbers, won, right, by_setting, always_right)
    by_setting += always_right[:, None]
    return hits


def _no_hits(batches: BatchSearch, grid: Grid, dtype: type) -> np.ndarray:
    shape = len(batches.thresholds), len(batches.exponents), len(tallied(grid.weighting)), batches.k
    return np.zeros(shape, dtype)


@kernel
def _settle_clear_votes(
    rows: np.ndarray,
    list_numbers: np.ndarray,
    labels: np.ndarray,
    truth: np.ndarray,
    weights_fall: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Settle the lists of neighbors that need no weights. The others are *contested*.

    Return each list's outcome, which is right, wrong or its number among the contested ones. Then
    return those lists, and their voters' classes.
    """
    n, k = rows.shape
    outcomes, contested = np.full(n, _UNSEEN), np.empty(n, np.int64)
    classes, count = np.empty((n, k), np.int32), np.uint64(0)
    counts = np.zeros(labels.max() + 1, np.int64)
    for q, setting in np.ndindex(list_numbers.shape):
        i, label = np.uint64(list_numbers[q, setting]), truth[q]
        if outcomes[i] != _UNSEEN:
            continue
        first, least_lead, present = np.uint32(labels[rows[i, 0]]), k, False
        for j in range(k):
            classes[count, j] = labels[rows[i, j]]
            present |= classes[count, j] == label
        leads = 0
        for j in range(k if present else 0):
            voter = np.uint32(classes[count, j])
            if voter == first:
                leads += 1
            elif first == label or voter == label:  # A wrong class need only lead the right one.
                counts[voter] += 1
                least_lead = min(least_lead, leads - counts[voter])
        for j in range(k if least_lead < k else 0):
            counts[np.uint32(classes[count, j])] = 0
        if (least_lead > 0 and weights_fall) or not present:
            outcomes[i] = _RIGHT if first == label else _WRONG
        else:
            outcomes[i], contested[count], count = count, i, count + np.uint64(1)
    return outcomes, contested[:count], classes[:count]


@kernel
def _count_hits(
    outcomes: np.ndarray,
    list_numbers: np.ndarray,
    won: np.ndarray,
    truth: np.ndarray,
    hits: np.ndarray,
    always_right: np.ndarray,
) -> None:
    for q, setting in np.ndindex(list_numbers.shape):
        outcome = outcomes[list_numbers[q, setting]]
        of_setting, label = hits[setting], np.int32(truth[q])
        if outcome == _RIGHT:
            always_right[setting] += 1
        elif outcome != _WRONG:
            of_list = won[outcome]
            for j in range(len(of_setting)):
                of_setting[j] += of_list[j] == label
