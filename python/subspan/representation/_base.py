"""What every representation shares."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, ClassVar, Self, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from subspan import _core
from subspan._data.arrays import dense, for_core, in_safe_range, take_columns, used_columns
from subspan._data.checks import check_samples
from subspan._data.coefficients import Coefficients, Factored, SparseRidge, from_core
from subspan._data.labels import label_vector
from subspan._data.parameters import COUNT, NON_NEGATIVE, NONE, Rule, check, check_parameters
from subspan._protocols import Solved
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._sklearn import Estimator
from subspan._types import Dense, Matrix, MatrixLike
from subspan.affinity import Affinity
from subspan.representation._relabel import by_residuals

STOP_RULES = {"max_iter": COUNT, "tol": NON_NEGATIVE}
# For a method with several solvers, each of which has its own defaults.
OPTIONAL_STOP_RULES = {name: rule | NONE for name, rule in STOP_RULES.items()}


class Stop(TypedDict):
    """When an iterative solver stops."""

    max_iter: int
    tol: float


def stop_rule(max_iter: int | None, tol: float | None, default: Stop) -> Stop:
    """The caller's limits, with the solver's own in place of None."""
    return Stop(
        max_iter=max_iter or default["max_iter"], tol=default["tol"] if tol is None else tol
    )


class Representation(Estimator, ABC):
    """The base of the built-in representations, which express each sample through the others.

    Attributes
    ----------
    coef_ : ndarray or CSR array of shape (n_samples, n_samples)
        Row i represents sample i. Factors are multiplied out when this is first read.
    compact_coef_ : ndarray, CSR array or factors
        The same matrix as the solver left it, which is what an affinity should be given. Dense
        coefficients of float32 data are float32, but factorisations always run in float64.
    n_iter_ : int
        The iterations of an iterative method.
    objective_history_ : ndarray of shape (n_iter_,)
        The objective after each of them. A solver that stops short of its tolerance warns.
    """

    _rules: ClassVar[dict[str, Rule]]
    _has_sparse_coef: ClassVar[bool] = False
    # Whether the result says something of each feature, or depends on how many there are.
    _reads_features: ClassVar[bool] = False

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Solve the method's problem on X as it is given.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored
        """
        samples = check_samples(X, self)
        if not (self._reads_features or isinstance(samples, np.ndarray)):
            # Empty columns change no coefficient, and what is left may be faster as a dense array.
            if 2 * len(used := used_columns(samples)) < samples.shape[1]:
                samples = take_columns(samples, used)
            if 4 * samples.size > samples.shape[0] * samples.shape[1]:
                samples = dense(samples)
        self._check(*samples.shape)
        coef = self._solve(*in_safe_range(samples))
        if isinstance(coef, csr_array):
            coef = for_core(coef)
            coef.sum_duplicates()
        elif not isinstance(coef, SparseRidge):
            coef = coef.astype(samples.dtype, copy=False)
        self.compact_coef_: Coefficients = coef
        self.__dict__.pop("coef_", None)
        return self

    @cached_property
    def coef_(self) -> Matrix:
        """The coefficients as a matrix."""
        check_is_fitted(self, "compact_coef_")
        coef = self.compact_coef_
        return coef.toarray() if isinstance(coef, Factored | SparseRidge) else coef

    def relabel(self, X: MatrixLike, labels: ArrayLike, n_rounds: int = 3) -> NDArray[Any]:
        """Move each sample to the cluster whose share of its coefficients rebuilds it best.

        A graph keeps only the sizes of the largest coefficients. Those on a wrong cluster often
        cancel each other, which the residual shows and the graph does not. This corrects the few
        wrong labels of a good clustering of linear subspaces, and it can spoil a poor one.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows that were fitted.
        labels : array-like of shape (n_samples,)
            Their clusters. Every value counts as one.
        n_rounds : int, default 3
            The most times that all samples are moved. No cluster is ever emptied.

        Returns
        -------
        ndarray of shape (n_samples,)
            The new labels, with the same values as the old.
        """
        check_is_fitted(self, "compact_coef_")
        samples, n = check_samples(X), self.compact_coef_.shape[0]
        if samples.shape[0] != n:
            raise ValueError(f"X has {samples.shape[0]} rows, but the fit had {n}.")
        names, codes = np.unique(label_vector(labels, "labels", n), return_inverse=True)
        n_rounds = check("n_rounds", n_rounds, COUNT)
        require_memory(8 * n * (2 * samples.shape[1] + len(names)), "relabel", n)
        rows = dense(in_safe_range(samples)[0], np.float64)
        corrected: NDArray[Any] = names[by_residuals(self.compact_coef_, rows, codes, n_rounds)]
        return corrected

    @abstractmethod
    def default_affinity(self) -> Affinity:
        """The affinity that suits this method when none is named."""

    def prefers_unit_rows(self) -> bool:
        """Whether `SubspaceClustering` scales the rows to unit length unless it is told."""
        return True

    def normalizations(self) -> tuple[bool, ...]:
        """Whether to scale rows to unit length: the usual answer, and any other worth trying."""
        return (self.prefers_unit_rows(),)

    def check_size(self, n: int, n_features: int, n_used: int) -> bool:
        """Refuse bad parameters, or too much work. Tell whether the coefficients will be sparse."""
        self._check(n, n_features if self._reads_features else n_used)
        return self._has_sparse_coef

    def solved(self, X: Matrix) -> Solved:
        """Fit a copy of this method, which must itself be unfitted."""
        stage = copy(self)
        stage.fit(X)
        return Solved(stage, stage.compact_coef_, stage._is_approximate())

    def resized(self, n_tried: int, n: int) -> Self:
        """The method that does on n rows what this one did on `n_tried` of them."""
        return self

    def is_local(self) -> bool:
        """Whether each sample is fitted on its neighbours alone, in near-linear time."""
        return False

    def as_given(self) -> Self:
        """The object that the caller knows this stage by, which the caller is free to change."""
        return copy(self)

    def _is_approximate(self) -> bool:
        return False

    @abstractmethod
    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        """The coefficients of the data ``unit * X``."""

    @abstractmethod
    def _peak_floats(self, n: int, d: int) -> float:
        """About how many float64 values the solver holds at once."""

    def _check(self, n: int, d: int) -> None:
        check_parameters(self, self._rules)
        require_memory(8 * self._peak_floats(n, d), type(self).__name__, n)

    def _run[Result](self, call: Callable[[], Result]) -> Result:
        return run(call, type(self).__name__)

    def _record(
        self,
        solution: _core.Solution[Matrix | _core.Factors],
        scale: float = 1,
        *,
        may_end_at_cap: bool = False,
    ) -> Coefficients:
        """Keep an iterative solver's history, and return its coefficients.

        A published solver is meant to end at its authors' cap, so that gives no warning.
        """
        self.objective_history_: Dense = scale * solution.objective
        self.n_iter_ = len(solution.objective)
        if not (solution.converged or may_end_at_cap):
            warnings.warn(
                f"{type(self).__name__} stopped after {self.n_iter_} iterations, before it reached "
                "its tolerance. Raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return from_core(solution.coef)

    def _scaled(self, name: str, unit: float, power: int, default: float) -> float:
        """A weight as the solver needs it for X / unit: ``weight * unit**power``."""
        weight: float | None = getattr(self, name)
        if weight is None:
            return default
        scaled = float(weight)
        for _ in range(abs(power)):  # `unit**power` alone could overflow.
            scaled = scaled * unit if power > 0 else scaled / unit
        if not 1e-100 < scaled < 1e100:
            raise ValueError(
                f"{type(self).__name__}'s {name}={weight!r} is out of all proportion to the "
                "magnitude of X. Leave it unset, or rescale X."
            )
        return scaled

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.sparse = True
        return tags


def check_feature_count(count: int | None, n_features: int) -> None:
    """Refuse to select more features than there are."""
    if count is not None and count > n_features:
        raise ValueError(f"n_features_to_select={count} is more than n_features={n_features}.")
