"""Euclidean nearest neighbours: exact among a few thousand rows, and near-linear beyond.

Rows come as a C-ordered float32 or float64 array, or as a canonical CSR array of float64. No result
depends on the thread count or on the order of the rows. Rows are compared as float32, once a common
offset is taken off.

Beyond 5,000 rows, dense rows are divided into k-means cells, and the search scans enough cells to
find about 97% of the true neighbours, within a cap on the work. Sparse rows are found through the
features that they share. Fewer true neighbours are found in sparse text and in data with no
structure.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan import _core
from subspan._runtime.threads import run
from subspan._types import Matrix


class Neighbours(NamedTuple):
    """The rows that are nearest to each query, the nearest first.

    A distance too large for float32 is infinite. `is_exact` tells that no row was passed over.
    """

    indices: NDArray[np.int32]
    squared_distances: NDArray[np.float32]
    is_exact: bool


def nearest_neighbours(X: Matrix, count: int, *, exact: bool = False) -> Neighbours:
    """Each row's `count` nearest other rows, or all if there are fewer.

    With `exact`, all pairs are compared at any size.
    """
    found = run(lambda: _core.nearest_neighbours(X, count, exact))
    return Neighbours(found.indices, found.squared_distances, found.is_exact)


class NeighbourIndex:
    """Finds the nearest of some fixed rows. It holds only arrays, which no query changes.

    Sparse rows, and many wide ones, are kept by reference, and must not change afterwards.
    """

    def __init__(self, rows: Matrix) -> None:
        built = run(lambda: _core.neighbour_index(rows))
        self._arrays = built.arrays
        self._rows: Matrix = rows if built.needs_samples else np.empty((0, rows.shape[1]))

    def query(self, rows: Matrix, count: int) -> Neighbours:
        """The `count` indexed rows nearest to each of these, whatever else is in its batch."""
        found = run(lambda: _core.query_index(self._arrays, self._rows, rows, count))
        return Neighbours(found.indices, found.squared_distances, found.is_exact)
