"""What every affinity shares."""

from abc import ABC, abstractmethod
from copy import copy
from typing import ClassVar, Self

from scipy.sparse import issparse

from subspan._data.checks import check_coefficients
from subspan._data.coefficients import Coefficients, Factored, Selection, thinned
from subspan._data.parameters import COUNT, NONE, Rule, check, check_parameters
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._sklearn import Estimator
from subspan._types import Matrix, MatrixLike


class Affinity(Estimator, ABC):
    """The base of the built-in affinities."""

    _rules: ClassVar[dict[str, Rule]] = {}

    def build(
        self,
        coef: MatrixLike | Coefficients,
        X: MatrixLike | None = None,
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
        self.check_size(checked.shape[0], issparse(checked))
        return self.graph_of(checked, X, n_clusters)

    def graph_of(self, coef: Coefficients, X: MatrixLike | None, n_clusters: int | None) -> Matrix:
        """`build` for coefficients and parameters that have been checked."""
        return run(
            lambda: self._build(thinned(coef, self.selection()), X, n_clusters), type(self).__name__
        )

    def selection(self) -> Selection | None:
        """The coefficients of each sample that matter, unless all do."""
        return None

    def check_size(self, n: int, sparse_coef: bool) -> None:
        """Refuse bad parameters, or a graph that cannot fit in memory."""
        check_parameters(self, self._rules)
        if self._is_dense(n, sparse_coef):  # The spectral step holds a second copy.
            require_memory(16 * n * n, f"{type(self).__name__}'s dense graph", n)

    def as_given(self) -> Self:
        """The object that the caller knows this stage by, which the caller is free to change."""
        return copy(self)

    @abstractmethod
    def _build(
        self, coef: Matrix | Factored, X: MatrixLike | None, n_clusters: int | None
    ) -> Matrix:
        """The graph of checked coefficients."""

    def _is_dense(self, n: int, sparse_coef: bool) -> bool:
        return not sparse_coef
