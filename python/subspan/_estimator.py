"""The estimator that chains the three stages."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from subspan._clusters import Clusters
from subspan._data.checks import check_samples
from subspan._data.parameters import (
    AUTO,
    COUNT,
    FLAG,
    JOBS,
    NONE,
    SEED,
    WHOLE,
    Rule,
    check_parameters,
    draw_seed,
    number,
)
from subspan._pipeline import Pipeline
from subspan._runtime.threads import settings
from subspan._samples import Samples
from subspan._stages import Recipe, make_affinity, make_representation
from subspan._types import Dense, Integers, Matrix, MatrixLike, Seed
from subspan.metrics import cluster_quality


class SubspaceClustering(ClusterMixin, BaseEstimator):
    """Cluster samples that lie near a union of low-dimensional subspaces.

    A representation expresses each sample through the others, an affinity turns its coefficients
    into a graph, and spectral clustering cuts the graph. By default, both stages are chosen
    from the data, without labels.

    Parameters
    ----------
    n_clusters : int or "auto", default 8
        "auto" estimates the number, from 2 to `max_clusters`.
    representation : str or representation, default "auto"
        A class name from `subspan.representation` in lower case, an instance of such a class, or
        any object whose ``fit(X)`` sets ``coef_``. "auto" chooses among linear, affine and kernel
        LSR.
    affinity : str or affinity, default "auto"
        A class name from `subspan.affinity` in lower case, an instance of such a class, or any
        object with ``build(coef, X=, n_clusters=)``. "auto" chooses among sparse graphs and
        a named representation's own default.
    normalize : bool or "auto", default "auto"
        Whether rows are scaled to unit length, after any projection. "auto" does so unless the
        representation is affine, and leaves it to the choice if there is one.
    refine : bool or "auto", default "auto"
        Whether a local search lowers the graph's cut after k-means. "auto" leaves it to the choice,
        and is False if both stages are named.
    n_components : int, optional
        First projects the samples on this many principal axes, without centring them.
    max_samples : int, "auto" or None, default "auto"
        The stages see a random subset of at most this many rows, and every other row takes the
        label of those that represent it best. That is an approximation, in time linear in
        n_samples. "auto" applies to an automatic representation alone: it takes 10,000 rows
        (20,000 for a kernel), or 100 for each cluster if that is more, once X has twice as many,
        or sooner if the fit would hold a dense n x n matrix.
    max_clusters : int, default 50
        The most that ``n_clusters="auto"`` considers.
    self_loops : bool, default False
        Whether the spectral step counts the graph's diagonal, as some published code does.
    n_init : int, default 20
        The runs of k-means, of which the best is kept, and the cycles of `refine`.
    random_state : int, RandomState or Generator, optional
        Seeds k-means, `refine` and the subset. The choice of stages does not depend on it.
    n_jobs : int, optional
        The threads of every stage, BLAS included. The default is all that OpenMP would use, and
        negative values count back from the number of cores.
    verbose : bool, default False
        Shows a progress bar for each stage.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Numbered by first appearance.
    n_clusters_ : int
    representation_ : representation
        Fitted on the preprocessed rows `sample_indices_`.
    affinity_ : affinity
    best_params_ : dict
        What was chosen: ``clone(model).set_params(**model.best_params_)`` repeats the fit without
        the search.
    candidates_ : Table
        Each candidate and its score, best first. It is empty if there was nothing to choose.
    count_evidence_ : Table
        With ``n_clusters="auto"``, the relative eigenvalue gap that speaks for each number.
    affinity_matrix_ : ndarray or CSR array of shape (n_samples, n_samples)
    embedding_ : ndarray of shape (n_samples, n_clusters)
        The graph's leading eigenvectors.
    sample_indices_ : ndarray
        The rows that the stages saw. A row that repeats another would be represented by its twin
        alone, so it is left out and takes its twin's label.
    approximate_ : bool
        Whether the fit used a subset, or the representation an approximate search.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_clusters": COUNT | AUTO,
        "normalize": FLAG | AUTO,
        "refine": FLAG | AUTO,
        "n_components": COUNT | NONE,
        "max_samples": COUNT | AUTO | NONE,
        "max_clusters": number("an integer of at least 2", lambda value: value >= 2, Integral),
        "self_loops": FLAG,
        "n_init": COUNT,
        "random_state": SEED,
        "n_jobs": JOBS,
        "verbose": FLAG | WHOLE,
    }

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = 8,
        *,
        representation: Any = "auto",
        affinity: Any = "auto",
        normalize: bool | Literal["auto"] = "auto",
        refine: bool | Literal["auto"] = "auto",
        n_components: int | None = None,
        max_samples: int | Literal["auto"] | None = "auto",
        max_clusters: int = 50,
        self_loops: bool = False,
        n_init: int = 20,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.representation = representation
        self.affinity = affinity
        self.normalize = normalize
        self.refine = refine
        self.n_components = n_components
        self.max_samples = max_samples
        self.max_clusters = max_clusters
        self.self_loops = self_loops
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Cluster the rows of X.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored
        """
        given, seed = self._given(), draw_seed(self.random_state)
        with settings(self.n_jobs, bool(self.verbose)):
            samples = self._samples(X)
            pipeline = Pipeline(samples, given, self, seed)
            labelling = pipeline.label(seed)

        self._clusters = Clusters(samples, pipeline, labelling)
        self.representation_, self.affinity_ = pipeline.representation, pipeline.affinity
        self.candidates_, self.count_evidence_ = pipeline.candidates, pipeline.count_evidence
        self.best_params_ = self._best_params(pipeline, len(samples), seed)
        self.sample_indices_: Integers = samples.indices[pipeline.subset]
        links = labelling.links
        self.approximate_ = links is not None or getattr(
            self.representation_, "approximate_", False
        )
        vectors = pipeline.vectors if links is None else links @ pipeline.vectors
        self.embedding_: Dense = vectors[samples.positions]
        self.labels_: Integers = labelling.labels[samples.positions]
        self.n_clusters_ = int(self.labels_.max()) + 1
        if self.n_clusters != "auto" and self.n_clusters_ < self.n_clusters:
            warnings.warn(
                f"Only {self.n_clusters_} of the {self.n_clusters} clusters were found: X has too "
                "few distinct rows, or the graph has too few edges.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: MatrixLike) -> Integers:
        """Give each row the label of the fitted samples that represent it best, with no refit.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        """
        clusters = self._fitted()
        with settings(self.n_jobs, bool(self.verbose)):
            return clusters.predict(check_samples(X, self, reset=False))

    def score(self, X: MatrixLike, y: object = None) -> float:
        """`subspan.metrics.cluster_quality` of the labels that `predict` gives X.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored
        """
        labels = self.predict(X)
        with settings(self.n_jobs, bool(self.verbose)):
            return cluster_quality(X, labels)

    @property
    def affinity_matrix_(self) -> Matrix:
        """The graph. A repeated row has its twin's edges, and one outside the subset its links."""
        return self._fitted().whole_graph()

    @property
    def bases_(self) -> list[Dense]:
        """For each cluster, orthonormal rows that span it, of shape (dimension, n_features)."""
        return [subspace.basis for subspace in self._answer("subspaces")]

    @property
    def dimensions_(self) -> Integers:
        """For each cluster, the number of directions that stand above the noise."""
        return np.array([len(basis) for basis in self.bases_])

    @property
    def offsets_(self) -> Dense:
        """For each cluster, a point of its subspace: the mean, or zero if rows were normalised."""
        return np.array([subspace.centre for subspace in self._answer("subspaces")])

    @property
    def confidence_(self) -> Dense:
        """From 0 to 1: how far a sample's ties to its cluster outweigh those to the next one."""
        confidence: Dense = self._answer("confidence")[self._clusters.positions]
        return confidence

    @property
    def outlier_scores_(self) -> Dense:
        """A sample's distance from what the rest of its cluster spans. Larger is more outlying."""
        scores: Dense = self._answer("outlier_scores")[self._clusters.positions]
        return scores

    @property
    def quality_(self) -> float:
        """`subspan.metrics.cluster_quality` of the labels, on the preprocessed samples."""
        return float(self._answer("quality"))

    def _fitted(self) -> Clusters:
        check_is_fitted(self, "labels_")
        return self._clusters

    def _answer(self, name: str) -> Any:
        with settings(self.n_jobs):
            return getattr(self._fitted(), name)

    def _given(self) -> Recipe:
        """Check the parameters, and return those that the search could choose."""
        check_parameters(self, self._rules)
        flags = (None if isinstance(f, str) else bool(f) for f in (self.normalize, self.refine))
        return Recipe(
            make_representation(self.representation), make_affinity(self.affinity), *flags
        )

    def _samples(self, X: MatrixLike) -> Samples:
        checked = check_samples(X, self)
        n, d = checked.shape
        if self.n_clusters != "auto" and self.n_clusters > n:
            raise ValueError(f"n_clusters={self.n_clusters} is more than n_samples={n}.")
        if self.n_components is not None and self.n_components > min(n, d):
            raise ValueError(
                f"n_components={self.n_components} is more than the smaller of n_samples={n} and "
                f"n_features={d}."
            )
        return Samples(checked, self.n_components)

    def _best_params(self, pipeline: Pipeline, n: int, seed: int) -> dict[str, Any]:
        chosen: dict[str, Any] = clone(pipeline.recipe._asdict(), safe=False)
        chosen["n_components"] = self.n_components
        chosen["max_samples"] = len(pipeline.subset) if len(pipeline.subset) < n else None
        if self.n_clusters == "auto":
            chosen["n_clusters"] = pipeline.n_clusters
        if not isinstance(self.random_state, Integral):
            chosen["random_state"] = seed
        return chosen

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.sparse = True
        return tags
