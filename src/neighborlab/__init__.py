"""Thresholded k-NN with a free exponent, and t-SNE with gamma-smoothed affinities."""

from .knn.auto import AutoKNNClassifier
from .knn.classifier import ThresholdedKNNClassifier
from .knn.sweep import sweep
from .knn.tuning import ThresholdedKNNClassifierCV, choose_setting
from .knn.weights import WEIGHTINGS, vote_shares
from .search import NeighborSearch
from .tsne.affinities import GammaSmoothedPerplexityNN
from .tsne.estimator import GammaTSNE
from .tsne.gradient import FastGradient
from .tsne.groups import group_report
from .tsne.index import ThresholdedNeighbors
from .tsne.placing import place_points
from .tsne.quality import global_spearman, neighborhood_overlap
from .tsne.rows import bandwidths, effective_perplexity, gamma_rows
from .tsne.sweep import sweep_maps

__all__ = [
    "WEIGHTINGS",
    "AutoKNNClassifier",
    "FastGradient",
    "GammaSmoothedPerplexityNN",
    "GammaTSNE",
    "NeighborSearch",
    "ThresholdedKNNClassifier",
    "ThresholdedKNNClassifierCV",
    "ThresholdedNeighbors",
    "bandwidths",
    "choose_setting",
    "effective_perplexity",
    "gamma_rows",
    "global_spearman",
    "group_report",
    "neighborhood_overlap",
    "place_points",
    "sweep",
    "sweep_maps",
    "vote_shares",
]
