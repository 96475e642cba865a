"""Twenty test digits' voters among Seeley's training digits, at each setting of the distance."""

import itertools

import numpy as np

from neighborlab import WEIGHTINGS, ThresholdedKNNClassifier, vote_shares
from neighborlab.datasets import load_mnist

from .controls import Page, checkbox, packed, readout, select, slider

THRESHOLDS = [0, 0.2, 0.4, 0.6, 0.8, 0.9]
EXPONENTS = [0.5, 1, 2, 4, 8, 20]
K = 12


def build() -> Page:
    X, y, X_test, y_test = load_mnist(n_train=1000, n_test=1000)

    def knn(threshold: float, exponent: float, scaling: int) -> ThresholdedKNNClassifier:
        model = ThresholdedKNNClassifier(
            K, threshold, exponent, "linear_rooted", local_scaling=scaling
        )
        return model.fit(X, y)

    # Of each digit, the first two on which these three disagree, or else the first two.
    answers = np.array([knn(0, *how).predict(X_test) for how in ((2, 0), (20, 0), (2, K))])
    order = np.argsort((answers == answers[0]).all(axis=0), kind="stable")
    shown = np.hstack([order[y_test[order] == digit][:2] for digit in range(10)])

    voters, scaled, shares = [], [], []
    for threshold, exponent, scaling in itertools.product(THRESHOLDS, EXPONENTS, (0, K)):
        distances, rows = knn(threshold, exponent, scaling).kneighbors(X_test[shown])
        voters.append(rows)
        scaled.append(distances)
        shares.append([vote_shares(distances, exponent, weighting) for weighting in WEIGHTINGS])

    choices = "".join(
        f'<label><input type="radio" name="digit" value="{i}"{" checked" * (i == 4)} '
        f'aria-label="test image {row}, label {y_test[row]}"><canvas></canvas></label>'
        for i, row in enumerate(shown)
    )
    voter = (
        '<div class="voter"><canvas></canvas><canvas></canvas><span></span><small></small></div>'
    )
    body = [
        f'<div class="wide digits" role="radiogroup" aria-label="digit">{choices}</div>',
        slider("threshold", THRESHOLDS, 0),
        slider("exponent", EXPONENTS, 2),
        select("weighting", [w.replace("_", " ") for w in WEIGHTINGS], start=2),
        checkbox("local scaling"),
        readout("vote"),
        f'<div class="wide voters">{voter * K}</div>',
    ]
    return "".join(body), {
        "training": packed(np.rint(255 * X), "u1"),
        "queries": packed(np.rint(255 * X_test[shown]), "u1"),
        "voters": packed(voters, "<u2"),
        "distances": packed(scaled, "<f8"),
        "shares": packed(shares, "<f8"),
        "labels": y.tolist(),
        "truth": y_test[shown].tolist(),
        "thresholds": THRESHOLDS,
        "exponents": EXPONENTS,
        "k": K,
    }
