"""Each cluster's subspace, in the features of X, and its members' distances from it."""

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import for_core, row_lengths, spread, unit_rows
from subspan._data.frames import origin_axes
from subspan._data.preparation import Locator
from subspan._protocols import Directions, Located
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix

# Sparse rows are described on this many axes, unless they have no more columns than that.
_MOST_SPARSE_AXES = 256
# Beyond this many features, vectors over a sparse X's features are sparse too.
_MOST_DENSE_FEATURES = 2**16


class Subspaces:
    """Fitted to the scaled rows in all of their coordinates, however few the graph used.

    Attributes
    ----------
    dimensions : ndarray
    residuals : ndarray
        For each distinct row, over the typical distance between rows.
    """

    def __init__(
        self,
        locator: Locator,
        located: Located,
        labels: Integers,
        is_member: Integers,
        is_linear: bool,
        n_features: int,
    ) -> None:
        self._locator, self._n_features, self._axes = locator, n_features, None
        points, remainders = locator.frame.points(located.values), located.remainders
        self._unit = 1.0 if is_linear else locator.frame.unit
        if is_linear:
            remainders = remainders / np.maximum(row_lengths(points), 1e-30)
            points = unit_rows(points)
        scale = np.sqrt(spread(points) + 2 * float(np.median(remainders)) ** 2)
        self._is_sparse = locator.layout.as_sparse or not isinstance(points, np.ndarray)
        if not isinstance(points, np.ndarray) and points.shape[1] > _MOST_SPARSE_AXES:
            self._axes = origin_axes(points, min(_MOST_SPARSE_AXES, points.shape[0]))
            squares, points = row_lengths(points) ** 2, self._axes.coordinates(points)
            remainders = np.sqrt(np.maximum(squares - row_lengths(points) ** 2, 0))
        found = run(lambda: _core.fit_subspaces(points, labels, is_member, not is_linear))
        self._centres, self._bases = found.centres, found.bases
        self.dimensions: Integers = np.array([len(basis) for basis in self._bases])
        self.residuals: Dense = np.hypot(found.residuals, remainders) / scale

    def bases(self) -> list[Matrix]:
        """Orthonormal rows for each cluster."""
        return [self._in_features(basis) for basis in self._bases]

    def offsets(self) -> Matrix:
        """A point of each subspace."""
        return self._in_features(np.array(self._centres)) * self._unit

    def _in_features(self, vectors: Dense) -> Matrix:
        found = Directions(vectors, None) if self._axes is None else self._axes.to_features(vectors)
        values, columns = self._locator.frame.to_features(found)
        features = self._locator.layout.features(columns, self._n_features)
        if self._is_sparse and self._n_features > _MOST_DENSE_FEATURES:
            kept = csr_array(values)
            arrays = kept.data, features[kept.indices], kept.indptr
            return for_core(csr_array(arrays, (len(values), self._n_features)))
        wide = np.zeros((len(values), self._n_features))
        wide[:, features] = values
        return wide
