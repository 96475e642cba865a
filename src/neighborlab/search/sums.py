"""The kernels that add up exact distances, and order rows by (distance, row).

Equal sets of differences must tie exactly. Levels are therefore summed level by level. Floats are
summed with their rounding errors carried along, so that the order of the terms does not matter.

At one setting, `level_sums`, `float_sums` or `steep_sums` measures the rows of each shortlist.

In a grid, lowering the threshold only adds terms. So `rank_level_grid` and `rank_float_grid` walk
the thresholds from the highest down, with one running sum for each row and exponent. At each
threshold they write out a *list*, the k nearest rows in order, for each exponent.

`q`, `t`, `e` and `f` number a query, a threshold, an exponent and a feature. Indices are often
unsigned, which spares numba a check for negative ones. The kernels share a file because numba's
cache does not notice changes in another.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from .._jit import kernel

SMALLEST_TERM = 1e-300  # A power that underflows stays above zero, so that it is noticed.
_SMALLEST_FLOAT = float(np.finfo(np.float64).tiny)
_LANES = 32
_TERMS_AT_ONCE = 8
_EXPONENT_BITS = 0x7FF << 52


class Powers(NamedTuple):
    """An exponent is a number of `tenths` and a `rest`. `of_levels` is over (level, exponent).

    Raising to 2.3 is then multiplying: twice by the base, and three times by its tenth root. So all
    of the default 200 exponents need one call of `exp`, and whole exponents stay exact.
    """

    tenths: np.ndarray
    rests: np.ndarray
    of_levels: np.ndarray


@kernel
def _difference(a: float, b: float, eps: float) -> tuple[float, float]:
    """Return a difference, and the least that it could have been before `a` and `b` were rounded.

    That is two ulps less, and it is what a threshold is compared with. It stays above zero if the
    difference is, since a threshold of zero ignores nothing.
    """
    a, b = np.float64(a), np.float64(b)
    bits = np.float64(max(abs(a), abs(b))).view(np.int64)
    power_of_two = np.int64(bits & _EXPONENT_BITS).view(np.float64)  # An ulp is `eps` times this.
    least = abs(a - b) - 2 * eps * power_of_two
    return abs(a - b), max(least, min(abs(a - b), _SMALLEST_FLOAT))


@kernel
def _add(total: float, carried: float, term: float) -> tuple[float, float]:
    """Add a term that is not negative, and carry what the addition rounds away."""
    larger, smaller = total if total > term else term, total if total < term else term
    return total + term, carried + (smaller - ((total + term) - larger))


@partial(kernel, inline="always")
def _sum(terms: np.ndarray, lanes: np.ndarray) -> float:
    """Sum terms that are not negative. Many terms go in `lanes` side by side, which is faster."""
    total, carried, in_lanes = 0.0, 0.0, 0
    if len(terms) >= 4 * _LANES:
        lanes[:], in_lanes = 0, len(terms) - len(terms) % _LANES
        for start in range(0, in_lanes, _LANES):
            for lane in range(lanes.shape[1]):
                term = terms[np.uint64(start + lane)]
                lanes[0, lane], lanes[1, lane] = _add(lanes[0, lane], lanes[1, lane], term)
        for lane in range(_LANES):
            total, carried = _add(total, carried + lanes[1, lane], lanes[0, lane])
    for f in range(np.uint64(in_lanes), np.uint64(len(terms))):
        total, carried = _add(total, carried, terms[f])
    return total + carried


@kernel
def _count_levels(row: np.ndarray, query: np.ndarray, scratch: np.ndarray, out: np.ndarray) -> int:
    """Add a pair's differences to the histogram `out`, and return the largest."""
    # Gathering the nonzero differences first spares the long chain of updates to level 0.
    n, peak = np.uint64(0), 0
    for f in range(len(query)):
        difference = abs(row[f] - query[f])
        scratch[n] = difference
        n += np.uint64(difference != 0)
    for f in range(n):
        out[scratch[f]] += 1
        peak = max(peak, scratch[f])
    return peak


