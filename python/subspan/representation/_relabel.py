"""A last step that corrects labels by how well each cluster's coefficients rebuild each sample."""

import numpy as np

from subspan._data.coefficients import Coefficients, Factored, SparseRidge
from subspan._types import Dense, Integers, Matrix


def by_residuals(coef: Coefficients, X: Dense, labels: Integers, n_rounds: int) -> Integers:
    """Give sample i the cluster with the least ``‖xᵢ − Σ C[i, j] xⱼ‖`` over its other members j.

    The labels run from 0, and none is unused. A tie keeps a sample's label, and a round that would
    empty a cluster is not taken.
    """
    fits = _PartialFits(coef.factored() if isinstance(coef, SparseRidge) else coef, X)
    k = int(labels.max()) + 1
    for _ in range(n_rounds):
        errors = np.column_stack([fits.errors(np.flatnonzero(labels == c)) for c in range(k)])
        is_better = errors.min(axis=1) < errors[np.arange(len(X)), labels]
        moved = np.where(is_better, errors.argmin(axis=1), labels)
        if not is_better.any() or len(np.unique(moved)) < k:
            break
        labels = moved
    return labels


class _PartialFits:
    """Rebuilds every sample from some of the others. Factors are never multiplied out."""

    def __init__(self, coef: Matrix | Factored, X: Dense) -> None:
        self._coef, self._X = coef, X
        if isinstance(coef, Factored):
            self._diagonal = np.einsum("ij,ij->i", coef.left, coef.right)
            own = np.zeros(len(X)) if coef.zero_diagonal else self._diagonal
        else:
            own = self._diagonal = coef.diagonal()
        # Without the sample itself, a ridge fit's other coefficients grow by 1 / (1 − C[i, i]).
        self._growth = 1 / np.maximum(1 - own, 1e-6)[:, None]

    def errors(self, members: Integers) -> Dense:
        """Each sample's squared error, when only these samples' coefficients are kept."""
        coef, rows = self._coef, self._X[members]
        if isinstance(coef, Factored):
            fit = np.linalg.multi_dot([coef.left, coef.right[members].T, rows])
        else:
            fit = coef[:, members] @ rows
        fit[members] -= self._diagonal[members, None] * rows
        fit *= self._growth
        fit -= self._X
        squares: Dense = np.einsum("ij,ij->i", fit, fit)
        return squares
