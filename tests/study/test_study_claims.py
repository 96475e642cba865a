"""The rule behind every verdict, and the tools of the runs that it judges."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from neighborlab.intervals import Interval
from study import data
from study.claims import LESS, MORE, SIMILAR, all_of
from study.knn import elsewhere, strokes


@pytest.mark.parametrize(
    ("region", "low", "high", "ruling"),
    [
        (MORE, 0.1, 9, "holds"),
        (MORE, -0.1, 9, "inconclusive"),
        (MORE, 0, 0, "inconclusive"),
        (MORE, -9, -0.1, "does not hold"),
        (LESS, -9, -0.1, "holds"),
        (SIMILAR, -0.9, 0.9, "holds"),
        (SIMILAR, -5, 5, "inconclusive"),
        (SIMILAR, 0.9, 5, "inconclusive"),
        (SIMILAR, 1.1, 5, "does not hold"),
        (SIMILAR, np.nan, np.nan, "inconclusive"),
    ],
)
def test_only_a_whole_interval_decides(region, low, high, ruling):
    assert region.judge(Interval((low + high) / 2, low, high)) == ruling


def test_a_plain_number_is_judged_as_it_is():
    assert [SIMILAR.judge(value) for value in (0.9, 1.1)] == ["holds", "does not hold"]


def test_a_claim_in_several_parts_gets_its_least_favorable_ruling():
    assert all_of("holds", "holds") == "holds"
    assert all_of("inconclusive", "holds") == "inconclusive"
    assert all_of("holds", "does not hold", "inconclusive") == "does not hold"


def test_ink_is_solid_at_the_core_and_fades_over_the_edge():
    line = np.c_[np.arange(28), np.full(28, 10)]
    row = strokes.ink(line, edge=3, core=1).reshape(28, 28)[5]
    assert np.rint(255 * row[10:16]).tolist() == [255, 255, 170, 85, 0, 0]


def test_only_the_first_class_changes_with_its_kind():
    drawn = [strokes.draw_strokes(150, kind, 1, 2, seed=0) for kind in strokes.FIRST_CLASS]
    (alike, y), (tight, _), (short, _) = drawn
    assert np.array_equal(alike[y > 0], tight[y > 0]) and np.array_equal(alike[y > 0], short[y > 0])
    assert tight[y == 0].var(axis=0).sum() < 0.6 * alike[y == 0].var(axis=0).sum()
    assert short[y == 0].sum() < 0.7 * tight[y == 0].sum()


@pytest.mark.parametrize(("least", "half", "times_scored"), [(10, 20, 1), (21, 60, 3)])
def test_blocks_are_disjoint_where_the_rows_suffice(monkeypatch, least, half, times_scored):
    monkeypatch.setattr(elsewhere, "distinct_rows", lambda name: (np.c_[:120], np.arange(120)))
    ways = [way for block in range(3) for way in elsewhere.halves("usps", block, 3, [least, 99])]
    for (_, train), (_, test) in ways:
        assert len(train) == len(test) == half and not set(train) & set(test)
    assert set(np.bincount(np.hstack([test for _, (_, test) in ways]))) == {times_scored}


def test_a_table_is_scaled_by_its_training_half(monkeypatch):
    X = np.c_[:40] ** 2.0
    monkeypatch.setattr(elsewhere, "distinct_rows", lambda name: (X, np.arange(40)))
    (_, train), (scaled, test) = elsewhere.halves(data.TABLES[0], 0, 1, [5, 20])[1]
    assert np.allclose(scaled, StandardScaler().fit(X[train]).transform(X[test]))
