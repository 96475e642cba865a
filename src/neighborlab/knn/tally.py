"""The class that wins a vote: at one setting, or for every k and weighting in a sweep.

`heaviest_class` adds up the voters' weights, and is the definition. For the five named weightings,
a sweep takes a shortcut that finds the winner at every k in one pass along the voters. Where that
pass cannot be sure, it leaves the vote undecided, and the definition decides.
"""

from collections.abc import Sequence

import numpy as np

from .._jit import kernel
from .voters import Voters
from .weights import EPS, RULES, Weighting

IN_ONE_PASS = ("average", "linear", "linear_rooted", "reciprocal", "reciprocal_rooted")
_AVERAGE, _LINEAR, _LINEAR_ROOTED, _RECIPROCAL, _RECIPROCAL_ROOTED = range(5)
_UNDECIDED = -1
_NEAR_TIE = 1 - 1e-12


def tallied(weightings: Sequence[Weighting]) -> list[Weighting]:
    """Return the weightings that `winners` makes room for, in its order."""
    return list(dict.fromkeys([*IN_ONE_PASS, *weightings]))


def winners(
    voters: Voters, classes: np.ndarray, weightings: Sequence[Weighting], ks: Sequence[int]
) -> np.ndarray:
    """Return the winner among each list of voters' `classes`: (list, tallied weighting, k - 1).

    Only the `weightings` and `ks` that are asked for are certain to be filled in.
    """
    order = tallied(weightings)
    won = np.full((len(classes), len(order), classes.shape[1]), _UNDECIDED, np.int32)
    reciprocals = RULES["reciprocal"].weigh(voters.distances, EPS)
    is_decided = _winners_in_one_pass(classes, voters.distances, reciprocals, EPS, won)
    left = np.flatnonzero(~is_decided | (len(order) > len(IN_ONE_PASS)))
    is_open = won[left] == _UNDECIDED
    for weighting in weightings:
        number = order.index(weighting)
        for k in ks:
            if len(lists := left[is_open[:, number, k - 1]]):
                nearest = Voters(voters.neighbors.take(lists).nearest(k), voters.span)
                weights = nearest.weights(weighting)
                won[lists, number, k - 1] = heaviest_class(classes[lists], weights)
    return won


@kernel
def heaviest_class(classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the class with the most weight in each list of voters, or the first of equals."""
    won, totals = np.empty(len(classes), np.int32), np.zeros(classes.max() + 1)
    for i in range(len(classes)):
        leading = (0.0, classes[i, 0])
        for j in range(weights.shape[1]):
            totals[classes[i, j]] += weights[i, j]
            leading = _leader(*leading, totals[classes[i, j]], classes[i, j])
        for j in range(weights.shape[1]):
            totals[classes[i, j]] = 0
        won[i] = leading[1]
    return won


@kernel
def _winners_in_one_pass(
    classes: np.ndarray, distances: np.ndarray, reciprocals: np.ndarray, eps: float, won: np.ndarray
) -> np.ndarray:
    """Add one voter at a time, and note the leaders in `won`. Say which lists are wholly decided.

    A class's linear total is, but for a common factor, its *lead*: `farthest - distance + eps`,
    summed over its voters. A new voter moves `farthest` out, and each earlier one gains that step.
    """
    n, k = classes.shape
    is_decided, n_classes = np.ones(n, np.bool_), classes.max() + 1 if n else 0
    totals = np.zeros((3, n_classes))  # Counts of voters, and both sums of reciprocals.
    present, leads = np.empty(k, np.uint32), np.empty((k, 2))  # Unsigned indices skip a check.
    for i in range(n):
        powered, rooted, n_present = distances[0, i], distances[1, i], np.uint64(0)
        by_count = by_reciprocal = by_reciprocal_rooted = (0.0, classes[i, 0])
        for j in range(k):
            if np.isnan(powered[j]):
                is_decided[i] = False
                break
            voter, own = classes[i, j], np.uint32(classes[i, j])
            if totals[0, own] == 0:
                present[n_present], leads[n_present, 0], leads[n_present, 1] = own, 0.0, 0.0
                n_present += np.uint64(1)
            before = max(j - 1, 0)
            step, rooted_step = powered[j] - powered[before], rooted[j] - rooted[before]
            by_linear = by_linear_rooted = (0.0, voter)
            second = second_rooted = 0.0
            for c in range(n_present):
                count, new = totals[0, present[c]], eps if present[c] == own else 0.0
                lead = leads[c, 0] = leads[c, 0] + count * step + new
                rooted_lead = leads[c, 1] = leads[c, 1] + count * rooted_step + new
                second = max(second, min(lead, by_linear[0]))
                second_rooted = max(second_rooted, min(rooted_lead, by_linear_rooted[0]))
                by_linear = _leader(*by_linear, lead, np.int32(present[c]))
                by_linear_rooted = _leader(*by_linear_rooted, rooted_lead, np.int32(present[c]))
            won[i, _LINEAR, j], won[i, _LINEAR_ROOTED, j] = by_linear[1], by_linear_rooted[1]
            # Leads are rounded differently from weights, so they must not decide a near tie.
            if second > by_linear[0] * _NEAR_TIE and powered[j] > powered[0]:
                won[i, _LINEAR, j], is_decided[i] = _UNDECIDED, False
            if second_rooted > by_linear_rooted[0] * _NEAR_TIE and rooted[j] > rooted[0]:
                won[i, _LINEAR_ROOTED, j], is_decided[i] = _UNDECIDED, False

            totals[0, own] += 1
            totals[1, own] += reciprocals[0, i, j]
            totals[2, own] += reciprocals[1, i, j]
            by_count = _leader(*by_count, totals[0, own], voter)
            by_reciprocal = _leader(*by_reciprocal, totals[1, own], voter)
            by_reciprocal_rooted = _leader(*by_reciprocal_rooted, totals[2, own], voter)
            won[i, _AVERAGE, j], won[i, _RECIPROCAL, j] = by_count[1], by_reciprocal[1]
            won[i, _RECIPROCAL_ROOTED, j] = by_reciprocal_rooted[1]
        for c in range(n_present):
            totals[0, present[c]] = totals[1, present[c]] = totals[2, present[c]] = 0
    return is_decided


@kernel
def _leader(best: float, leader: int, total: float, rival: int) -> tuple[float, int]:
    """Return the larger total and its class. Of equal totals, the first class leads."""
    overtakes = (total > best) | ((total == best) & (rival < leader))
    return max(best, total), rival if overtakes else leader
