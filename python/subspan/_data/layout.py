"""The columns and the storage in which rows are projected or centred."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from subspan._data.arrays import dense, for_core, take_columns
from subspan._types import Integers, Matrix

# Rows with a smaller share of non-zeros are multiplied faster as a sparse matrix.
SPARSE_SHARE = 0.1
# Of sparse rows, the commonest columns are kept. A rarer one adds little to a leading axis.
_MOST_SPARSE_COLUMNS = 2**15


def column_counts(X: Matrix) -> Integers:
    """How many rows are not zero in each column."""
    if isinstance(X, np.ndarray):
        counts: Integers = np.count_nonzero(X, axis=0)
        return counts
    return np.bincount(X.indices, minlength=X.shape[1])


@dataclass(frozen=True, eq=False)
class Layout:
    """Which columns are kept, unless all are, and whether as CSR, unless as they come."""

    columns: Integers | None = None
    as_sparse: bool | None = None

    def apply(self, rows: Matrix) -> Matrix:
        """The rows in this layout."""
        kept = take_columns(rows, self.columns)
        if self.as_sparse is None:
            return kept
        return for_core(csr_array(kept)) if self.as_sparse else dense(kept)

    def features(self, kept: Integers | None, n_features: int) -> Integers:
        """The features behind some of the kept columns, or behind all."""
        features = np.arange(n_features) if self.columns is None else self.columns
        return features if kept is None else features[kept]


def layout_for(rows: Matrix, may_be_sparse: bool) -> Layout:
    """The layout that suits some typical rows. It follows their values, not their container."""
    counts = column_counts(rows)
    columns = np.flatnonzero(counts) if counts.any() else np.arange(1)
    is_sparse = may_be_sparse and counts.sum() < SPARSE_SHARE * rows.shape[0] * len(columns)
    if is_sparse and len(columns) > _MOST_SPARSE_COLUMNS:
        commonest = np.argsort(-counts[columns], kind="stable")[:_MOST_SPARSE_COLUMNS]
        columns = columns[np.sort(commonest)]
    # A few empty columns cost less than it would to leave them out of every block.
    is_whole = len(columns) > (0.99 if is_sparse else 0.75) * len(counts)
    return Layout(None if is_whole else columns, bool(is_sparse))
