"""The data that the gamma study maps, and how its knobs are compared."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from study.tsne import knobs, refining, samples


def test_the_census_is_filled_standardized_and_one_hot():
    frame = pd.DataFrame({"work": ["b", None, "a", "b"], "age": [10, 10, 30, 30]})
    expected = [[-1, 0, 1], [-1, 0, 1], [1, 1, 0], [1, 0, 1]]
    assert samples.encode_census(frame).tolist() == expected


def test_a_cells_depth_does_not_move_it():
    counts = np.random.default_rng(0).poisson(2, (100, 1200)).astype(float)
    counts[1] = 3 * counts[0]
    x = samples.prepare("cells", counts)
    assert x.shape == (100, 50) and np.allclose(x[0], x[1]) and not np.allclose(x[0], x[2])


@pytest.mark.parametrize(("size", "shared"), [(200, 0), (500, 0.5)])
def test_subsamples_are_disjoint_where_the_data_allows(monkeypatch, size, shared):
    monkeypatch.setattr(samples, "pool", lambda *_: (np.c_[:1000], np.arange(1000)))
    first, *others = (set(samples.subsample("genomes", i, size, 5, False)[1]) for i in range(5))
    assert all(len(rows) == size for rows in others)
    assert np.mean([len(first & rows) / size for rows in others]) == pytest.approx(shared, abs=0.03)


def test_a_knob_is_set_on_the_other_kinds_of_data():
    axes = {
        "dataset": range(3),
        "draw": [0],
        "neighbors": [15, 90],
        "share": [1 / 3],
        "gamma": [0, 1],
    }
    scores = xr.DataArray(np.zeros((3, 1, 2, 1, 2)), axes, list(axes))
    # Perplexity 5 is best on average, but only because of the first kind. Gamma 0 always gains 1.
    scores.loc[:, 0, 15, 1 / 3, 1] = [9, -2, -2]
    scores.loc[:, 0, 90, 1 / 3, 0] = 1
    assert knobs.gain_from(scores, "perplexity alone").values.tolist() == [0, -2, -2]
    assert knobs.gain_from(scores, "gamma alone").values.tolist() == [1, 1, 1]
    assert knobs.gain_from(scores, "perplexity and gamma").values.tolist() == [1, -2, -2]


def test_noisy_copies_move_by_the_stated_share_of_the_spacing():
    grid = np.mgrid[:40, :40].reshape(2, -1).T.astype(float)  # A tenth neighbor lies 2 away.
    first, second = refining.noisy_copies(grid, 0.25)
    assert np.sqrt(np.square(first - grid).sum(axis=1).mean()) == pytest.approx(0.5, rel=0.05)
    assert abs(np.corrcoef((first - grid).ravel(), (second - grid).ravel())[0, 1]) < 0.1
