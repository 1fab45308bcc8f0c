"""Coefficients that are held as two thin factors."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from subspan._memory import require_memory
from subspan._types import Dense, Matrix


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

    def astype(self, dtype: np.dtype[np.floating[Any]], copy: bool = True) -> "Factored":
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


Coefficients: TypeAlias = "Matrix | Factored"
