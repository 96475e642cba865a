"""The definitions, written as plainly as possible in 400-bit arithmetic: the tests' oracle."""

from functools import cache

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.prec = 400
EPS = mp.mpf(1) / 10**7


@cache
def _power(difference, exponent):
    return difference ** mp.mpf(exponent)


def _ulp(a, b, dtype):
    return 0 if dtype.kind != "f" else float(np.spacing(dtype.type(max(abs(a), abs(b)))))


def distances(X, query, threshold, exponent):
    """The unrooted distance from `query` to each row."""
    result = []
    for row in X.tolist():
        pairs = zip(row, query.tolist(), strict=True)
        gaps = [(abs(mp.mpf(a) - mp.mpf(b)), _ulp(a, b, X.dtype)) for a, b in pairs]
        counted = sorted(gap for gap, ulp in gaps if gap - 2 * ulp > threshold or threshold == 0)
        if exponent == np.inf:
            result.append(max(counted, default=mp.zero))
        else:
            result.append(mp.fsum(_power(gap, exponent) for gap in counted))
    return result


def nearest(d, k):
    return sorted(range(len(d)), key=lambda row: (d[row], row))[:k]


def class_shares(d, labels, n_classes, exponent, weighting, span):
    """Each class's share of the vote of neighbors at distances `d`."""
    power = mp.mpf(1 if exponent == np.inf else exponent)
    x = [distance / mp.mpf(span) ** power for distance in d]
    if weighting.endswith("rooted"):
        x = [value ** (1 / power) for value in x]
    if weighting == "average":
        weights = [mp.one for _ in x]
    elif weighting.startswith("linear"):
        weights = [(max(x) - value + EPS) / (max(x) + EPS) for value in x]
    else:
        weights = [1 / (value + EPS) for value in x]
    pairs = list(zip(weights, labels, strict=True))
    totals = [mp.fsum(w for w, label in pairs if label == c) for c in range(n_classes)]
    return np.array([float(total / mp.fsum(totals)) for total in totals])


def float_sweep(X, y, queries, truth, thresholds, exponents, k_max):
    """Counts over (weighting, k, threshold, exponent) for whole levels 0..255, in float64."""
    correct = np.zeros((5, k_max, len(thresholds), len(exponents)), int)
    for query, label in zip(queries, truth, strict=True):
        gaps = np.sort(np.abs(X.astype(float) - query), axis=1)
        for t, e in np.ndindex(correct.shape[2:]):
            d = np.where(gaps > thresholds[t], gaps ** exponents[e], 0).sum(axis=1)
            order = np.argsort(d, kind="stable")
            for k in range(1, k_max + 1):
                plain = d[order[:k]] / 255.0 ** exponents[e]
                both = (plain, plain ** (1 / exponents[e]))
                linear = [(x.max() - x + 1e-7) / (x.max() + 1e-7) for x in both]
                for w, weights in enumerate([np.ones(k), *linear, *(1 / (x + 1e-7) for x in both)]):
                    correct[w, k - 1, t, e] += np.bincount(y[order[:k]], weights).argmax() == label
    return correct


def gaussian_row(distances, perplexity):
    """A t-SNE row, by plain bisection on the bandwidth."""
    gaps = distances**2 - np.min(distances**2)
    low, high = np.log(gaps.max()) - 40, np.log(gaps.max()) + 40
    for _ in range(200):
        row = np.exp(-gaps / np.exp((low + high) / 2))
        row /= row.sum()
        too_wide = -np.sum(row[row > 0] * np.log(row[row > 0])) > np.log(perplexity)
        low, high = (low, (low + high) / 2) if too_wide else ((low + high) / 2, high)
    return row


def overlap(x, embedding, k):
    def neighbors(points, i):
        order = np.argsort(np.linalg.norm(points - points[i], axis=1))
        return set(order[order != i][:k])

    return np.mean([len(neighbors(x, i) & neighbors(embedding, i)) / k for i in range(len(x))])


def tsne_forces(embedding, P, reference=None):
    """The pull, the push and the KL divergence, as openTSNE defines them, in float64."""
    gaps = embedding[:, None] - (embedding if reference is None else reference)
    similarity = 1 / (1 + np.square(gaps).sum(axis=2))
    if reference is None:
        np.fill_diagonal(similarity, 0)
    total = similarity.sum(axis=None if reference is None else 1, keepdims=True)
    pull = np.einsum("ij,ijk->ik", P * similarity, gaps)
    push = np.einsum("ij,ijk->ik", similarity**2 / total, gaps)
    return pull, push, np.sum(P[P > 0] * np.log(P[P > 0] * total.sum() / similarity[P > 0]))
