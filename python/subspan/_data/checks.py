"""Checks of matrices, and their conversion to the layouts that the core reads."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.validation import check_array, validate_data

from subspan._data.arrays import dense
from subspan._data.coefficients import Coefficients, Factored, SparseRidge
from subspan._types import Dense, Matrix, MatrixLike, Sparse

_LAYOUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "order": "C"}


def check_samples(X: MatrixLike, estimator: object = None, reset: bool = True) -> Matrix:
    """Return X as a finite row-major or CSR matrix. An estimator records or checks its features."""
    if estimator is None:
        return check_matrix(X, "X")
    return _for_core(validate_data(estimator, X, reset=reset, **_LAYOUT))


def check_matrix(matrix: object, name: str, **options: Any) -> Matrix:
    """Return a finite row-major or CSR matrix."""
    return _for_core(check_array(matrix, input_name=name, **_LAYOUT, **options))


def check_square(graph: object) -> Matrix:
    """Return a finite, square affinity."""
    weights = check_matrix(graph, "the affinity")
    if weights.shape[0] != weights.shape[1]:
        raise ValueError(f"The affinity must be square, but its shape is {weights.shape}.")
    return weights


def check_coefficients(coef: "MatrixLike | Coefficients") -> Coefficients:
    """Return square, finite coefficients."""
    if isinstance(coef, SparseRidge):
        return coef
    checked: Coefficients
    if isinstance(coef, Factored):
        left = dense(check_matrix(coef.left, "coef.left", ensure_min_features=0))
        right = dense(check_matrix(coef.right, "coef.right", ensure_min_features=0))
        if left.shape != right.shape:
            raise ValueError(f"coef's factors differ in shape: {left.shape} and {right.shape}.")
        checked = Factored(left, right.astype(left.dtype, copy=False), bool(coef.zero_diagonal))
    else:
        checked = check_matrix(coef, "coef")
    if checked.shape[0] != checked.shape[1]:
        raise ValueError(f"coef must be square, but its shape is {checked.shape}.")
    return checked


def _for_core(matrix: Any) -> Matrix:
    if not hasattr(matrix, "indptr"):
        aligned: Dense = np.require(matrix, requirements=["A", "C", "E"])
        return aligned
    if max(matrix.nnz, *matrix.shape) >= 2**31:
        raise ValueError("A sparse matrix must have fewer than 2**31 rows, columns and entries.")
    # astype copies, so putting the entries in order leaves the caller's matrix alone.
    arrays = (matrix.data.astype(float), *(a.astype("i4") for a in (matrix.indices, matrix.indptr)))
    copy: Sparse = csr_array(arrays, shape=matrix.shape)
    copy.check_format()
    copy.sum_duplicates()
    copy.eliminate_zeros()
    return copy
