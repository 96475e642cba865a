"""No shortlist loses a neighbor, and none is much longer than it needs to be."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neighborlab import NeighborSearch
from neighborlab.search import BatchSearch, exact, grid, scan, single

seeds = st.integers(0, 2**32 - 1)
exponents = st.sampled_from([0.05, 0.5, 1, 1, 2, 2, 3, 7.3, 20, 99, 150, np.inf])


def with_outlier(rng, shape):
    values = rng.normal(size=shape)
    values[0, 0] = 1e9
    return values


def with_sentinels(rng, shape):
    return np.c_[999_999_999 * rng.integers(2, size=shape[0]), rng.normal(size=shape)]


TABLES = {
    "normal": lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.choice([-200, -6, 0, 90]),
    "float32": lambda rng, shape: (rng.normal(size=shape) + rng.choice([0, 1e4])).astype("f4"),
    "float16": lambda rng, shape: rng.normal(size=shape).astype("f2"),
    "outlier": with_outlier,
    "sentinels": with_sentinels,
    "clusters": lambda rng, shape: (
        rng.normal(size=shape) + 1e5 * rng.integers(2, size=(shape[0], 1))
    ),
    "heavy tails": lambda rng, shape: rng.lognormal(0, 8, size=shape),
    "sorted": lambda rng, shape: np.sort(rng.normal(size=shape), axis=0),
    "copies": lambda rng, shape: rng.normal(size=(40, shape[1]))[rng.integers(40, size=shape[0])],
    "sparse bits": lambda rng, shape: (rng.random(shape) < 0.1).astype(float),
    "scaled bits": lambda rng, shape: (rng.random(shape) < 0.1) * (1 + rng.random(shape[1])),
    "bytes": lambda rng, shape: rng.integers(256, size=shape),
    "decimals": lambda rng, shape: rng.integers(3000, size=shape) / 10,
}


def ranking_every_row(search, queries, threshold, exponent, k):
    """The exact ranking, which the oracle checks, with no shortlist before it."""
    n, found = search.shape[0], np.empty((len(queries), k), int)
    for space, members, points in search.locate(queries):
        rows = np.tile(np.arange(n, dtype=np.uint32), (len(members), 1))
        if isinstance(queries, range):
            rows = rows[rows != np.c_[queries]].reshape(len(members), n - 1)
        cut = float(space.convert(np.array([threshold], float))[0])
        found[members] = exact.rank_single(space, points, rows, cut, float(exponent), k).rows
    return found


def draw(seed, kind):
    rng = np.random.default_rng(seed)
    values = TABLES[kind](rng, (rng.integers(300, 1400), rng.choice([1, 2, 5, 21])))
    X, queries = values[:-9], np.vstack([values[-9:], values[:2]])
    gaps = np.abs(X[:20].astype(float) - X[20:40])
    return X, queries, [0, np.quantile(gaps, 0.3, method="lower")], rng.choice([1, 5, 30])


@pytest.mark.parametrize("kind", TABLES)
@settings(max_examples=25)
@given(seeds, exponents, st.sampled_from([0, 0, 1]))
def test_one_setting_finds_what_ranking_every_row_finds(kind, seed, exponent, which):
    X, queries, thresholds, k = draw(seed, kind)
    search = NeighborSearch(X)
    for asked in (queries, range(250, 260), queries[:1], range(3)):  # A few use kept tiles.
        found = BatchSearch(search, [thresholds[which]], [exponent], k).neighbors(asked).rows
        assert np.array_equal(
            found, ranking_every_row(search, asked, thresholds[which], exponent, k)
        )


@pytest.mark.parametrize("kind", TABLES)
@settings(max_examples=6)
@given(seeds, st.lists(exponents, min_size=2, max_size=4, unique=True), st.booleans())
def test_a_grid_finds_what_ranking_every_row_finds(kind, seed, exponents, in_pieces):
    X, queries, thresholds, k = draw(seed, kind)
    search = NeighborSearch(X)
    plan = BatchSearch(search, np.unique([*thresholds, 3 * thresholds[1]]), sorted(exponents), k)
    with pytest.MonkeyPatch.context() as patch:
        if in_pieces:
            patch.setattr(grid, "TILE", 512)
            patch.setattr(grid, "_RANKED_AT_ONCE", 1)
        for asked in (queries, range(250, 254)):
            check_grid(plan, asked)


@pytest.mark.parametrize("kind", TABLES)
@settings(max_examples=3)
@given(seeds, st.sampled_from([0.1, 2, 60]))
def test_close_exponents_may_share_a_bound(kind, seed, least):
    X, queries, thresholds, k = draw(seed, kind)
    close = [*least * 1.025 ** np.arange(26), np.inf]
    check_grid(BatchSearch(NeighborSearch(X), np.unique(thresholds), close, k), queries[-4:])


def check_grid(plan, asked):
    found = np.empty((len(asked), len(plan.thresholds), len(plan.exponents), plan.k), int)
    for members, lists, at in plan.neighbors_by_setting(asked):
        found[members] = lists.rows[at]
    for t, e in np.ndindex(found.shape[1:3]):
        setting = plan.thresholds[t], plan.exponents[e], plan.k
        assert np.array_equal(found[:, t, e], ranking_every_row(plan.search, asked, *setting))


@pytest.mark.parametrize("on_levels", [True, False])
def test_a_dense_grid_on_digits(digits, on_levels):
    X = digits[0] if on_levels else digits[0] @ np.random.default_rng(0).normal(size=(784, 8)) / 50
    plan = BatchSearch(NeighborSearch(X), [0, 0.1, 0.2, 0.5, 0.99], np.arange(1, 201) / 10, 7)
    check_grid(plan, range(50, 52))


@pytest.mark.parametrize("exponent", [1, 2, 3, 7.3])
@pytest.mark.parametrize("kind", ["outlier", "sentinels", "clusters", "sparse bits", "copies"])
def test_outliers_and_ties_leave_the_pruning_on(kind, exponent, monkeypatch):
    values, ranked = TABLES[kind](np.random.default_rng(0), (8050, 20)), []
    search, rank = NeighborSearch(values[:-50]), exact.rank_single
    monkeypatch.setattr(single, "rank_single", lambda *a: ranked.append(a[2].size) or rank(*a))
    search.kneighbors(values[-50:], exponent=exponent, n_jobs=1)
    assert 0 < sum(ranked) / 50 < 200
    ((space, _, points),) = search.locate(values[-50:])
    bounds = grid.GridSearch(space, np.zeros(1), np.array([exponent, 20.0]), 5)
    assert (bounds.shortlists(points, np.full(50, -1)) == 0).sum() / 50 < 400


def test_a_tree_serves_narrow_tables_and_the_scan_wide_ones(monkeypatch):
    scanned, rng = [], np.random.default_rng(0)
    monkeypatch.setattr(single, "scan", lambda *a: scanned.append(a[1].shape[1]) or scan.scan(*a))
    for width in (2, 20):
        NeighborSearch(rng.normal(size=(2000, width))).kneighbors(rng.normal(size=(9, width)))
    assert set(scanned) == {20}


@pytest.mark.parametrize("exponent", [0.05, 1.4, 7.3, 100])
def test_a_rough_power_stays_within_its_stated_error(exponent):
    bases = np.geomspace(0.55, 1.9, 2000).astype("f4")
    found = np.array(
        [scan._rough_power(base, np.float32(0), np.float32(exponent)) for base in bases]
    )
    error = np.abs(np.log(found.astype(float)) - exponent * np.log(bases.astype(float)))
    assert error.max() < exponent * scan._LOG_ERROR + scan._EXP_ERROR


@pytest.mark.parametrize("exponent", [0.3, 1, 2, 7.3, 150])
def test_equal_sets_of_float_differences_tie_in_any_order(exponent):
    rng = np.random.default_rng(0)
    X = rng.permuted(np.tile(rng.lognormal(size=30), (200, 1)), axis=1) * np.pi
    X = np.vstack([X, 1e3 + rng.random((50, 30))])
    distances, rows = NeighborSearch(X).kneighbors(np.zeros((1, 30)), 20, exponent=exponent)
    assert rows.tolist() == [list(range(20))] and np.ptp(distances) == 0


@pytest.mark.parametrize("kind", ["float32", "decimals", "bytes"])
def test_the_search_owns_its_data_and_saves_no_cache(kind):
    X = TABLES[kind](np.random.default_rng(0), (5000, 2))
    search, queries = NeighborSearch(X), X[:5] + 0.37
    size, before = len(pickle.dumps(search)), search.kneighbors(queries)
    X[:] = 0
    assert len(pickle.dumps(search)) == size
    for copy in (search, pickle.loads(pickle.dumps(search))):
        assert np.array_equal(copy.kneighbors(queries), before)
