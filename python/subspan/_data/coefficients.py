"""Coefficients that are held as factors."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np

from subspan import _core
from subspan._runtime.memory import require_memory
from subspan._types import Dense, Matrix, Sparse


@dataclass(frozen=True, eq=False)
class Factored:
    """The n x n matrix ``left @ right.T``. Every affinity takes it without multiplying it out.

    Attributes
    ----------
    left, right : ndarray of shape (n_samples, rank)
    zero_diagonal : bool
        Whether the diagonal of the product counts as zero.
    """

    left: Dense
    right: Dense
    zero_diagonal: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the product."""
        return len(self.left), len(self.right)

    @property
    def dtype(self) -> np.dtype[np.floating[Any]]:
        """The type of the product's entries."""
        return self.left.dtype

    def astype(self, dtype: np.dtype[np.floating[Any]], copy: bool = True) -> Factored:
        """Return the factors in another floating-point type."""
        left, right = (factor.astype(dtype, copy=copy) for factor in (self.left, self.right))
        return Factored(left, right, self.zero_diagonal)

    def toarray(self) -> Dense:
        """Multiply the factors out."""
        require_memory(self.dtype.itemsize * len(self.left) ** 2, "A dense coef_", len(self.left))
        product: Dense = self.left @ self.right.T
        if self.zero_diagonal:
            np.fill_diagonal(product, 0)
        return product


@dataclass(frozen=True, eq=False)
class SparseRidge:
    """LSR's coefficients for a sparse X, which stays sparse: ``X @ core @ X.T``, with each row
    rescaled if the diagonal is zero."""

    X: Sparse
    core: Dense
    zero_diagonal: bool

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the product."""
        return self.X.shape[0], self.X.shape[0]

    def top_k(self, count: int, by_magnitude: bool) -> Sparse:
        """Each row's largest entries off the diagonal. Call it within `run`."""
        return _core.sparse_lsr_top_k(self.X, self.core, self.zero_diagonal, count, by_magnitude)

    def factored(self) -> Factored:
        """The same matrix as two dense factors."""
        n, d = self.X.shape
        require_memory(24 * n * d, "A dense copy of LSR's factors", n)
        left, right = self.X @ self.core, self.X.toarray()
        if self.zero_diagonal:
            left /= np.maximum(1 - np.einsum("ij,ij->i", left, right), 1e-15)[:, None]
        return Factored(left, right, self.zero_diagonal)

    def toarray(self) -> Dense:
        """Multiply the factors out."""
        return self.factored().toarray()


type Coefficients = Matrix | Factored | SparseRidge


def from_core(coef: Matrix | _core.Factors) -> Matrix | Factored:
    """The coefficients that a solver of the core returned, as a matrix or as `Factored`."""
    if isinstance(coef, SimpleNamespace):
        return Factored(coef.left, coef.right, coef.zero_diagonal)
    return cast(Matrix, coef)


class Selection(NamedTuple):
    """Each sample's `size` largest coefficients off the diagonal."""

    size: int
    by_magnitude: bool


def thinned(coef: Coefficients, selection: Selection | None) -> Matrix | Factored:
    """The selected coefficients as a sparse matrix, or else all. Call it within `run`."""
    if isinstance(coef, SparseRidge):
        return coef.factored() if selection is None else coef.top_k(*selection)
    return coef if selection is None else _core.top_k(coef, *selection, skip_diagonal=True)
