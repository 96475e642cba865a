"""Maps of one data set at every perplexity and gamma, from one search and one start."""

import itertools
from typing import Any

import numpy as np
import openTSNE
import xarray as xr
from numpy.typing import ArrayLike
from openTSNE.nearest_neighbors import PrecomputedNeighbors
from tqdm import tqdm

from .. import _checks as checks
from .._parallel import count_threads, cpu_seconds, spread
from ..search import NeighborSearch
from .affinities import GammaSmoothedPerplexityNN, neighbor_count
from .descent import make_map
from .graph import check_points
from .metrics import EXPONENTS, choose_index
from .quality import overlap_of_neighbors
from .rows import effective_perplexity
from .start import Start, check_start, find_start

MAX_MAPPED_POINTS = 200_000_000
_SET_BY_THE_SWEEP = {"n_components", "metric_params", "neighbors", "knn_kwargs"}


def sweep_maps(
    x: ArrayLike,
    perplexities: ArrayLike = (10, 30),
    gammas: ArrayLike = (0.5, 0.7, 1),
    *,
    metric: str = "euclidean",
    k_max: int = 200,
    initialization: Start = "pca",
    random_state: int | None = 0,
    n_jobs: int | None = -1,
    progress: bool = True,
    **options: Any,
) -> xr.Dataset:
    """Map `x` at every perplexity and gamma, and measure the neighborhoods that each map keeps.

    Parameters
    ----------
    x : array-like or sparse matrix of shape (n_points, n_features)
    perplexities : array-like
        A map at perplexity p uses each point's 3p nearest neighbors.
    gammas : array-like
        These and the perplexities come back sorted, without repeats.
    metric : {"euclidean", "manhattan", "chebyshev", "cosine", "precomputed"}
        As in :class:`GammaTSNE`, whose maps these are. The overlap counts the same neighbors.
    k_max : int
        The largest neighborhood to measure. It is lowered to the neighbors that every point has.
    initialization : {"pca", "random"} or array-like of shape (n_points, 2)
        Where every map starts.
    random_state : int, optional
        Seeds that start.
    n_jobs : int
        As in joblib. The maps run side by side, and spare cores are shared out.
    progress : bool
        Whether to show a progress bar.
    **options
        For `openTSNE.TSNE`, such as `n_iter` or `exaggeration`.

    Returns
    -------
    xarray.Dataset
        Over `perplexity` and `gamma`: the `embedding` by `point` and `axis`, its `overlap` by `k`,
        the median `effective_perplexity` of its rows, and the `cpu_seconds` of optimizing it.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 5))
    >>> maps = sweep_maps(x, [5, 10], [0.5, 1], n_jobs=1, progress=False)
    >>> maps.overlap.sel(k=20).dims
    ('perplexity', 'gamma')
    >>> maps.embedding.sel(perplexity=10, gamma=0.5).shape
    (100, 2)
    """
    axes = {
        "perplexity": _settings(perplexities, "perplexities", positive=True),
        "gamma": _settings(gammas, "gammas"),
    }
    for singular, plural in (("perplexity", "perplexities"), ("gamma", "gammas")):
        if singular in options:
            raise ValueError(f"sweep_maps takes `{plural}`, one or many, and not `{singular}`.")
    if taken := sorted(_SET_BY_THE_SWEEP & set(options)):
        raise ValueError(f"sweep_maps sets {taken[0]} itself, so it cannot be an option.")
    if metric not in (*EXPONENTS, "precomputed"):
        raise ValueError(f"metric must be one of {[*EXPONENTS, 'precomputed']}, got {metric!r}.")
    points = check_points(x, metric, "x")
    n, settings = points.shape[0], list(itertools.product(*axes.values()))
    if (largest := axes["perplexity"][-1]) > n - 1:
        raise ValueError(f"perplexities holds {largest:g}, but a point has only {n - 1} others.")
    checks.check_limit("mapped points (points × maps)", n * len(settings), MAX_MAPPED_POINTS)
    k_max = min(checks.check_count(k_max, "k_max"), n - 1)
    counts = {p: neighbor_count("auto", p, n, n - 1) for p in axes["perplexity"]}
    start = check_start(initialization, (n, 2))
    openTSNE.TSNE(**options)  # Refuses an unknown option before the search.

    k = max(k_max, counts[largest])
    rows, distances = choose_index(
        points, k, "auto", metric, n_jobs=n_jobs, verbose=progress
    ).build()
    k_max = min(k_max, np.isfinite(distances).sum(axis=1).min())
    if metric == "precomputed":
        points = _affinities(rows, distances[:, : counts[largest]], largest, gamma=1).P
    start = find_start(start, points, metric, 2, random_state)
    options |= {"n_threads": max(1, count_threads(n_jobs) // len(settings))}
    jobs = [
        (start, rows, distances[:, : counts[perplexity]], perplexity, gamma, k_max, options)
        for perplexity, gamma in settings
    ]
    maps = spread(_map_and_measure, jobs, n_jobs)
    made = list(tqdm(maps, "maps", len(jobs), disable=not progress, leave=False))
    width = len(axes["gamma"])
    nested = [made[first : first + width] for first in range(0, len(made), width)]
    joined = xr.combine_nested(nested, list(axes), data_vars="all")
    joined.embedding.attrs["dof"] = options.get("dof", 1)  # For `place_points`.
    return joined.assign_coords(axes).transpose(*axes, ...).assign_attrs(metric=metric)


def _settings(values: ArrayLike, name: str, *, positive: bool = False) -> list[float]:
    given = np.ravel(np.array(values, dtype=object))
    if not len(given):
        raise ValueError(f"{name} must hold at least one value.")
    return sorted({checks.check_number(v, f"Each of {name}", positive=positive) for v in given})


def _affinities(
    rows: np.ndarray, distances: np.ndarray, perplexity: float, gamma: float
) -> GammaSmoothedPerplexityNN:
    index = PrecomputedNeighbors(rows[:, : distances.shape[1]], distances)
    return GammaSmoothedPerplexityNN(knn_index=index, perplexity=perplexity, gamma=gamma)


def _map_and_measure(
    start: np.ndarray,
    rows: np.ndarray,
    distances: np.ndarray,
    perplexity: float,
    gamma: float,
    k_max: int,
    options: dict[str, Any],
) -> xr.Dataset:
    affinities = _affinities(rows, distances, perplexity, gamma)
    began = cpu_seconds()
    embedding = np.asarray(make_map(affinities, start, **options))
    spent = cpu_seconds() - began
    _, found = NeighborSearch(embedding).kneighbors(k=k_max, n_jobs=options["n_threads"])
    return xr.Dataset(
        {
            "embedding": (("point", "axis"), embedding),
            "overlap": ("k", overlap_of_neighbors(rows[:, :k_max], found)),
            "effective_perplexity": np.median(effective_perplexity(affinities.rows_)),
            "cpu_seconds": spent,
        },
        {"k": np.arange(1, k_max + 1)},
    )
