"""The calls on new rows that a fitted estimator and its compact model share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import sparray, spmatrix
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from subspan._data import large
from subspan._data.checks import check_stored
from subspan._data.completion import has_gaps, imputed_type
from subspan._data.parameters import COUNT, check
from subspan._model.compact import Answers
from subspan._model.markers import top_features
from subspan._runtime.threads import settings
from subspan._sklearn import Estimator
from subspan._types import Dense, Integers, Matrix, MatrixLike, Stored

type Question = Callable[[Answers, Stored], Any]


class Answering(TransformerMixin, Estimator):
    """Checks X, reads it in slabs if it is outside memory, and asks a fit or its compact form."""

    n_jobs: int | None
    n_clusters_: int
    n_features_in_: int

    def _answers(self, wanted: str) -> Answers:
        raise NotImplementedError

    def _is_verbose(self) -> bool:
        return False

    def predict(self, X: MatrixLike) -> Integers:
        """Each row's likeliest cluster. It is -1 for an outlier, if the fit marked those.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        """
        labels: Integers = self._ask("predict", _labels, X)
        return labels

    def predict_proba(self, X: MatrixLike) -> Dense:
        """For each row, the chance that a refit would put it in each cluster.

        The largest is that of `predict`, unless the row is an outlier. The chances are calibrated
        against the labels of the search's best candidates, so they are lower where the search was
        unsure. With both stages named there are no candidates, and they assume that a refit finds
        the same clusters. After a precomputed graph, they are each cluster's share of the row's
        ties. The estimator fits its mixture when a call first needs it, which takes about as long
        as a small fit.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        """
        chances: Dense = self._ask("predict_proba", _chances, X)
        return chances

    def transform(self, X: MatrixLike) -> Dense:
        """The distance from each prepared row to each cluster's subspace, or its nearest one.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        """
        distances: Dense = self._ask("transform", _distances, X)
        return distances

    def score_samples(self, X: MatrixLike) -> Dense:
        """How like the fitted rows each row is. Lower is more unusual, and healthy is about -2.

        A row scores low if it is far from its cluster, off the principal axes of all the data,
        about as near to a second cluster, or of an unusual length. The score is not a log density.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        """
        scores: Dense = self._ask("score_samples", _scores, X)
        return scores

    def impute(self, X: MatrixLike) -> Matrix:
        """A copy of X in which each gap is filled from its row's cluster. No other entry changes.

        A row with nothing observed gets the means of the features, and such a column gets zeros. If
        the fitted X has no negative entry, no fill is negative. With at least 100 features and over
        90% zeros among the observed entries, each gap becomes a zero, so a sparse X stays sparse.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray, or a CSR array if X is sparse
        """
        filled: Matrix = self._ask("impute", _imputed, X)
        return filled

    def top_features(
        self, n: int = 10, feature_names: ArrayLike | None = None
    ) -> list[NDArray[Any]]:
        """For each cluster, the n features that stand highest above their level in the others.

        Parameters
        ----------
        n : int, default 10
        feature_names : array-like of shape (n_features,), optional
            By default, the columns of the DataFrame that was fitted.

        Returns
        -------
        list of ndarray
            Names if there are any, and otherwise column indices. The strongest comes first.
        """
        count, answers = check("n", n, COUNT), self._answers("top_features")
        names = vars(self).get("feature_names_in_") if feature_names is None else feature_names
        if names is not None and np.shape(names) != (self.n_features_in_,):
            raise ValueError(
                f"feature_names must list the {self.n_features_in_} features, but its shape is "
                f"{np.shape(names)}."
            )
        with settings(self.n_jobs):
            found = top_features(answers.model, count, self.n_features_in_)
        return found if names is None else [np.asarray(names)[columns] for columns in found]

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[Any]:
        """The names of the columns of `transform`: "cluster0", "cluster1" and so on.

        Parameters
        ----------
        input_features : sequence of str, optional
            Only checked against the features of the fit.
        """
        check_is_fitted(self, "n_clusters_")
        if input_features is not None:
            names = vars(self).get("feature_names_in_", input_features)
            if not np.array_equal(names, input_features):
                raise ValueError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    "input_features should have length equal to the number of features, "
                    f"{self.n_features_in_}, not {len(input_features)}."
                )
        return np.array([f"cluster{label}" for label in range(self.n_clusters_)], object)

    def _checked(self, X: MatrixLike) -> Stored:
        # scikit-learn's check of the features takes a third of the time for one row.
        is_plain = isinstance(X, np.ndarray | sparray | spmatrix)
        is_plain = is_plain and np.shape(X)[1:] == (self.n_features_in_,)  # type: ignore[arg-type]
        owner = None if is_plain and "feature_names_in_" not in vars(self) else self
        return check_stored(X, owner, reset=False, allow_missing=True)

    def _ask(self, name: str, question: Question, X: Any) -> Any:
        answers = self._answers(name)
        with settings(self.n_jobs, self._is_verbose()):
            if not large.is_outside_memory(X):
                return question(answers, self._checked(X))
            X = large.with_known_shape(X)
            validate_data(self, X, reset=False, skip_check_array=True)
            return ask_in_slabs(question, answers, X, self.n_jobs)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def labels_in_slabs(answers: Answers, X: Any, n_jobs: int | None) -> Any:
    """`predict` of an array that is outside memory."""
    return ask_in_slabs(_labels, answers, X, n_jobs)


def ask_in_slabs(question: Question, answers: Answers, X: Any, n_jobs: int | None) -> Any:
    """Dask runs several slabs at once, so each of them gets one thread."""
    on_slab = partial(_on_slab, question, 1 if large.is_lazy(X) else n_jobs)
    return large.map_slabs(on_slab, answers, X, on_slab(answers, np.ones((1, X.shape[1]), X.dtype)))


def _on_slab(question: Question, n_jobs: int | None, answers: Answers, slab: NDArray[Any]) -> Any:
    with settings(n_jobs):
        return question(answers, check_stored(slab, allow_missing=True))


def _labels(answers: Answers, X: Stored) -> Integers:
    return answers.predict(X)


def _chances(answers: Answers, X: Stored) -> Dense:
    return answers.predict_proba(X)


def _distances(answers: Answers, X: Stored) -> Dense:
    return answers.model.transform(answers.filled(X))


def _scores(answers: Answers, X: Stored) -> Dense:
    return answers.model.score_samples(answers.filled(X))


def _imputed(answers: Answers, X: Stored) -> Stored:
    return answers.completion.impute(X) if has_gaps(X) else X.astype(imputed_type(X))
