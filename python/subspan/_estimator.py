"""The scikit-learn interface of a fit."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from subspan._answers import Answering, Question
from subspan._compact import SubspaceModel
from subspan._data import large
from subspan._data.arrays import take_rows
from subspan._data.checks import check_stored
from subspan._data.parameters import COUNT, check, draw_seed
from subspan._data.scaling import ScalingName
from subspan._fit.request import Request, is_precomputed, parse_request
from subspan._fits import Fit, extend_fit, fit_graph, fit_rows
from subspan._graph.checks import check_ties
from subspan._graph.clusters import GraphClusters
from subspan._model.compact import Answers, Compact
from subspan._model.storage import Saved
from subspan._protocols import AffinityLike, RepresentationLike
from subspan._runtime.threads import settings
from subspan._select.quality import quality_of
from subspan._types import Dense, Integers, Matrix, MatrixLike, Seed


class SubspaceClustering(ClusterMixin, Answering):
    """Cluster samples that lie near a union of low-dimensional subspaces.

    The rows are prepared, a representation expresses each through the others, an affinity turns
    its coefficients into a graph, and the graph is cut. By default, every step is chosen from the
    data, without labels. Once the representation is named, "auto" means the plain pipeline: no
    preparation, centring, projection or screen.

    Parameters
    ----------
    n_clusters : int or "auto", default 8
        "auto" estimates the number, from `min_clusters` to `max_clusters`.
    representation : str or representation, default "auto"
        A class name from `subspan.representation` in lower case, an instance of such a class, or
        any object whose ``fit(X)`` sets ``coef_``.
    affinity : str or affinity, default "auto"
        A class name from `subspan.affinity` in lower case, an instance of such a class, or any
        object with ``build(coef, X=, n_clusters=)``. "auto" chooses among sparse graphs and
        a named representation's own default. With "precomputed", X is itself the graph: a square
        matrix of similarities, dense or sparse. Nothing that needs features is then available. Such
        a graph is averaged with its transpose, with a warning if that changes it. Negative weights,
        NaN and infinity are refused. Its diagonal is ignored, except by eigenvectors with
        `self_loops`. A sample with no tie joins the largest cluster, or gets -1 with `outliers`.
    cut : {"auto", "normalized", "modularity", "compact", "flat"}, default "auto"
        A normalised cut prefers clusters of equal size, and modularity does not. "compact" is
        k-means on the prepared rows. "flat" fits them a Gaussian with a full covariance for each
        cluster, which parts subspaces that cross. It takes at most 64 features, and the normalised
        cut stands in if a cluster cannot have more rows than features. If both stages are named,
        "auto" is "normalized".
    refine : bool or "auto", default "auto"
        Whether the normalised cut is lowered by a multilevel search, instead of by k-means on
        eigenvectors. "auto" leaves it to the choice, and is False if both stages are named.
    preparation : str or None, default "auto"
        How the entries are scaled first: "counts" (the log of each entry's share of its row),
        "sqrt" (its square root), "tfidf", "standardize" (each feature over its deviation), "select"
        (only the features that are correlated with others), "unit" (unit rows) or None. All but
        "standardize" and None end with unit rows. The default tries "counts" on wide, non-negative
        data that is sparse or has a heavy tail, "sqrt" on dense counts, "tfidf" on sparse counts,
        "standardize" on features in different units, and "select" where many features are noise.
    center : bool or "auto", default "auto"
        Whether the mean is then taken off.
    n_components : int, "auto" or None, default "auto"
        The samples are then projected on this many principal axes. For a precomputed graph, it
        can raise the number of eigenvectors in `embedding_` and in the cut of ``refine=False``.
    normalize : bool or "auto", default "auto"
        Whether rows are last scaled to unit length. For a named representation, "auto" does so
        unless it is affine, or a kernel with a named affinity.
    screen : bool or "auto", default "auto"
        Whether junk, such as noise and shuffled rows, is looked for and kept out of the graph.
    outliers : bool, default False
        Gives junk and empty rows the label -1, in `predict` too. It turns an "auto" screen on.
    max_samples : int, "auto" or None, default "auto"
        The stages see at most this many rows, spread evenly over X, and every other row takes the
        vote of the 8 fitted rows that represent it best. "auto" does so only where the default
        finds flat clusters: it takes 10,000 rows, or 100 for each cluster, once X has twice as
        many.
    min_clusters, max_clusters : int, default 2 and 50
        The bounds of ``n_clusters="auto"``.
    self_loops : bool, default False
        Whether eigenvectors count the graph's diagonal, as some published code does.
    n_init : int or "auto", default "auto"
        The runs of k-means, or the starts of the refined cut. "auto" is 20, unless the search saw
        every row and chose the representation. The fit then gives the very labels that it scored.
        It is 2 for the refined cut of a precomputed graph.
    random_state : int, RandomState or Generator, optional
        Seeds the cut, but for the case above. The choice of steps never depends on it.
    n_jobs : int, optional
        The threads of every stage, BLAS included. The default is all that OpenMP would use, and
        negative values count back from the number of cores. The default respects a container's
        limit. In a process that was forked after importing subspan, the solvers use one thread. The
        GIL is released, so fits may run from several threads at once.
    verbose : bool, default False
        Shows a progress bar for each stage.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Numbered by first appearance. Copies of a row of features share its label.
    n_clusters_ : int
    affinity_ : affinity
    best_params_ : dict
        What was chosen: ``clone(model).set_params(**model.best_params_)`` repeats the fit without
        the search.
    candidates_ : Table
        Each candidate that was scored to the end, best first. It is empty if there was no choice.
        Its columns are the parameters, the score, and its terms consensus, agreement, flatness and
        separation.
    count_evidence_ : Table
        With ``n_clusters="auto"``, the score of each number, and the gap that follows it.
    sample_indices_ : ndarray
        The rows that the stages saw. Copies and near-copies of a row, empty rows and junk are left
        out, and take their labels from the others.
    approximate_ : bool
        Whether the fit used a subset, or the representation an approximate search.

    The attributes that are properties of this class are worked out when they are read. So `dir`
    does not list them, and displaying a model does not show them.
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = 8,
        *,
        representation: str | RepresentationLike = "auto",
        affinity: str | AffinityLike = "auto",
        cut: Literal["auto", "normalized", "modularity", "compact", "flat"] = "auto",
        refine: bool | Literal["auto"] = "auto",
        preparation: ScalingName | Literal["auto"] = "auto",
        center: bool | Literal["auto"] = "auto",
        n_components: int | Literal["auto"] | None = "auto",
        normalize: bool | Literal["auto"] = "auto",
        screen: bool | Literal["auto"] = "auto",
        outliers: bool = False,
        max_samples: int | Literal["auto"] | None = "auto",
        min_clusters: int = 2,
        max_clusters: int = 50,
        self_loops: bool = False,
        n_init: int | Literal["auto"] = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.representation = representation
        self.affinity = affinity
        self.cut = cut
        self.refine = refine
        self.preparation = preparation
        self.center = center
        self.n_components = n_components
        self.normalize = normalize
        self.screen = screen
        self.outliers = outliers
        self.max_samples = max_samples
        self.min_clusters = min_clusters
        self.max_clusters = max_clusters
        self.self_loops = self_loops
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Cluster the rows of X.

        Ctrl-C stops a fit, although not within a single LAPACK call.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            NaN and masked entries are missing. Of a memory map or Dask array beyond a million rows
            or 2 GB, the fit sees at most 200,000 rows, and its compact model labels all. A
            precomputed graph has the shape (n_samples, n_samples). Infinity is refused. A row with
            nothing observed counts as empty, and such a column is ignored, in new rows too. A
            sparse X must have fewer than 2³¹ entries.
        y : ignored
        """
        request, seed = self._request(), draw_seed(self.random_state)
        # A fit that fails must not leave an earlier one behind, with the new X's features.
        for name in "labels_", "n_clusters_", "affinity_", "_fit":
            vars(self).pop(name, None)
        with settings(self.n_jobs, bool(self.verbose)):
            fit = self._fit = self._fit_any(X, request, seed)
        self.labels_, self.n_clusters_ = fit.labels, fit.n_clusters
        self.sample_indices_, self.approximate_ = fit.sample_indices, fit.is_approximate
        self.candidates_, self.count_evidence_ = fit.candidates, fit.count_evidence
        self.best_params_ = fit.parameters
        if fit.affinity is not None:
            self.affinity_ = fit.affinity
        if request.n_clusters is not None and self.n_clusters_ < request.n_clusters:
            warnings.warn(
                f"Only {self.n_clusters_} of the {self.n_clusters} clusters were found: X has too "
                "few distinct rows, or the graph has too few edges.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def _request(self) -> Request:
        return parse_request(self)

    def _fit_any(self, X: MatrixLike, request: Request, seed: int) -> Fit:
        """Check X as the kind of input that it is, and fit it."""
        if is_precomputed(self):
            return fit_graph(check_ties(X, self, reset=True), request, seed)
        if not large.is_outside_memory(X):
            return fit_rows(check_stored(X, self, allow_missing=True), request, seed)
        X, count = large.with_known_shape(X), request.n_clusters or request.max_clusters
        rows = None if request.max_samples is None else large.rows_to_fit(X, count)
        some = check_stored(large.read_rows(X, rows), self, allow_missing=True)
        return extend_fit(fit_rows(some, request, seed), X, rows, self.n_jobs)

    def predict(self, X: MatrixLike) -> Integers:
        """Give each row the label of the fitted samples that represent it best, with no refit.

        A row that the fit saw keeps its label, and no row's label depends on the others in X.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            After a precomputed graph, it holds each row's ties to the fitted samples.
        """
        return super().predict(X)

    def compact(self) -> SubspaceModel:
        """The preparation and a mixture of Gaussians, which answer for new rows with no samples."""
        answers = self._answers("compact")
        with settings(self.n_jobs, bool(self.verbose)):
            compact = Compact(answers.model, answers.completion)
        saved = Saved(compact, self.n_features_in_, vars(self).get("feature_names_in_"))
        model = SubspaceModel.from_parts(saved, self.n_jobs)
        # scikit-learn has no public call that reads what `set_output` was given.
        model.set_output(**vars(self).get("_sklearn_output_config", {}))
        return model

    def labels_at(self, n_clusters: int) -> Integers:
        """The fitted samples' labels for another number of clusters, from the same graph.

        Parameters
        ----------
        n_clusters : int
        """
        diagnostics = self._fitted().of_all_rows("labels_at")
        with settings(self.n_jobs, bool(self.verbose)):
            return diagnostics.labels_at(check("n_clusters", n_clusters, COUNT))

    def score(self, X: MatrixLike, y: object = None) -> float:
        """`subspan.metrics.cluster_quality` of the labels that `predict` gives X, but for any -1.

        For a precomputed graph, it is the share of X's ties that go to each row's own cluster, from
        0 at chance to 1.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored
        """
        answers = self._fitted().answers
        with settings(self.n_jobs, bool(self.verbose)):
            if isinstance(answers, GraphClusters):
                return answers.score(check_ties(X, self, reset=False))
            if large.is_outside_memory(X):
                X = large.with_known_shape(X)
                X = large.read_rows(X, large.rows_to_fit(X, self.n_clusters_))
            rows = self._checked(X)
            kept = np.flatnonzero((labels := answers.predict(rows)) >= 0)
            whole = take_rows(answers.filled(rows), kept)
            return quality_of(whole, labels[kept]) if len(kept) else 0.0

    @property
    def representation_(self) -> RepresentationLike:
        """The representation, fitted on the prepared rows `sample_indices_`."""
        with settings(self.n_jobs):
            return self._fitted().with_features("representation_").representation

    @property
    def exemplars_(self) -> list[Integers]:
        """For each cluster, up to ten of its rows in X, the most typical first.

        A sample is typical if the graph puts it in a dense part of its cluster, far from the
        others.
        """
        with settings(self.n_jobs):
            found = self._fitted().diagnostics.exemplars
        return [self.sample_indices_[nodes] for nodes in found]

    @property
    def affinity_matrix_(self) -> Matrix:
        """The graph. A row that the stages did not see is tied to those that gave it its label."""
        return self._fitted().of_all_rows("affinity_matrix_").whole_graph()

    @property
    def fitted_graph_(self) -> Matrix:
        """The graph that was cut, between the rows `sample_indices_`."""
        return self._fitted().diagnostics.fitted_graph

    @property
    def embedding_(self) -> Dense:
        """The graph's leading eigenvectors, of shape (n_samples, n_clusters)."""
        with settings(self.n_jobs):
            return self._fitted().of_all_rows("embedding_").embedding

    @property
    def bases_(self) -> list[Matrix]:
        """For each cluster, orthonormal rows that span it, of shape (dimension, n_features).

        They describe the rows after the scaling that ``best_params_["preparation"]`` names. They
        are sparse if X is sparse and has over 65,536 columns, and so is `offsets_`.
        """
        with settings(self.n_jobs):
            return self._fitted().with_features("bases_").subspaces.bases()

    @property
    def dimensions_(self) -> Integers:
        """For each cluster, the number of directions that stand above the noise."""
        with settings(self.n_jobs):
            return self._fitted().with_features("dimensions_").subspaces.dimensions

    @property
    def offsets_(self) -> Matrix:
        """For each cluster, a point of its subspace: the mean, or zero for a linear one."""
        with settings(self.n_jobs):
            return self._fitted().with_features("offsets_").subspaces.offsets()

    @property
    def confidence_(self) -> Dense:
        """From 0 to 1: how far a sample's ties to its cluster outweigh those to the next one."""
        with settings(self.n_jobs):
            return self._fitted().of_all_rows("confidence_").confidence

    @property
    def outlier_scores_(self) -> Dense:
        """A sample's distance from what the rest of its cluster spans. Larger is more outlying.

        It is relative to the typical distance between samples.
        """
        self._fitted().of_all_rows("outlier_scores_")
        with settings(self.n_jobs):
            return self._fitted().with_features("outlier_scores_").outlier_scores

    @property
    def quality_(self) -> float:
        """`subspan.metrics.cluster_quality` of the labels, on the prepared samples."""
        with settings(self.n_jobs):
            return self._fitted().diagnostics.quality

    def _fitted(self) -> Fit:
        check_is_fitted(self, "labels_")
        return self._fit

    def _answers(self, wanted: str) -> Answers:
        return self._fitted().for_rows(wanted)

    def _ask(self, name: str, question: Question, X: Any) -> Any:
        answers = self._fitted().answers
        if not isinstance(answers, GraphClusters) or name not in answers.calls:
            return super()._ask(name, question, X)
        with settings(self.n_jobs):
            return answers.calls[name](check_ties(X, self, reset=False))

    def _is_verbose(self) -> bool:
        return bool(self.verbose)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed(self)
        tags.input_tags.allow_nan = not is_precomputed(self)
        return tags
