"""Thresholded k-NN with a free exponent, and t-SNE with gamma-smoothed affinities."""

from .affinities import GammaSmoothedPerplexityNN
from .knn.classifier import ThresholdedKNNClassifier
from .knn.index import ThresholdedNeighbors
from .knn.sweep import sweep
from .knn.tuning import ThresholdedKNNClassifierCV, choose_setting
from .knn.weights import WEIGHTINGS, vote_shares
from .quality import global_spearman, neighborhood_overlap
from .rows import bandwidths, effective_perplexity, gamma_rows

__all__ = [
    "WEIGHTINGS",
    "GammaSmoothedPerplexityNN",
    "ThresholdedKNNClassifier",
    "ThresholdedKNNClassifierCV",
    "ThresholdedNeighbors",
    "bandwidths",
    "choose_setting",
    "effective_perplexity",
    "gamma_rows",
    "global_spearman",
    "neighborhood_overlap",
    "sweep",
    "vote_shares",
]
