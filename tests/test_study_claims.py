"""The rule behind every verdict, and the tools of the runs that it judges."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from neighborlab import ThresholdedKNNClassifier
from neighborlab.intervals import Interval
from study import contest, data, elsewhere, strokes, traits
from study.claims import AS_WELL, LESS, MORE, Region
from study.knn.edits import soil_paper


@pytest.mark.parametrize(
    ("region", "low", "high", "ruling"),
    [
        (MORE, 0.1, 9, "holds"),
        (MORE, -0.1, 9, "inconclusive"),
        (MORE, 0, 0, "inconclusive"),
        (MORE, -9, -0.1, "does not hold"),
        (LESS, -9, -0.1, "holds"),
        (AS_WELL, -0.9, 0.9, "holds"),
        (AS_WELL, -5, 5, "inconclusive"),
        (AS_WELL, 0.9, 5, "inconclusive"),
        (AS_WELL, 1.1, 5, "does not hold"),
        (AS_WELL, np.nan, np.nan, "inconclusive"),
    ],
)
def test_only_a_whole_interval_decides(region, low, high, ruling):
    assert region.judge(Interval((low + high) / 2, low, high)) == ruling


def test_a_region_in_words():
    regions = Region(low=-0.1), LESS, AS_WELL
    assert list(map(str, regions)) == ["above −0.1", "below 0", "between −1 and 1"]


@pytest.mark.parametrize(
    ("labels", "winner"), [("baab", "b"), ("cbaab", "b"), ("bbaaa", "a"), ("ba" + "ab" * 9, "b")]
)
def test_the_nearest_voter_breaks_a_tie_and_nothing_else(labels, winner):
    model = ThresholdedKNNClassifier(len(labels), weighting=contest.average_nearest_breaks_ties)
    assert model.fit(np.c_[: len(labels)], list(labels)).predict([[-1]]) == [winner]


def test_confusions_have_the_truth_in_rows():
    train = np.c_[[0, 1, 2, 10, 11, 12]], np.repeat([3, 7], 3)
    counts = contest.confusions(train, (np.c_[[0, 11, 12, 1]], np.array([3, 3, 7, 3])), 2, [2])
    assert counts.sel(truth=3, answer=[3, 7]).values.tolist() == [[[2, 1]]] * 2
    assert (contest.percent_right(counts) == 75).all()


def test_noise_lands_on_the_paper_alone():
    X = np.tile([0, 0.2, 1], (1000, 1))
    noisy = soil_paper(X, 0.4)
    assert np.array_equal(noisy[:, 1:], X[:, 1:]) and np.array_equal(soil_paper(X, 0), X)
    assert noisy[:, 0].max() <= 0.4 and noisy[:, 0].mean() == pytest.approx(0.2, abs=0.01)


def test_differences_are_sorted_by_the_widest_range():
    X = 7 + np.array([[0, 0, 0, 0, 0], [10, 9, 5, 1, 0]])
    assert traits.difference_shares(X) == {"saturated": 50, "soft": 25}


def test_a_class_three_times_as_tight_has_a_third_of_the_radius():
    radii = traits.class_radii(np.c_[[0, 1, 50, 53]], np.array([4, 4, 2, 2]), k=1)
    assert radii.to_dict() == {2: 1.5, 4: 0.5}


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