@kernel
def level_sums(
    levels: np.ndarray, queries: np.ndarray, rows: np.ndarray, threshold: int, powers: np.ndarray
) -> np.ndarray:
    """Return the distance from each query to each of its rows, at one setting."""
    sums = np.zeros(rows.shape)
    histogram, scratch = np.zeros(256, np.int32), np.empty(levels.shape[1], np.uint8)
    for q, i in np.ndindex(rows.shape):
        total, peak = 0.0, _count_levels(levels[rows[q, i]], queries[q], scratch, histogram)
        for level in range(peak, 0, -1):
            if level > threshold:
                total += histogram[level] * powers[level, 0]
            histogram[level] = 0
        sums[q, i] = total
    return sums


@kernel
def float_sums(
    values: np.ndarray,
    queries: np.ndarray,
    rows: np.ndarray,
    threshold: float,
    eps: float,
    units: np.ndarray,
    tenths: int,
    rest: float,
) -> np.ndarray:
    """Return the distance from each query to each of its rows, at one setting, in its unit."""
    sums, (whole, digit) = np.zeros(rows.shape), divmod(tenths, 10)
    terms, lanes = np.empty(values.shape[1]), np.empty((2, _LANES))
    is_l1_or_l2 = tenths in (10, 20) and rest == 0 and threshold == 0
    for q, i in np.ndindex(rows.shape):
        total, carried, row, per_unit = 0.0, 0.0, rows[q, i], 1 / units[q]
        if is_l1_or_l2:  # The same terms as below, with no branches.
            for f in range(values.shape[1]):
                difference = values[row, f] - queries[q, f]
                base = abs(difference) * per_unit
                term = base * base if whole == 2 else base
                terms[f] = max(term, SMALLEST_TERM) if difference else 0.0
            sums[q, i] = _sum(terms, lanes)
            continue
        for f in range(values.shape[1]):
            difference, least = _difference(values[row, f], queries[q, f], eps)
            base = difference * per_unit
            # The power has three factors: for the whole exponent, its tenths digit, and the rest.
            term = base * base if whole > 1 else base if whole else 1.0
            if whole > 2:
                for _ in range(whole - 2):
                    term *= base
            if (digit or rest) and least > threshold:
                logarithm, part = np.log(max(base, SMALLEST_TERM)), 1.0
                tenth = np.exp(0.1 * logarithm) if digit else 1.0
                for _ in range(digit):
                    part *= tenth
                term = term * part * (np.exp(rest * logarithm) if rest else 1.0)
            total, carried = _add(total, carried, max(term, SMALLEST_TERM) * (least > threshold))
        sums[q, i] = total + carried
    return sums


