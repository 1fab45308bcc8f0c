"""Checks of matrices, and their conversion to the layouts that the core reads."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import check_array, validate_data

from subspan._factored import Coefficients, Factored, SparseRidge
from subspan._memory import require_memory
from subspan._types import Dense, Integers, Matrix, MatrixLike, Sparse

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


def encode_labels(labels: ArrayLike, name: str, length: int | None = None) -> Integers:
    """Labels of any kind as integers from 0."""
    values = np.asarray(labels)
    if values.ndim == 2 and 1 in values.shape:  # MATLAB has no 1-D arrays.
        values = values.ravel()
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"{name} must be a non-empty 1-D array, but its shape is {values.shape}.")
    if length is not None and len(values) != length:
        raise ValueError(f"{name} has {len(values)} labels for {length} samples.")
    assert_all_finite(values, input_name=name)
    return np.unique(values, return_inverse=True)[1]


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


def dense(X: Matrix, dtype: type[np.floating[Any]] | None = None) -> Dense:
    """X as an ndarray, which is X itself if it can be."""
    if not isinstance(X, np.ndarray):
        require_memory(8 * X.shape[0] * X.shape[1], "A dense copy of the sparse X", X.shape[0])
        X = X.toarray()
    return np.asarray(X, dtype=dtype)


def entries(X: Matrix) -> Dense:
    """The stored values."""
    return X if isinstance(X, np.ndarray) else X.data


def largest_magnitude(X: Matrix) -> float:
    """max |X|, without a temporary copy."""
    values = entries(X)
    return float(max(values.max(initial=0), -values.min(initial=0)))


def in_safe_range(X: Matrix) -> tuple[Matrix, float]:
    """Return X / unit and the unit: a power of two, which is 1 unless X's magnitude is extreme.

    Products of the result neither overflow nor vanish in float32, and the division is exact.
    """
    largest = largest_magnitude(X)
    if largest == 0 or 2.0**-20 < largest < 2.0**20:
        return X, 1.0
    exponent = int(np.frexp(largest)[1]) - 1
    scaled = X.copy()
    np.ldexp(entries(scaled), -exponent, out=entries(scaled))
    return scaled, 2.0**exponent


def row_lengths(X: Matrix) -> Dense:
    """Each row's Euclidean length, in float64."""
    if isinstance(X, np.ndarray):
        squares = np.einsum("ij,ij->i", X, X, dtype=np.float64)
    else:
        squares = X.multiply(X).sum(axis=1)
    lengths: Dense = np.sqrt(squares)
    return lengths


def typical_length(X: Matrix) -> float:
    """The root mean square of the rows' lengths, or 1 for a zero matrix."""
    return float(np.sqrt(np.mean(row_lengths(X) ** 2))) or 1.0


def spread(X: Matrix) -> float:
    """The mean squared distance between rows, or their mean squared length if all are alike."""
    size = typical_length(X) ** 2
    mean = np.asarray(X.mean(axis=0, dtype=np.float64))
    variance = size - float(mean @ mean)
    return 2 * variance if variance > 1e-14 * size else size


def centred(X: Matrix) -> Matrix:
    """X in float64 about its mean, where distances are accurate. A sparse X stays as it is."""
    return X - X.mean(axis=0, dtype=np.float64) if isinstance(X, np.ndarray) else X


def selection(indices: Integers, n: int) -> Sparse:
    """The 0/1 matrix with n rows whose column j marks row ``indices[j]``."""
    columns = np.arange(len(indices), dtype=np.int32)
    return csr_array(
        (np.ones(len(indices)), (indices.astype(np.int32), columns)), (n, len(indices))
    )


def unit_rows(X: Matrix) -> Matrix:
    """A copy of X whose rows have length one. Zero rows stay zero."""
    X, _ = in_safe_range(X)
    lengths = row_lengths(X)
    lengths[lengths == 0] = 1
    if isinstance(X, np.ndarray):
        return np.divide(X, lengths[:, None], out=np.empty_like(X))
    scaled = X.copy()
    scaled.data /= np.repeat(lengths, np.diff(X.indptr))
    return scaled
