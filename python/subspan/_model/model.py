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
from subspan._model.mixture import Mixture
from subspan._model.novelty import Novelty, Signs, signs_of
from subspan._types import Dense, Flags, Integers, Matrix, Stored

# In units of a typical point's length. A row beyond it would take a part for itself.
_FAR = 20
# A row is junk if it scores below the first, which a few in a hundred healthy rows do, and its
# distance from every cluster is over the second times the spread of the data. The rows of a tight
# cluster that has drifted score as low, but are nearer.
_JUNK_SCORE, _JUNK_SPREADS = -4, 0.25
# As a share of a point's square: what the rounding of float32 leaves of a difference of squares.
_ROUNDING = 1e-6


class Points(NamedTuple):
    """Rows as the mixture sees them, and the length of what that leaves out."""

    values: Dense
    remainders: Dense

    def take(self, rows: Integers | Flags) -> Points:
        """Some of them."""
        return Points(self.values[rows], self.remainders[rows])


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

    def signs(self, mixture: Mixture, points: Points, misfits: Dense, lengths: Dense) -> Signs:
        """See `Signs`. `misfits` are those of ``mixture.nearest``."""
        least = mixture.least_misfits(points.values)
        return signs_of(least, misfits, points.remainders, lengths, _ROUNDING * self.size)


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
                least_distances = distances(points, nearest.misfits).min(axis=1)
                found[self._is_outlier(least_distances, safe_lengths(rows))] = -1
            return found

        return self._stacked(X, labels)

    def predict_proba(self, X: Stored) -> Dense:
        """See `Calibration`."""

        def chances(_: Matrix, points: Points) -> Dense:
            return self.calibration.probabilities(self.mixture.nearest(points.values).log_densities)

        return self._stacked(X, chances)

    def transform(self, X: Stored) -> Dense:
        """The distances to the clusters' subspaces, in the units of the prepared rows."""
        unit = 1.0 if self.space.normalize else self.space.frame.unit

        def on_points(_: Matrix, points: Points) -> Dense:
            return unit * distances(points, self.mixture.squared_distances(points.values))

        return self._stacked(X, on_points)

    def score_samples(self, X: Stored) -> Dense:
        """See `Novelty`."""

        def scores(rows: Matrix, points: Points) -> Dense:
            return self._scores(
                points, self.mixture.nearest(points.values).misfits, safe_lengths(rows)
            )

        return self._stacked(X, scores)

    def updated(self, X: Stored) -> tuple[Model, Integers]:
        """The model with each healthy row of X in its likeliest part, and those rows."""
        model = replace(self, mixture=self.mixture.split())
        learner = model.mixture.sharpened()

        def assigned(rows: Matrix, points: Points) -> tuple[Dense, Integers, Flags]:
            nearest = model.mixture.nearest(points.values)
            is_healthy = model._is_healthy(points, nearest.misfits, safe_lengths(rows))
            if learner is not model.mixture:
                nearest = learner.nearest(points.values)
            return points.values[is_healthy], nearest.parts[is_healthy], is_healthy

        values, parts, is_healthy = map(
            np.concatenate, zip(*self._blocks(X, assigned), strict=True)
        )
        mixture = model.mixture.absorbed(values, parts)
        return replace(self, mixture=mixture), np.flatnonzero(is_healthy)

    def _is_healthy(self, points: Points, misfits: Dense, lengths: Dense) -> Flags:
        """Whether each row is no outlier, is not far out, and is no junk."""
        least_distances = distances(points, misfits).min(axis=1)
        is_near = row_lengths(points.values) ** 2 < _FAR**2 * self.space.size
        is_healthy: Flags = is_near & ~self._is_outlier(least_distances, lengths)
        suspects = np.flatnonzero(
            is_healthy & (least_distances > _JUNK_SPREADS * self.mixture.spread)
        )
        if len(suspects):
            scores = self._scores(points.take(suspects), misfits[suspects], lengths[suspects])
            is_healthy[suspects] = scores >= _JUNK_SCORE
        return is_healthy

    def _is_outlier(self, least_distances: Dense, lengths: Dense) -> Flags:
        """From each row's distance to the nearest cluster, and its length in X."""
        is_outlier: Flags = (least_distances > self.junk_distance) | (lengths == 0)
        return is_outlier

    def _scores(self, points: Points, misfits: Dense, lengths: Dense) -> Dense:
        return self.novelty.scores(self.space.signs(self.mixture, points, misfits, lengths))

    def _stacked(self, X: Stored, answer: Callable[[Matrix, Points], NDArray[Any]]) -> NDArray[Any]:
        parts = self._blocks(X, answer)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _blocks[Answer](
        self, X: Stored, answer: Callable[[Matrix, Points], Answer]
    ) -> list[Answer]:
        def on_block(rows: Matrix, _: slice) -> Answer:
            return answer(rows, self.space.of_rows(rows))

        # A block's densities are as many as its rows times the clusters.
        return map_blocks(on_block, X, np.arange(X.shape[0]), "New rows", self.mixture.n_clusters)