@kernel
def steep_sums(
    values: np.ndarray,
    queries: np.ndarray,
    rows: np.ndarray,
    thresholds: np.ndarray,
    eps: float,
    exponent: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's largest difference, and its distance in that unit: (query, threshold, row).

    Such a sum is near 1 at any exponent.
    """
    shape = len(rows), len(thresholds), rows.shape[1]
    peaks, sums = np.zeros(shape), np.zeros(shape)
    differences, top_thresholds = np.empty(values.shape[1]), np.empty(values.shape[1], np.int64)
    for q, i in np.ndindex(rows.shape):
        peak, total = peaks[q, :, i], sums[q, :, i]
        for f in range(len(top_thresholds)):
            differences[f], least = _difference(values[rows[q, i], f], queries[q, f], eps)
            top_thresholds[f] = t = _top_threshold(thresholds, least)
            if t >= 0:
                peak[t] = max(peak[t], differences[f])
        for t in range(len(thresholds) - 2, -1, -1):
            peak[t] = max(peak[t], peak[t + 1])
        if exponent == np.inf:
            continue
        # A term joins the sum of the highest threshold at which it counts. Each lower threshold
        # then adds the sum above it, converted to the unit of its own peak.
        carried = np.zeros(len(thresholds))
        for f, t in enumerate(top_thresholds):
            if t >= 0:
                term = (differences[f] / peak[t]) ** exponent
                total[t], carried[t] = _add(total[t], carried[t], term)
        for t in range(len(thresholds) - 2, -1, -1):
            factor = 1.0 if peak[t] == peak[t + 1] else (peak[t + 1] / peak[t]) ** exponent
            carried[t] += factor * carried[t + 1]
            total[t], carried[t] = _add(total[t], carried[t], factor * total[t + 1])
        for t in range(len(thresholds)):
            total[t] += carried[t]
    return peaks, sums


@kernel
def _top_threshold(thresholds: np.ndarray, least: float) -> int:
    """Return the number of the highest threshold at which a difference counts, or -1."""
    # A binary search without branches.
    low, size, one = np.uint64(0), np.uint64(len(thresholds)), np.uint64(1)
    while size > one:
        low += (size >> one) * np.uint64(thresholds[low + (size >> one)] < least)
        size -= size >> one
    return np.int64(low) - (thresholds[0] >= least)


@kernel
def nearest_first(rows: np.ndarray, sums: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the k nearest of each shortlist. It is quick if they are nearly in order."""
    nearest, found = np.empty((len(rows), k), np.uint32), np.empty((len(rows), k))
    for q in range(len(rows)):
        order, best = nearest[q], found[q]
        for i in range(rows.shape[1]):
            if i < k or (sums[q, i], rows[q, i]) < (best[-1], order[-1]):
                _insert_in_order(best, order, np.uint64(min(i, k - 1)), sums[q, i], rows[q, i])
    return nearest, found


@kernel
def _insert_in_order(
    best: np.ndarray, order: np.ndarray, j: np.uint64, value: float, row: int
) -> None:
    """Put a row at place `j`, or as far before it as the order of (distance, row) demands."""
    before = j - np.uint64(1)
    while j and (value < best[before] or (value == best[before] and row < order[before])):
        best[j], order[j] = best[before], order[before]
        j, before = before, before - np.uint64(1)
    best[j], order[j] = value, row


class GridLists(NamedTuple):
    """Room for the lists of a batch of queries. Settings that have the same list share it."""

    rows: np.ndarray  # (list, k)
    sums: np.ndarray  # (list, k)
    origins: np.ndarray  # (list, 2): its query and its exponent.
    list_numbers: np.ndarray  # (query, threshold, exponent): its list.


@kernel
def rank_level_grid(
    levels: np.ndarray,
    queries: np.ndarray,
    needed_from: np.ndarray,
    thresholds: np.ndarray,
    powers: np.ndarray,
    out: GridLists,
) -> int:
    """Fill `out`, and return its number of lists.

    `needed_from` holds, for each query and row, the lowest threshold at which the row may be a
    neighbor. The row is *active*, and is summed, down to one threshold below that, since
    `_contenders` measures the rows of the list above.
    """
    n_lists, scratch = 0, np.empty(levels.shape[1], np.uint8)
    for q in range(len(queries)):
        rows, first = _needed_before(needed_from[q], len(thresholds)), n_lists
        histograms = np.zeros((len(rows), 256), np.int32)
        top_thresholds = np.empty(len(rows), np.int64)
        for i in range(len(rows)):
            peak = _count_levels(levels[rows[i]], queries[q], scratch, histograms[i])
            top_thresholds[i] = _top_threshold(thresholds, peak)
        start, n_lists = _write_lists_at_zero(top_thresholds, q, out, n_lists)
        sums, top_level = np.zeros((len(rows), powers.shape[1])), 255
        for t in range(start, -1, -1):
            active = _needed_before(needed_from[q][rows], min(t + 2, start + 1))
            for i in active:
                for level in range(top_level, int(thresholds[t]), -1):
                    times = histograms[i, level]
                    if times:
                        for e in range(powers.shape[1]):
                            sums[i, e] += times * powers[level, e]
            top_level = int(thresholds[t])
            n_lists = _write_lists(sums, active, q, t, t < start, out, n_lists)
        _renumber(out.rows[first:n_lists], rows)
    return n_lists


@kernel
def rank_float_grid(
    values: np.ndarray,
    queries: np.ndarray,
    needed_from: np.ndarray,
    thresholds: np.ndarray,
    eps: float,
    units: np.ndarray,
    powers: Powers,
    out: GridLists,
) -> int:
    """As `rank_level_grid`, with each query's distances in its own unit."""
    n_lists, width, (tenths, rests, _) = 0, values.shape[1], powers
    table = np.ones((_TERMS_AT_ONCE, tenths[-1] + 10 + len(tenths)))  # Room for `_add_powers`.
    for q in range(len(queries)):
        rows, first = _needed_before(needed_from[q], len(thresholds)), n_lists
        bases, least = np.empty((2, len(rows), width))
        for i, f in np.ndindex(bases.shape):
            difference, least[i, f] = _difference(values[rows[i], f], queries[q, f], eps)
            bases[i, f] = difference / units[q]
        top_thresholds = np.array([_top_threshold(thresholds, row.max()) for row in least])
        start, n_lists = _write_lists_at_zero(top_thresholds, q, out, n_lists)
        heads, links = np.full((len(rows), start + 1), -1), np.empty(bases.shape, np.int64)
        running = np.empty((3, len(rows), len(tenths)))  # Totals, carried errors, and both added.
        for i in _needed_before(needed_from[q][rows], start + 1):
            running[:, i] = 0
            _link_by_threshold(least[i], thresholds[: start + 1], heads[i], links[i])
        for t in range(start, -1, -1):
            active = _needed_before(needed_from[q][rows], min(t + 2, start + 1))
            _add_powers(active, heads[:, t], links, bases, tenths, rests, table, running)
            n_lists = _write_lists(running[2], active, q, t, t < start, out, n_lists)
        _renumber(out.rows[first:n_lists], rows)
    return n_lists


@kernel
def _link_by_threshold(
    least: np.ndarray, thresholds: np.ndarray, heads: np.ndarray, links: np.ndarray
) -> None:
    """Chain together the features that enter a row's sum at the same threshold.

    `heads[t]` is the first feature of threshold t, `links[f]` is the one after f, and -1 is the end.
    """
    links[:] = -1  # Until the last loop, this holds each feature's threshold.
    for threshold in thresholds:
        for f in range(len(least)):
            links[f] += least[f] > threshold
    for f, t in enumerate(links):
        if t >= 0:
            links[f], heads[t] = heads[t], f


@kernel
def _add_powers(
    active: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    bases: np.ndarray,
    tenths: np.ndarray,
    rests: np.ndarray,
    table: np.ndarray,
    running: np.ndarray,
) -> None:
    """Add the features in each active row's chain to its `running` sums, at every exponent.

    A row of `table` takes one difference, raised to 0, 0.1, 0.2 and so on. If the exponents are
    consecutive tenths, their terms lie side by side there already. If not, they go at the row's end.
    """
    totals, carried, sums = running[0], running[1], running[2]
    n_exponents, n_wholes = len(tenths), tenths[-1] // 10 + 1
    is_consecutive = not rests.any() and tenths[-1] - tenths[0] == n_exponents - 1
    first_term = np.uint64(tenths[0] if is_consecutive else 10 * n_wholes)
    for i in active:
        f = heads[i]
        while f >= 0:
            # Tabulating a few terms before adding any spares a wait for each store.
            n = 0
            while f >= 0 and n < len(table):
                logarithm, whole = np.log(max(bases[i, f], SMALLEST_TERM)), 1.0
                a = np.exp(0.1 * logarithm)  # The tenth root. `digits` are its powers 0 to 9.
                b, c = a * a * a, a * a * a * a * a * a
                digits = 1.0, a, a * a, b, b * a, b * a * a, c, c * a, c * a * a, c * a * a * a
                for whole_part in range(n_wholes):
                    for digit in range(10):
                        table[n, np.uint64(10 * whole_part + digit)] = whole * digits[digit]
                    whole *= bases[i, f]
                for e in range(np.uint64(0 if is_consecutive else n_exponents)):
                    rest = np.exp(rests[e] * logarithm) if rests[e] else 1.0
                    table[n, first_term + e] = table[n, tenths[e]] * rest
                f, n = links[i, f], n + 1
            for j in range(n):
                for e in range(np.uint64(n_exponents)):
                    term = table[j, first_term + e]
                    term = term if term > SMALLEST_TERM else SMALLEST_TERM
                    totals[i, e], carried[i, e] = _add(totals[i, e], carried[i, e], term)
        for e in range(n_exponents if heads[i] >= 0 else 0):
            sums[i, e] = totals[i, e] + carried[i, e]


@kernel
def _needed_before(needed_from: np.ndarray, stop: int) -> np.ndarray:
    """Return the rows that may be neighbors at a threshold whose number is below `stop`."""
    rows, count = np.empty(len(needed_from), np.uint32), 0
    for row in range(len(needed_from)):
        rows[count] = row
        count += needed_from[row] < stop
    return rows[:count]


@kernel
def _write_lists_at_zero(
    top_thresholds: np.ndarray, q: int, out: GridLists, n_lists: int
) -> tuple[int, int]:
    """Where k rows lie at distance zero, the first k are the list at every exponent.

    Return the highest threshold at which that is not so, and the new number of lists.
    """
    k = out.rows.shape[1]
    for t in range(out.list_numbers.shape[1] - 1, -1, -1):
        found = 0
        for i in range(len(top_thresholds)):
            if top_thresholds[i] < t and found < k:
                out.rows[n_lists, found], out.sums[n_lists, found], found = i, 0.0, found + 1
        if found < k:
            return t, n_lists
        out.list_numbers[q, t], out.origins[n_lists, 0], out.origins[n_lists, 1] = n_lists, q, 0
        n_lists += 1
    return -1, n_lists


@kernel
def _write_lists(
    sums: np.ndarray,
    active: np.ndarray,
    q: int,
    t: int,
    has_previous: bool,
    out: GridLists,
    n_lists: int,
) -> int:
    """Write threshold `t`'s lists, and return the new number of lists."""
    lists, found, origins, list_numbers = out
    k, one = np.uint64(lists.shape[1]), np.uint64(1)
    order = (
        _contenders(sums, active, lists, list_numbers[q, t + 1]) if has_previous else active.copy()
    )
    best = np.empty(lists.shape[1])
    # Each exponent starts from the order of the one before, so the insertion sort has little to do.
    for e in range(sums.shape[1]):
        last = -1.0
        for i in range(k):
            best[i] = value = sums[order[i], e]
            if value <= last:
                _insert_in_order(best, order, i, value, order[i])
            last = max(last, value)
        for i in range(k, np.uint64(len(order))):  # Each later row may displace the k-th.
            row = order[i]
            value = sums[row, e]
            if value <= last and (value < last or row < order[k - one]):
                order[i] = order[k - one]
                _insert_in_order(best, order, k - one, value, row)
                last = best[k - one]
        # If the threshold above has the same rows at the same distances, the two share a list.
        above, same = list_numbers[q, t + 1, e] if has_previous else 0, np.uint64(0)
        while has_previous and same < k and found[above, same] == best[same]:
            if lists[above, same] != order[same]:
                break
            same += one
        list_numbers[q, t, e] = above if same == k else n_lists
        if same < k:
            for i in range(k):
                lists[n_lists, i], found[n_lists, i] = order[i], best[i]
            origins[n_lists, 0], origins[n_lists, 1], n_lists = q, e, n_lists + 1
    return n_lists


@kernel
def _contenders(
    sums: np.ndarray, active: np.ndarray, lists: np.ndarray, previous: np.ndarray
) -> np.ndarray:
    """Return the rows that can make a list at this threshold, given the `previous` threshold's lists.

    Such a row is, at some exponent, no farther than the farthest row of that exponent's list now is.
    """
    # The sums of inactive rows are out of date, so a list that holds one rules out nothing.
    n_exponents, penalty = sums.shape[1], np.full(len(sums), np.inf)
    for row in active:
        penalty[row] = 0
    worst = np.empty(n_exponents)
    for e in range(n_exponents):
        value, listed = 0.0, np.uint64(previous[e])
        for j in range(lists.shape[1]):
            value = max(value, sums[lists[listed, j], e] + penalty[lists[listed, j]])
        worst[e] = value
    rows, count = np.empty(len(active), np.uint32), 0
    for row in active:
        hits = 0
        for e in range(n_exponents):
            hits += sums[row, e] <= worst[e]
        rows[count] = row
        count += hits > 0
    return rows[:count]


@kernel
def _renumber(positions: np.ndarray, rows: np.ndarray) -> None:
    """Turn positions in the shortlist `rows` into row numbers of the table."""
    for i in range(len(positions)):
        for j in range(positions.shape[1]):
            positions[i, j] = rows[positions[i, j]]
