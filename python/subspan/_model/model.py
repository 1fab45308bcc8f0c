"""What is said of whole rows from a preparation and a mixture alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan._data.arrays import dense, row_lengths, safe_lengths
from subspan._data.frames import PrincipalFrame
from subspan._data.layout import Layout
from subspan._data.samples import map_blocks
from subspan._data.scaling import NamedScaling
from subspan._model.calibration import Calibration
from subspan._model.mixture import Mixture, Nearest
from subspan._model.novelty import Novelty, Signs, signs_of
from subspan._types import Dense, Flags, Integers, Matrix, Stored

# In units of a typical point's length. A row beyond it would take a part for itself.
_FAR = 20
# As a share of a point's square: what the rounding of float32 leaves of a difference of squares.
_ROUNDING = 1e-6


class Points(NamedTuple):
    """Rows as the mixture sees them, and the length of what that leaves out."""

    values: Dense
    remainders: Dense


@dataclass(frozen=True, eq=False)
class Space:
    """Takes rows to points. With `normalize`, those are directions from the centre or origin."""

    layout: Layout
    scaling: NamedScaling
    frame: PrincipalFrame
    center: bool
    normalize: bool

    @cached_property
    def origin(self) -> Dense:
        """What is added to the frame's coordinates."""
        is_moved = self.normalize and not self.center
        return (self.frame.origin * is_moved).astype(np.float32)

    @property
    def size(self) -> float:
        """The mean square of a point."""
        return 1.0 if self.normalize else float(self.frame.variances.sum()) or 1.0

    def of_rows(self, rows: Matrix) -> Points:
        """Of rows in the features of X."""
        located = self.frame.locate(self.scaling.apply(self.layout.apply(rows)))
        values, remainders = dense(located.values), located.remainders
        if not self.normalize:
            return Points(values, remainders)
        values = values + self.origin
        lengths = np.sqrt(np.einsum("ij,ij->i", values, values) + remainders**2) + np.float32(1e-30)
        values /= lengths[:, None]
        return Points(values, remainders / lengths)

    def signs(self, mixture: Mixture, points: Points, lengths: Dense) -> Signs:
        """See `Signs`."""
        misfits = mixture.least_misfits(points.values), mixture.nearest(points.values).misfits
        return signs_of(*misfits, points.remainders, lengths, _ROUNDING * self.size)


def distances(points: Points, squares: Dense) -> Dense:
    """From each point to each cluster, given their squares within the axes."""
    found: Dense = np.sqrt(squares + np.square(points.remainders, dtype=float)[:, None])
    return found


@dataclass(frozen=True, eq=False)
class Model:
    """It holds no samples. Each row is treated on its own.

    Attributes
    ----------
    junk_distance : float
        A row that is farther from every cluster is an outlier, as is an empty one. If this is
        infinite, none is.
    """

    space: Space
    mixture: Mixture
    calibration: Calibration
    novelty: Novelty
    junk_distance: float

    def predict(self, X: Stored) -> Integers:
        """The likeliest cluster, or -1 for an outlier."""

        def labels(rows: Matrix, points: Points) -> Integers:
            nearest = self.mixture.nearest(points.values)
            found: Integers = nearest.log_densities.argmax(axis=1).astype(np.int32)
            if self.junk_distance < np.inf:
                found[self._is_junk(rows, points, nearest)] = -1
            return found

        return self._for_blocks(X, labels)

    def predict_proba(self, X: Stored) -> Dense:
        """See `Calibration`."""

        def chances(_: Matrix, points: Points) -> Dense:
            return self.calibration.probabilities(self.mixture.nearest(points.values).log_densities)

        return self._for_blocks(X, chances)

    def transform(self, X: Stored) -> Dense:
        """The distances to the clusters' subspaces, in the units of the prepared rows."""
        unit = 1.0 if self.space.normalize else self.space.frame.unit

        def on_points(_: Matrix, points: Points) -> Dense:
            return unit * distances(points, self.mixture.squared_distances(points.values))

        return self._for_blocks(X, on_points)

    def score_samples(self, X: Stored) -> Dense:
        """See `Novelty`."""

        def scores(rows: Matrix, points: Points) -> Dense:
            return self.novelty.scores(self.space.signs(self.mixture, points, safe_lengths(rows)))

        return self._for_blocks(X, scores)

    def updated(self, X: Stored) -> "Model":
        """With the rows of X taken in, but for those that are empty, far or outliers."""

        def healthy(rows: Matrix, points: Points) -> Dense:
            nearest = self.mixture.nearest(points.values)
            is_near = row_lengths(points.values) ** 2 < _FAR**2 * self.space.size
            return points.values[is_near & ~self._is_junk(rows, points, nearest)]

        return replace(self, mixture=self.mixture.updated(self._for_blocks(X, healthy)))

    def _is_junk(self, rows: Matrix, points: Points, nearest: Nearest) -> Flags:
        is_far = distances(points, nearest.misfits).min(axis=1) > self.junk_distance
        is_junk: Flags = is_far | (safe_lengths(rows) == 0)
        return is_junk

    def _for_blocks(
        self, X: Stored, answer: Callable[[Matrix, Points], NDArray[Any]]
    ) -> NDArray[Any]:
        def on_block(rows: Matrix, _: slice) -> NDArray[Any]:
            return answer(rows, self.space.of_rows(rows))

        # A block's densities are as many as its rows times the clusters.
        parts = map_blocks(on_block, X, np.arange(X.shape[0]), "New rows", self.mixture.n_clusters)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
