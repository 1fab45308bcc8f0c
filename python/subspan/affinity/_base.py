"""What every affinity shares."""

from abc import ABC, abstractmethod
from typing import ClassVar

from scipy.sparse import issparse
from sklearn.base import BaseEstimator

from subspan import _core
from subspan._data.checks import check_coefficients
from subspan._data.coefficients import Coefficients, Factored, SparseRidge
from subspan._data.parameters import COUNT, NONE, Rule, check, check_parameters
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._types import Matrix, MatrixLike


class Affinity(BaseEstimator, ABC):
    """The base of the built-in affinities."""

    _rules: ClassVar[dict[str, Rule]] = {}

    def build(
        self,
        coef: "MatrixLike | Coefficients",
        X: "MatrixLike | None" = None,
        n_clusters: int | None = None,
    ) -> Matrix:
        """Build the graph.

        Parameters
        ----------
        coef : array-like, sparse matrix or Factored of shape (n_samples, n_samples)
            Row i represents sample i.
        X : array-like or sparse matrix of shape (n_samples, n_features), optional
            The samples, for an affinity that reads them.
        n_clusters : int, optional
            For an affinity whose settings follow from it.

        Returns
        -------
        ndarray or CSR array of shape (n_samples, n_samples)
            Symmetric and non-negative.
        """
        check("n_clusters", n_clusters, COUNT | NONE)
        checked = check_coefficients(coef)
        self._check(checked.shape[0], issparse(checked))
        return run(lambda: self._build(self._thinned(checked), X, n_clusters), type(self).__name__)

    @abstractmethod
    def _build(
        self, coef: "Matrix | Factored", X: "MatrixLike | None", n_clusters: int | None
    ) -> Matrix:
        """The graph of checked coefficients."""

    def _selection(self) -> tuple[int, bool] | None:
        """If only each sample's largest coefficients matter: how many, and whether by magnitude."""
        return None

    def _thinned(self, coef: Coefficients) -> "Matrix | Factored":
        selection = self._selection()
        if isinstance(coef, SparseRidge):
            return coef.factored() if selection is None else coef.top_k(*selection)
        return coef if selection is None else _core.top_k(coef, *selection, True)

    def _is_dense(self, n: int, sparse_coef: bool) -> bool:
        return not sparse_coef

    def _check(self, n: int, sparse_coef: bool) -> None:
        check_parameters(self, self._rules)
        if self._is_dense(n, sparse_coef):  # The spectral step holds a second copy.
            require_memory(16 * n * n, f"{type(self).__name__}'s dense graph", n)


def largest_for(stages: list[Affinity], coef: Coefficients) -> Coefficients:
    """The coefficients, thinned once for affinities that select in one way and differ in count."""
    greediest = max(stages, key=lambda stage: stage._selection() or (0, False))
    return run(lambda: greediest._thinned(coef))
