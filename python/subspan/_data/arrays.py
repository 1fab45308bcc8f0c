"""Small operations on dense and sparse rows."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from subspan._runtime.memory import require_memory
from subspan._types import Dense, Integers, Matrix, Sparse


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
