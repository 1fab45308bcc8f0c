"""The estimator for samples that come in several views."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from subspan._data.scaling import ScalingName
from subspan._estimator import SubspaceClustering
from subspan._fit.request import Request
from subspan._protocols import AffinityLike, RepresentationLike
from subspan._runtime.threads import settings
from subspan._sklearn import Estimator
from subspan._types import Dense, Integers, Matrix, MatrixLike, Seed
from subspan._views.checks import check_any_counts, check_options, check_same_columns, check_views
from subspan._views.joiner import Joiner

type _Views = Sequence[MatrixLike | None]
type _Preparation = ScalingName | Literal["auto"]


class TopicClustering(SubspaceClustering):
    """The estimator for the joined coordinates of texts, whose search tries only local fits.

    Topics are compact in those coordinates. What a linear fit finds there is small groups of
    documents that follow one template, and those stand so well apart that they can win the search.
    """

    def _request(self) -> Request:
        return replace(super()._request(), local_only=True)


def _forwarded(name: str) -> Any:
    """A property of `SubspaceClustering`, read from the fit of the joined coordinates."""
    original: property = vars(SubspaceClustering)[name]
    return property(lambda self: original.__get__(self._fitted()), doc=original.__doc__)


class MultiViewSubspaceClustering(ClusterMixin, TransformerMixin, Estimator):
    """Cluster samples that are each described in several ways, such as a text in two languages.

    Each view is prepared on its own and weighed, and all are joined into one matrix of
    coordinates, which `SubspaceClustering` then clusters. The views may be dense or sparse, and of
    any scales and widths. A sample that is absent from a view has a row of NaN there, or an empty
    row in a sparse view. Other NaN and masked entries are filled from the rest of their own view.

    Parameters
    ----------
    n_clusters : int or "auto", default 8
    view_weights : array-like of shape (n_views,) or "auto", default "auto"
        Each view's part of the squared distance between samples. "auto" weighs a view by how well
        the other views agree with its nearest neighbours, and drops a view of noise. It cannot
        tell which of several views with clear but different clusters you want, so set the weights
        if you know. If no two views agree, all that are not noise count alike.
    preparation : str, None or a list with one for each view, default "auto"
        How a view's entries are scaled first. The names are those of `SubspaceClustering`.
    representation, affinity, cut, refine, center, n_components, normalize, screen
        As in `SubspaceClustering`, where they apply to the joined coordinates.
    max_samples, min_clusters, max_clusters, self_loops, n_init
        Likewise.
    random_state, n_jobs, verbose
        Likewise. The weights and the coordinates never depend on `random_state`.
    outliers : bool, default False
        Gives -1 to a sample that is absent from every view, or is junk in the joined matrix or in
        views that hold over 40% of the weight of those that it has.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    n_clusters_ : int
    view_weights_ : ndarray of shape (n_views,)
        They sum to one.
    estimator_ : SubspaceClustering
        Fitted on the coordinates that `join` gives. `subspan.plot` takes it.
    best_params_, candidates_, count_evidence_, sample_indices_, approximate_
        As in `SubspaceClustering`.
    """

    exemplars_: list[Integers] = _forwarded("exemplars_")
    affinity_matrix_: Matrix = _forwarded("affinity_matrix_")
    fitted_graph_: Matrix = _forwarded("fitted_graph_")
    embedding_: Dense = _forwarded("embedding_")
    confidence_: Dense = _forwarded("confidence_")
    outlier_scores_: Dense = _forwarded("outlier_scores_")
    quality_: float = _forwarded("quality_")

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = 8,
        *,
        view_weights: ArrayLike | Literal["auto"] = "auto",
        preparation: _Preparation | Sequence[_Preparation] = "auto",
        representation: str | RepresentationLike = "auto",
        affinity: str | AffinityLike = "auto",
        cut: Literal["auto", "normalized", "modularity", "compact", "flat"] = "auto",
        refine: bool | Literal["auto"] = "auto",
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
        self.view_weights = view_weights
        self.preparation = preparation
        self.representation = representation
        self.affinity = affinity
        self.cut = cut
        self.refine = refine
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

    def fit(self, Xs: _Views, y: object = None) -> Self:
        """Cluster the samples.

        Parameters
        ----------
        Xs : list of array-likes or sparse matrices, each of shape (n_samples, its n_features)
        y : ignored
        """
        shared = self.get_params(deep=False) | {"preparation": None}  # type: ignore[no-untyped-call]
        del shared["view_weights"]
        estimator, views = SubspaceClustering(**shared), check_views(Xs)
        options = check_options(estimator, self.preparation, self.view_weights, len(views.items))
        with settings(self.n_jobs, bool(self.verbose)):
            joiner = Joiner(views, *options, self.outliers and self.screen is not False)
        if joiner.is_text:
            estimator = TopicClustering(**shared)
        self.estimator_ = estimator.fit(joiner.fitted_rows)
        self.candidates_, self.count_evidence_ = estimator.candidates_, estimator.count_evidence_
        self._joiner, self._columns = joiner, views.columns
        self.view_weights_: Dense = joiner.weights.copy()
        self.labels_: Integers = estimator.labels_
        self.n_clusters_, self.sample_indices_ = estimator.n_clusters_, estimator.sample_indices_
        self.approximate_ = estimator.approximate_
        self.best_params_ = estimator.best_params_ | {"preparation": self.preparation}
        return self

    def fit_predict(self, Xs: _Views, y: object = None) -> Integers:  # type: ignore[override]
        """`fit`, and return `labels_`."""
        return self.fit(Xs).labels_

    def join(self, Xs: _Views) -> Dense:
        """The samples' joined coordinates, of which there are at most 128.

        Parameters
        ----------
        Xs : list of array-likes or sparse matrices
            The views of the fit, in the same order. None stands for one that is absent.
        """
        check_is_fitted(self, "labels_")
        views = check_views(Xs)
        check_same_columns(views, self._columns)
        check_any_counts(views, self.view_weights_)
        with settings(self.n_jobs, bool(self.verbose)):
            return self._joiner.join(views)

    def predict(self, Xs: _Views) -> Integers:
        """`SubspaceClustering.predict` of the coordinates that `join` gives."""
        return self._fitted().predict(self.join(Xs))

    def predict_proba(self, Xs: _Views) -> Dense:
        """`SubspaceClustering.predict_proba` of the coordinates that `join` gives."""
        return self._fitted().predict_proba(self.join(Xs))

    def transform(self, Xs: _Views) -> Dense:
        """`SubspaceClustering.transform` of the coordinates that `join` gives."""
        return self._fitted().transform(self.join(Xs))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """The names of the columns of `transform`. `input_features` is ignored."""
        return self._fitted().get_feature_names_out()

    def score_samples(self, Xs: _Views) -> Dense:
        """`SubspaceClustering.score_samples` of the coordinates that `join` gives."""
        return self._fitted().score_samples(self.join(Xs))

    def score(self, Xs: _Views, y: object = None) -> float:
        """`SubspaceClustering.score` of the coordinates that `join` gives."""
        return self._fitted().score(self.join(Xs))

    def labels_at(self, n_clusters: int) -> Integers:
        """The fitted samples' labels for another number of clusters, from the same graph."""
        return self._fitted().labels_at(n_clusters)

    def _fitted(self) -> SubspaceClustering:
        check_is_fitted(self, "labels_")
        self.estimator_.n_jobs, self.estimator_.verbose = self.n_jobs, self.verbose
        return self.estimator_

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.two_d_array = False
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags
