"""The maps that a refined map is set against, and measures that its polish does not optimize."""

import warnings
from contextlib import AbstractContextManager
from unittest import mock

import numpy as np
import xarray as xr
from sklearn.manifold import trustworthiness

from neighborlab import GammaTSNE, NeighborSearch
from neighborlab.tsne import estimator

from .samples import pool, prepare

# The refinement was designed on digits, garments, genomes, blood cells and four tables, and not on these.
FRESH = [
    "kmnist", "kannada", "notmnist", "quickdraw", "usps", "banking77", "adult", "optdigits",
    "pendigits", "phoneme", "satimage", "spambase", "texture", "wine_quality_white",
]  # fmt: skip


def make_map(name: str, x: np.ndarray, iterations: list[int]) -> np.ndarray:
    """Map `x` by "standard", "refined", "pull alone", "polish alone", "gamma 0.7", "UMAP" or "PaCMAP"."""
    if name in ("UMAP", "PaCMAP"):
        return _other_method(name, x)
    early, late = iterations
    tsne = GammaTSNE(early_exaggeration_iter=early, n_iter=late, progress=False)
    if name.startswith("gamma"):
        return tsne.set_params(gamma=float(name.split()[1])).fit_transform(x)
    variants: dict[str, AbstractContextManager] = {
        "standard": mock.patch.object(tsne, "refine", False),
        "refined": mock.patch.object(tsne, "refine", True),
        "pull alone": mock.patch.object(estimator, "polish", lambda embedding, *_: embedding),
        "polish alone": mock.patch.object(estimator, "PulledGradient", lambda *_: None),
    }
    tsne.set_params(refine=True)
    with variants[name]:
        return tsne.fit_transform(x)


def _other_method(name: str, x: np.ndarray) -> np.ndarray:
    import pacmap  # Only `make results` installs these.
    import umap

    method = umap.UMAP(random_state=0) if name == "UMAP" else pacmap.PaCMAP(random_state=0)
    with warnings.catch_warnings(action="ignore"):  # That a seed limits them to one thread.
        return method.fit_transform(x).astype(float)


def rank_measures(x: np.ndarray, embedding: np.ndarray) -> xr.Dataset:
    """Trustworthiness falls as false neighbors come from farther, and continuity as true ones go farther."""
    return xr.Dataset(
        {
            "trustworthiness": trustworthiness(x, embedding, n_neighbors=10),
            "continuity": trustworthiness(embedding, x, n_neighbors=10),
        }
    )


def noisy_copies(x: np.ndarray, level: float) -> np.ndarray:
    """Return two copies whose noise moves a point by `level` times the distance to a tenth neighbor."""
    spacing = np.median(NeighborSearch(x).kneighbors(k=10)[0][:, -1])
    noise = np.random.default_rng(0).normal(size=(2, *x.shape))
    return x + level * spacing / np.sqrt(x.shape[1]) * noise


def split_cells(draw: int, size: int, stand_in: bool) -> list[np.ndarray]:
    """Deal each counted molecule to one of two copies, as if the same cells were sequenced twice."""
    rng, counts = np.random.default_rng(draw), pool("cells", stand_in)[0]
    counts = np.ceil(counts[rng.permutation(len(counts))[:size]] * (255 if stand_in else 1))
    first = rng.binomial(counts.astype(np.int32), 0.5).astype(np.float32)
    return [prepare("cells", half + 1e-9 * stand_in) for half in (first, counts - first)]
