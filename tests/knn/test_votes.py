"""A weighting is defined once, and every path tallies it alike."""

import ast
import importlib
import pkgutil

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import neighborlab
from neighborlab import (
    WEIGHTINGS,
    ThresholdedKNNClassifier,
    ThresholdedKNNClassifierCV,
    sweep,
    vote_shares,
)
from neighborlab.knn import weights

GRID = {"thresholds": [0, 0.5], "exponents": [3], "ks": [1, 2, 7]}


def farthest(distances):
    """Its weights rise along the list, which the fast path's shortcuts would get wrong."""
    return np.eye(distances.shape[1])[[-1] * len(distances)]


@pytest.mark.parametrize("name", WEIGHTINGS)
def test_the_general_tally_agrees_with_the_fused_one(digits, name):
    general = sweep(*digits, **GRID, weightings=[lambda d: vote_shares(d, 3, name)])
    assert np.array_equal(general, sweep(*digits, **GRID, weightings=[name]))


def test_a_function_votes_in_the_sweep_and_both_classifiers(digits):
    X, y, queries, truth = digits
    model = ThresholdedKNNClassifier(7, 0.5, 3, farthest).fit(X, y)
    expected = y[model.kneighbors(queries)[1][:, -1]]
    assert np.array_equal(model.predict(queries), expected)
    assert np.array_equal(model.predict_proba(queries), np.eye(10)[expected])
    correct = sweep(*digits, **GRID, weightings=["linear", farthest])
    assert correct.sel(weighting="farthest", k=7, threshold=0.5) == np.sum(expected == truth)
    tuned = ThresholdedKNNClassifierCV(**GRID, weightings=[farthest]).fit(X, y)
    assert tuned.best_params_["weighting"] is farthest


def test_a_sixth_name_needs_one_entry(digits, monkeypatch):
    monkeypatch.setitem(weights.RULES, "sixth", weights.Rule(lambda d, eps: farthest(d), True))
    named, given = (sweep(*digits, **GRID, weightings=[w]) for w in ("sixth", farthest))
    assert np.array_equal(named, given)


@pytest.mark.parametrize("bad", [lambda d: -d, lambda d: 0 * d, lambda d: d[:, :1], np.negative])
def test_unusable_weights_are_refused(digits, bad):
    with pytest.raises(ValueError, match="weighting must return"):
        ThresholdedKNNClassifier(weighting=bad).fit(*digits[:2]).predict(digits[2])


def test_two_functions_cannot_share_a_label(digits):
    with pytest.raises(ValueError, match="one name"):
        sweep(*digits, weightings=[lambda d: d, lambda d: d + 1])


@pytest.mark.parametrize(("far", "winner"), [(0.99e-7, 1), (1.01e-7, 0)])
def test_eps_is_one_ten_millionth_in_the_fused_tally(far, winner):
    # One voter at 0 weighs 1 / eps, and two at `far` weigh 2 / (far + eps).
    model = ThresholdedKNNClassifier(3, weighting="reciprocal_rooted")
    assert model.fit([[0], [far], [far], [1]], [0, 1, 1, 2]).predict([[0]]) == winner


def test_no_kernel_bakes_in_what_another_file_defines():
    """numba's cache would keep the old value after that file changed."""
    checked = 0
    for found in pkgutil.walk_packages(neighborlab.__path__, "neighborlab."):
        module = importlib.import_module(found.name)
        source = module.__loader__.get_source(found.name)
        imported = {
            alias.asname or alias.name
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.ImportFrom) and node.level
            for alias in node.names
        }
        for kernel in vars(module).values():
            if isinstance(kernel, Dispatcher) and kernel.__module__ == found.name:
                assert not imported & set(kernel.py_func.__code__.co_names), kernel
                checked += 1
    assert checked > 30
