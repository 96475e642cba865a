"""t-SNE's gradient, in the form that openTSNE calls."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp
from openTSNE.tsne import kl_divergence_bh, kl_divergence_fft

from .._jit import kernel
from .._parallel import run_together
from .attraction import Attraction
from .frame import Frame
from .repulsion import FinishedMap, Repulsion

_FFT_FROM = 10_000  # Points, as in openTSNE.
_POINTS_PER_PART, _PARTS_PER_THREAD = 1200, 4  # A smaller part is not worth waking a thread for.


class FastGradient:
    """A faster gradient for openTSNE, for making maps and for placing new points on them.

    It covers maps of two dimensions with ``dof=1`` that are at most 10,000 units wide, and hands
    any other to openTSNE's own gradient. Its result does not depend on `n_jobs`. Against the exact
    sums, the KL divergence is off by under 0.005. The repulsion is off by under 2% of its root mean
    square. Where all the points lie on a few spots, it is usually off by under 5%, and has reached 7%.
    :class:`GammaTSNE` is faster still, since it also takes the steps in compiled code.

    Examples
    --------
    >>> import openTSNE
    >>> x = np.random.default_rng(0).normal(size=(100, 5))
    >>> openTSNE.TSNE(negative_gradient_method=FastGradient()).fit(x).shape
    (100, 2)
    """

    def __init__(self) -> None:
        self._attraction: Attraction | None = None
        self._finished_map: FinishedMap | None = None

    def __reduce__(self) -> tuple:
        return type(self), ()  # What it holds is only a cache.

    def __call__(
        self,
        embedding: np.ndarray,
        P: sp.csr_matrix,
        dof: float = 1,
        reference_embedding: np.ndarray | None = None,
        should_eval_error: bool = False,
        n_jobs: int = 1,
        exaggeration: float = 1,
        **options: Any,
    ) -> tuple[float, np.ndarray]:
        """Return the KL divergence, or 0 unless asked, and a quarter of its gradient, as openTSNE does."""
        is_placing = reference_embedding is not None
        new = np.ascontiguousarray(embedding, np.float64)
        mapped = np.ascontiguousarray(reference_embedding, np.float64) if is_placing else new
        if P.shape != (len(new), len(mapped)) or new.shape[1:] != mapped.shape[1:]:
            raise ValueError(f"P has shape {P.shape}, but the maps {new.shape} and {mapped.shape}.")
        if not np.isfinite(new.sum()):
            raise ValueError("The map holds NaN or infinity.")
        is_standard = new.shape[1:] == (2,) and dof == 1
        finished = self._finished(mapped) if is_standard and is_placing else None
        frame = finished.frame if finished else Frame.of(mapped, may_stretch=True)
        if not is_standard or frame.is_too_wide:
            suits_fft = len(new) >= _FFT_FROM and len(frame.low) <= 2 and not frame.is_too_wide
            options = {"bh_params": {"theta": 0.5}, "fft_params": {}} | options
            return (kl_divergence_fft if suits_fft and not is_placing else kl_divergence_bh)(
                embedding, P if exaggeration == 1 else P * exaggeration, dof, **options,
                reference_embedding=reference_embedding, should_eval_error=should_eval_error,
                n_jobs=n_jobs,
            )  # fmt: skip

        attraction, scale = self._attraction_of(P, is_placing)
        points = frame.apply(new, attraction.order)
        pull, push, total = _forces(points, frame, attraction, finished, n_jobs)
        scale, push_scale, error = scale * exaggeration, 1.0 if finished else 1 / total, 0.0
        if should_eval_error:
            error = attraction.divergence(
                points, finished.points if finished else points, scale, total
            )
        return error, _combined(
            pull, scale / frame.stretch, push, push_scale / frame.stretch, attraction.order
        )

    def _attraction_of(self, P: sp.csr_matrix, is_placing: bool) -> tuple[Attraction, float]:
        attraction = self._attraction
        if attraction is not None and (scale := attraction.scale_of(P, is_placing)):
            return attraction, scale
        self._attraction = attraction = Attraction(P, is_placing)
        return attraction, 1.0

    def _finished(self, embedding: np.ndarray) -> FinishedMap:
        finished = self._finished_map
        if finished is None or not np.array_equal(finished.embedding, embedding):
            self._finished_map = finished = FinishedMap(embedding)
        return finished


def _forces(
    points: np.ndarray,
    frame: Frame,
    attraction: Attraction,
    finished: FinishedMap | None,
    n_threads: int,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the pull and the push on each point, and the sum of all similarities."""
    parts, pull = _cut(len(points), n_threads), np.empty_like(points)
    n_threads = min(n_threads, len(parts))
    others = points if finished is None else finished.points
    pulling = [partial(attraction.pull, points, others, part, pull) for part in parts]
    if finished is None:
        repulsion = Repulsion(points, frame.low, frame.high, parts)
        run_together([*repulsion.tasks, *pulling], n_threads)
        return pull, *repulsion.total()
    push = np.empty((len(points), 3), np.float32)
    pushing = [partial(finished.push, points[part], push[part]) for part in parts]
    run_together([*pushing, *pulling], n_threads)
    # Each new point's similarities add up to 1 by themselves.
    return pull, push / push[:, 2:], push[:, 2].sum(dtype=float)


def _cut(n_points: int, n_threads: int) -> list[slice]:
    """Each point's sums are its own, so where the cuts fall changes no result."""
    most = _PARTS_PER_THREAD * n_threads if n_threads > 1 else 1
    n_parts = max(1, min(most, n_points // _POINTS_PER_PART))
    return [slice(*ends) for ends in pairwise(n_points * i // n_parts for i in range(n_parts + 1))]


@kernel
def _combined(
    pull: np.ndarray,
    pull_scale: np.ndarray,
    push: np.ndarray,
    push_scale: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    gradient = np.empty((len(order), 2))
    for place, i in enumerate(order):
        for axis in range(2):
            gradient[i, axis] = (
                pull_scale[axis] * pull[place, axis] - push_scale[axis] * push[place, axis]
            )
    return gradient
