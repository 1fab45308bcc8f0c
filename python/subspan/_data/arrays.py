"""Small operations on dense and sparse rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from subspan import _core
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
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
    unit = safe_unit(largest_magnitude(X))
    if unit == 1:
        return X, 1.0
    scaled = X.copy()
    np.ldexp(entries(scaled), 1 - np.frexp(unit)[1], out=entries(scaled))
    return scaled, unit


def safe_unit(magnitude: float) -> float:
    """A power of two near an extreme magnitude, and 1 for any other."""
    if magnitude == 0 or 2.0**-20 < magnitude < 2.0**20:
        return 1.0
    return math.ldexp(1, max(math.frexp(magnitude)[1] - 1, -1022))


def row_lengths(X: Matrix) -> Dense:
    """Each row's Euclidean length, in float64."""
    if isinstance(X, np.ndarray):
        squares = np.einsum("ij,ij->i", X, X, dtype=np.float64)
    else:
        squares = X.multiply(X).sum(axis=1)
    lengths: Dense = np.sqrt(squares)
    return lengths


def safe_lengths(X: Matrix) -> Dense:
    """`row_lengths` of entries of any magnitude."""
    with np.errstate(over="ignore"):
        lengths: Dense = (X * unit_rows(X)).sum(axis=1, dtype=np.float64)
    return lengths


def typical_length(X: Matrix) -> float:
    """The root mean square of the rows' lengths, or 1 for a zero matrix."""
    return float(np.sqrt(np.mean(row_lengths(X) ** 2))) or 1.0


def spread(X: Matrix) -> float:
    """The mean squared distance between rows, without those that lie far from all the rest.

    If all rows are alike, it is their mean squared length.
    """
    return centre_and_spread(X)[1]


def centre_and_spread(X: Matrix) -> tuple[Dense, float]:
    """The mean of the rows that do not lie far from all the rest, and their `spread`."""
    bulk = run(lambda: _core.find_bulk(X, 1.0))
    size = float(bulk.centre @ bulk.centre)
    return bulk.centre, bulk.spread if bulk.spread > 1e-28 * size else size or 1.0


def centred(X: Matrix, centre: Dense | None = None) -> Matrix:
    """X about the centre of its bulk, where distances are accurate. A sparse X stays as it is."""
    if not isinstance(X, np.ndarray):
        return X
    return np.subtract(
        X, centre_and_spread(X)[0] if centre is None else centre, out=np.empty_like(X)
    )


def selection(indices: Integers, n: int) -> Sparse:
    """The 0/1 matrix with n rows whose column j marks row ``indices[j]``."""
    columns = np.arange(len(indices), dtype=np.int32)
    return csr_array(
        (np.ones(len(indices)), (indices.astype(np.int32), columns)), (n, len(indices))
    )


def unit_rows(X: Matrix) -> Matrix:
    """A copy of X whose rows have length one. Zero rows stay zero."""
    return run(lambda: _core.unit_rows(X))


def used_columns(X: Sparse) -> Integers:
    """The columns that have an entry, or the first if none has."""
    is_used = np.zeros(X.shape[1], bool)
    is_used[X.indices if X.nnz else 0] = True
    return np.flatnonzero(is_used)


def take_columns(X: Matrix, columns: Integers | None) -> Matrix:
    """Some rising columns, or all."""
    if columns is None:
        return X
    return X.take(columns, axis=1) if isinstance(X, np.ndarray) else for_core(X[:, columns])


def take_rows(X: Matrix, rows: Integers) -> Matrix:
    """Some rising rows. If that is all of them, the result is X itself."""
    return X if len(rows) == X.shape[0] else X[rows]


def stacked(blocks: Sequence[Matrix]) -> Matrix:
    """Blocks of rows, which are all dense or all sparse, as one matrix."""
    arrays = [block for block in blocks if isinstance(block, np.ndarray)]
    if len(blocks) == 1:
        return blocks[0]
    return (
        np.concatenate(arrays)
        if arrays
        else for_core(vstack([csr_array(b) for b in blocks], format="csr"))
    )


def for_core(X: csr_array[Any]) -> Sparse:
    """A CSR matrix whose entries are in order, with the types that the core reads."""
    indices, starts = (part.astype(np.int32, copy=False) for part in (X.indices, X.indptr))
    return csr_array((X.data.astype(float, copy=False), indices, starts), shape=X.shape)


def evenly(items: Integers, count: int) -> Integers:
    """At most `count` of the items, at equal steps."""
    count = min(count, len(items))
    return items[(2 * np.arange(count) + 1) * len(items) // (2 * count)]
