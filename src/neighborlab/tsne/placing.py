"""New points on a finished map."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from openTSNE import TSNEEmbedding, initialization
from openTSNE.affinity import Affinities

from .._checks import check_table
from .._parallel import count_threads
from .affinities import GammaSmoothedPerplexityNN
from .descent import CompiledDescent
from .gradient import FastGradient


def place_points(
    embedding: ArrayLike,
    data: ArrayLike,
    *,
    affinities: Affinities | None = None,
    dof: float | None = None,
    n_jobs: int | None = -1,
    **options: Any,
) -> np.ndarray:
    """Place new points on a map, and leave the map where it is.

    openTSNE's own `transform` shifts the map, so coordinates that were saved before no longer fit.
    A warning says how many new points lie far from all the mapped ones, since the map cannot show it.

    Parameters
    ----------
    embedding : openTSNE.TSNEEmbedding or array-like of shape (n_points, 2)
        The map.
    data : array-like of shape (n_new, n_features)
        The new points, prepared as the mapped ones were.
    affinities : GammaSmoothedPerplexityNN, optional
        Made from the mapped points, in the map's order. They set the metric and the gamma of the
        placement. Plain coordinates need them; a `TSNEEmbedding` has its own.
    dof : float, optional
        The one that the map was made with. A `TSNEEmbedding` and a map from :func:`sweep_maps` know
        their own. For plain coordinates the default is 1.
    n_jobs : int
        Threads, with -1 for all cores.
    **options
        For openTSNE's `transform`.

    Returns
    -------
    ndarray of shape (n_new, 2)
        In the coordinates of `embedding`.

    Examples
    --------
    >>> from neighborlab import GammaSmoothedPerplexityNN
    >>> x = np.random.default_rng(0).normal(size=(100, 5))
    >>> place_points(x[:, :2], x[:3] + 0.1, affinities=GammaSmoothedPerplexityNN(x, 10)).shape
    (3, 2)
    """
    settings = {"dof": getattr(embedding, "attrs", {}).get("dof", 1), "callbacks": None}
    if isinstance(embedding, TSNEEmbedding) and hasattr(embedding, "affinities"):
        affinities = affinities or embedding.affinities
        settings = embedding.gradient_descent_params | {"random_state": embedding.random_state}
    if settings.get("negative_gradient_method", "auto") == "auto":
        settings["negative_gradient_method"] = FastGradient()
    settings |= {"n_jobs": count_threads(n_jobs), "dof": settings["dof"] if dof is None else dof}
    if affinities is None:
        raise ValueError("embedding holds only coordinates, so pass the map's affinities too.")
    coordinates = check_table(embedding, "embedding").astype(np.float64)
    if len(coordinates) != affinities.n_samples:
        raise ValueError(
            f"embedding has {len(coordinates)} rows, but affinities have {affinities.n_samples}."
        )
    center = (coordinates.max(axis=0) + coordinates.min(axis=0)) / 2
    centered = TSNEEmbedding(np.ascontiguousarray(coordinates - center), affinities, **settings)
    # openTSNE passes these settings on to the new points.
    centered.gradient_descent_params["optimizer"] = CompiledDescent()
    if isinstance(affinities, GammaSmoothedPerplexityNN):
        data = affinities.check_new(data)
    if isinstance(options.get("initialization"), str) and options["initialization"] == "random":
        shape = np.shape(data)[0], coordinates.shape[1]  # openTSNE can count only an array's rows.
        options["initialization"] = initialization.random(*shape, centered.random_state)
    return np.asarray(centered.transform(data, **options)) + center
