"""t-SNE with gamma, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from .. import _checks as checks
from .._estimator import Estimator
from .._parallel import count_threads
from .affinities import GammaSmoothedPerplexityNN
from .descent import make_map
from .far_pull import Partners, PulledGradient
from .gradient import FastGradient
from .graph import check_points
from .metrics import EXPONENTS, choose_index, minkowski_form
from .placing import place_points
from .polish import N_TRUE_NEIGHBORS, polish
from .start import Start, check_start, find_start


class GammaTSNE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """t-SNE whose affinities are raised to the power `gamma`. With no arguments, standard t-SNE.

    The same data and arguments give the same map on one machine, whatever `n_jobs` is.

    Parameters
    ----------
    perplexity : float
        About how many neighbors pull on each point. Three times as many are :ref:`searched for
        <neighbor-search>`.
    gamma : float
        Below 1 evens out the pulls of those neighbors, and above 1 favors the nearest.
    metric : str or callable
        "euclidean", "cosine", "manhattan", "chebyshev", or any other that openTSNE takes. With
        "precomputed", `X` holds distances: a square array, or a sparse graph of neighbors such as
        scanpy's ``adata.obsp["distances"]``. If the graph has fewer neighbors than the perplexity,
        that is lowered to a third of their number.
    refine : bool
        Keep more of the data at every scale. While the map forms, a fading pull draws far points
        toward their true distances. A final polish then moves true neighbors in and false ones out.
        It needs two dimensions, and one of the four metrics named above.
    n_components : {1, 2, 3}
        The map's dimensions. Only two are fast.
    initialization : {"pca", "random"} or array-like of shape (n_points, n_components)
        Where the map starts. For distances, "pca" means the leading eigenvectors of the affinities.
    early_exaggeration_iter : int
        The first steps, in which the pulls are multiplied by 12.
    n_iter : int
        The steps after those.
    exaggeration : float, optional
        Multiplies the pulls in the later steps too, which draws clusters together.
    dof : float
        The degrees of freedom of the map's kernel. Only 1 is fast.
    random_state : int, optional
        Seeds the start.
    n_jobs : int
        Threads, with -1 for all cores.
    progress : bool
        Show a progress bar for any stage that takes over two seconds.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_points, n_components)
        The map.
    kl_divergence_ : float
        How far the map's similarities are from the affinities.

    Examples
    --------
    >>> x, new = np.split(np.random.default_rng(0).normal(size=(110, 5)), [100])
    >>> tsne = GammaTSNE(perplexity=10, gamma=0.7)
    >>> tsne.fit_transform(x).shape, tsne.transform(new).shape
    ((100, 2), (10, 2))
    """

    embedding_: np.ndarray
    _placing: dict[str, Any]

    def __init__(
        self,
        perplexity: float = 30,
        gamma: float = 1.0,
        metric: Any = "euclidean",
        *,
        refine: bool = False,
        n_components: int = 2,
        initialization: Start = "pca",
        early_exaggeration_iter: int = 250,
        n_iter: int = 500,
        exaggeration: float | None = None,
        dof: float = 1,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
        progress: bool = True,
    ) -> None:
        self.perplexity = perplexity
        self.gamma = gamma
        self.metric = metric
        self.refine = refine
        self.n_components = n_components
        self.initialization = initialization
        self.early_exaggeration_iter = early_exaggeration_iter
        self.n_iter = n_iter
        self.exaggeration = exaggeration
        self.dof = dof
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Map the rows of an array, a DataFrame or a sparse matrix of numbers. `y` is ignored."""
        options, points = self._options(), check_points(X, self.metric, "X")
        validate_data(BaseEstimator(), X, skip_check_array=True)  # Refuses bad column names early.
        start = check_start(self.initialization, (points.shape[0], self.n_components))
        affinities = GammaSmoothedPerplexityNN(
            points, self.perplexity, metric=self.metric, gamma=self.gamma, n_jobs=self.n_jobs,
            verbose=self.progress,
        )  # fmt: skip
        true_neighbors = self._true_neighbors(points, affinities) if self.refine else None
        affinities.forget_lists()
        data = affinities.P if self.metric == "precomputed" else points
        start = find_start(start, data, self.metric, self.n_components, self.random_state)
        n_threads = count_threads(self.n_jobs)
        if self.refine:
            partners = Partners(*minkowski_form(points, self.metric))
            options["late_gradient"] = PulledGradient(partners, self.n_iter)
        made = make_map(affinities, start, n_threads, self.progress, **options)
        embedding, divergence = np.array(made), made.kl_divergence
        if true_neighbors is not None:
            embedding = polish(embedding, true_neighbors, n_threads, self.progress)
            divergence, _ = FastGradient()(
                embedding, affinities.P, self.dof, should_eval_error=True
            )
        affinities.P = sp.csr_matrix(affinities.P.shape)  # Placing needs only the search.
        return self._become_fitted(
            X,
            embedding_=embedding,
            kl_divergence_=float(divergence),
            _n_features_out=self.n_components,
            _placing={"affinities": affinities, "dof": self.dof},
        )

    def fit_transform(self, X: ArrayLike, y: object = None) -> np.ndarray:
        """Make the map, and return it."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Place new points on the map, which stays where it is, as :func:`place_points` does.

        With ``metric="precomputed"``, `X` holds their distances to the mapped points.
        """
        self._check_columns(X)
        return place_points(self.embedding_, X, n_jobs=self.n_jobs, **self._placing)

    def _true_neighbors(
        self, points: np.ndarray, affinities: GammaSmoothedPerplexityNN
    ) -> np.ndarray:
        """Return the neighbors that the polish needs. A low perplexity has found too few."""
        k = min(N_TRUE_NEIGHBORS, len(points) - 1)
        if affinities.neighbors_.shape[1] >= k:
            return affinities.neighbors_[:, :k].copy()
        index = choose_index(
            points, k, "auto", self.metric, n_jobs=self.n_jobs, verbose=self.progress
        )
        return index.build()[0]

    def _options(self) -> dict[str, Any]:
        if self.refine and self.n_components != 2:
            raise ValueError(f"refine=True needs n_components=2, got {self.n_components}.")
        if self.refine and not (isinstance(self.metric, str) and self.metric in EXPONENTS):
            raise ValueError(
                f"refine=True measures far distances itself, which it cannot under metric="
                f"{self.metric!r}. Pass the points, such as adata.obsm['X_pca'], and 'euclidean', "
                "'cosine', 'manhattan' or 'chebyshev'."
            )
        if checks.check_count(self.n_components, "n_components") > 3:
            raise ValueError(f"n_components must be 1, 2 or 3, got {self.n_components}.")
        for name in ("early_exaggeration_iter", "n_iter"):
            if getattr(self, name) != 0:
                checks.check_count(getattr(self, name), name)
        if self.exaggeration is not None:
            checks.check_number(self.exaggeration, "exaggeration", positive=True)
        checks.check_number(self.dof, "dof", positive=True)
        names = ("n_components", "early_exaggeration_iter", "n_iter", "exaggeration", "dof")
        return {name: getattr(self, name) for name in names}
