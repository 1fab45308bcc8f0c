"""The estimator that chains the three stages."""

import warnings
from typing import Any, ClassVar, Literal, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from subspan import spectral
from subspan._anchors import link_to_anchors, selection, vote
from subspan._arrays import check_samples, in_safe_range, typical_length, unit_rows
from subspan._parameters import (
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
)
from subspan._preprocess import distinct_rows, principal_coordinates
from subspan._runtime import settings
from subspan._stages import make_affinity, make_representation
from subspan._types import Dense, Integers, Matrix, MatrixLike, Seed
from subspan.affinity import Affinity
from subspan.representation import Representation

_ANCHORS = 10_000
_ANCHORS_PER_CLUSTER = 100


class SubspaceClustering(ClusterMixin, BaseEstimator):
    """Cluster samples that lie near a union of low-dimensional subspaces.

    A representation expresses each sample through the others, an affinity turns its coefficients
    into a graph, and spectral clustering cuts the graph.

    Parameters
    ----------
    n_clusters : int, default 8
    representation : str or representation, default "auto"
        A class name from `subspan.representation` in lower case, an instance of such a class, or
        any object whose ``fit(X)`` sets ``coef_``. "auto" is ``LSR(lam=3)`` on unit rows.
    affinity : str or affinity, default "auto"
        A class name from `subspan.affinity` in lower case, an instance of such a class, or any
        object with ``build(coef, X=, n_clusters=)``. "auto" suits the representation.
    normalize : bool or "auto", default "auto"
        Whether rows are scaled to unit length, after any projection. "auto" does so unless the
        representation is affine.
    n_components : int, optional
        First projects the samples on this many principal axes, without centring them.
    max_samples : int, "auto" or None, default "auto"
        The stages see a random subset of at most this many rows, and every other row takes the
        label of those that represent it best. That is an approximation, in time linear in
        n_samples. "auto" applies to the default representation alone: it takes 10,000 rows, or 100
        for each cluster if that is more, once X has twice as many.
    self_loops : bool, default False
        Whether the spectral step counts the graph's diagonal, as some published code does.
    n_init : int, default 20
        The runs of k-means, of which the best is kept.
    random_state : int, RandomState or Generator, optional
        Seeds k-means and the choice of a subset.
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
        "n_clusters": COUNT,
        "normalize": FLAG | AUTO,
        "n_components": COUNT | NONE,
        "max_samples": COUNT | AUTO | NONE,
        "self_loops": FLAG,
        "n_init": COUNT,
        "random_state": SEED,
        "n_jobs": JOBS,
        "verbose": FLAG | WHOLE,
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        representation: Any = "auto",
        affinity: Any = "auto",
        normalize: bool | Literal["auto"] = "auto",
        n_components: int | None = None,
        max_samples: int | Literal["auto"] | None = "auto",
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
        self.n_components = n_components
        self.max_samples = max_samples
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
        check_parameters(self, self._rules)
        representation = make_representation(self.representation)
        affinity = make_affinity(self.affinity, representation)
        with settings(self.n_jobs, bool(self.verbose)):
            samples = check_samples(X, self)
            self._check_shape(*samples.shape)
            indices, positions = distinct_rows(samples)
            count = min(self.n_clusters, len(indices))
            seed = draw_seed(self.random_state)
            anchors = self._choose_anchors(len(indices), seed)
            self._check_stages(representation, affinity, len(anchors), samples.shape[1])
            if len(indices) < len(positions):
                samples = samples[indices]
            samples = self._preprocess(samples, representation)
            is_subset = len(anchors) < len(indices)

            graph = _build_graph(
                samples[anchors] if is_subset else samples, representation, affinity, count
            )
            vectors = spectral.embed(graph, count, self.self_loops).vectors
            if count == len(anchors):
                labels = np.arange(count, dtype=np.int32)
            else:
                labels = spectral.assign_labels(vectors, count, self.n_init, seed)
            links = link_to_anchors(samples, anchors, labels) if is_subset else None
            if links is not None:
                vectors, labels = links @ vectors, _by_first_appearance(vote(links, labels))

        self.representation_, self.affinity_ = representation, affinity
        self.sample_indices_: Integers = indices[anchors]
        self.approximate_ = is_subset or bool(getattr(representation, "approximate_", False))
        self._graph, self._anchors, self._links, self._positions = graph, anchors, links, positions
        self.embedding_: Dense = vectors[positions]
        self.labels_: Integers = labels[positions]
        self.n_clusters_ = int(labels.max()) + 1
        if self.n_clusters_ < self.n_clusters:
            warnings.warn(
                f"Only {self.n_clusters_} of the {self.n_clusters} clusters were found: X has too "
                "few distinct rows, or the graph has too few edges.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    @property
    def affinity_matrix_(self) -> Matrix:
        """The graph. A repeated row has its twin's edges, and one outside the subset its links."""
        check_is_fitted(self, "labels_")
        graph = self._graph
        if self._links is not None:
            place = selection(self._anchors, self._links.shape[0])
            outer = (self._links - place) @ place.T
            graph = csr_array(place @ csr_array(graph) @ place.T + outer + outer.T)
        if np.shape(graph)[0] == len(self._positions):
            return graph
        return graph[self._positions][:, self._positions]

    def _is_default(self) -> bool:
        return isinstance(self.representation, str) and self.representation == "auto"

    def _choose_anchors(self, n: int, seed: int) -> Integers:
        limit = self.max_samples
        if limit == "auto":
            limit = max(_ANCHORS, _ANCHORS_PER_CLUSTER * self.n_clusters)
            if n <= 2 * limit or not self._is_default():
                limit = None
        if limit is None or n <= limit:
            return np.arange(n)
        if limit < self.n_clusters:
            raise ValueError(f"max_samples={limit} is fewer than n_clusters={self.n_clusters}.")
        return np.sort(np.random.default_rng(seed).choice(n, limit, replace=False))

    def _check_shape(self, n: int, d: int) -> None:
        if self.n_clusters > n:
            raise ValueError(f"n_clusters={self.n_clusters} is more than n_samples={n}.")
        if self.n_components is not None and self.n_components > min(n, d):
            raise ValueError(
                f"n_components={self.n_components} is more than the smaller of n_samples={n} and "
                f"n_features={d}."
            )

    def _check_stages(self, representation: object, affinity: object, n: int, d: int) -> None:
        """Refuse bad parameters and sizes before any slow work."""
        if isinstance(representation, Representation):
            representation._check(n, self.n_components or d)
        if isinstance(affinity, Affinity):
            affinity._check(n, getattr(representation, "_has_sparse_coef", True))

    def _preprocess(self, X: Matrix, representation: object) -> Matrix:
        if self.n_components is not None:
            X = principal_coordinates(X, self.n_components)
        normalize = self.normalize
        if normalize == "auto":
            normalize = getattr(representation, "prefers_unit_rows", lambda: True)()
        if normalize:
            return unit_rows(X)
        if self._is_default():  # Its regularisation is meant for rows of about unit length.
            X, _ = in_safe_range(X)
            return check_samples(X / typical_length(X))
        return X if isinstance(representation, Representation) else X.copy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.sparse = True
        return tags


def _build_graph(X: Matrix, representation: Any, affinity: Any, n_clusters: int) -> Matrix:
    representation.fit(X)
    is_compact = isinstance(affinity, Affinity) and hasattr(representation, "compact_coef_")
    coef = getattr(representation, "compact_coef_" if is_compact else "coef_", None)
    if coef is None:
        raise ValueError(f"{type(representation).__name__}.fit must set coef_.")
    graph: Matrix = affinity.build(coef, X=X, n_clusters=n_clusters)
    if np.shape(graph) != (X.shape[0],) * 2:
        raise ValueError(
            f"The stages gave a graph of shape {np.shape(graph)} for {X.shape[0]} samples."
        )
    return graph


def _by_first_appearance(labels: Integers) -> Integers:
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    numbers: Integers = first.argsort().argsort().astype(np.int32)[inverse]
    return numbers
