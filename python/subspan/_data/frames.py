"""Coordinates for scaled rows. No far row shapes them, and none stays far in them."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, entries, in_safe_range
from subspan._data.layout import Layout, layout_for
from subspan._protocols import Directions, Located
from subspan._runtime.threads import run
from subspan._types import Dense, Flags, Matrix

# Distances from the centre, in units of their upper quartile. A row beyond the first has no say in
# exact axes, beyond the second it has less say in approximate ones, and beyond the third it is
# drawn in before any stage sees it.
_FAR, _LONG, _TAMED = 20, 4, 100
# Exact axes need the eigenvectors of a matrix of this side, and a dense copy of this many entries.
_LARGEST_EXACT_SIDE, _LARGEST_EXACT_COPY = 3000, 2**26


def _limit(radius: float, factor: float) -> float:
    return factor * radius if radius > 0 else np.inf


def are_near(rows: Matrix, unit: float) -> Flags:
    """For each row, whether it is not far from the bulk."""
    return _are_near(run(lambda: _core.find_bulk(rows, unit)))


def _are_near(bulk: _core.Bulk) -> Flags:
    return bulk.distances <= _limit(bulk.radius, _FAR)


@dataclass(frozen=True, eq=False)
class OriginAxes:
    """Leading right singular vectors, without centring, which would bend linear subspaces.

    Attributes
    ----------
    layout : Layout
    vectors : ndarray of shape (count, n_columns)
        Orthonormal rows over the layout's columns. Beyond the rank, they are zero.
    """

    layout: Layout
    vectors: Dense

    def coordinates(self, rows: Matrix) -> Dense:
        """In the rows' own type."""
        kept = self.layout.apply(rows)
        # BLAS stays on one thread here: its idle workers would spin against the core's.
        return run(lambda: np.ascontiguousarray(kept @ self.vectors.T, rows.dtype))

    def to_features(self, vectors: Dense) -> Directions:
        """Directions among the coordinates as directions among the rows."""
        return Directions(vectors @ self.vectors, self.layout.columns)


def origin_axes(rows: Matrix, count: int) -> OriginAxes:
    """The axes of rows among which none is far."""
    layout = layout_for(rows, may_be_sparse=True)
    kept, _ = in_safe_range(layout.apply(rows))
    n, d = kept.shape
    if min(n, d) <= _LARGEST_EXACT_SIDE and (n * d <= _LARGEST_EXACT_COPY or not layout.as_sparse):
        found = run(lambda: _core.principal_axes(dense(kept, np.float64), count)).axes
    else:
        span = run(lambda: _core.leading_axes(kept, 1.0, np.zeros(d), np.inf, 2 * count))
        scores = dense(kept @ span.T, np.float64)
        found = run(lambda: _core.principal_axes(scores, count)).axes @ span
    return OriginAxes(layout, np.pad(found, ((0, count - len(found)), (0, 0))))


@dataclass(frozen=True, eq=False)
class PlainFrame:
    """The rows' own features, or their coordinates on axes through the origin."""

    unit: float
    centre: Dense  # This and the limit are in the rows' own units.
    limit: float | None  # None takes rows as they are, which must then be a copy already.
    axes: OriginAxes | None

    def locate(self, rows: Matrix) -> Located:
        limit = self.limit
        tamed = rows if limit is None else run(lambda: _core.tame_rows(rows, self.centre, limit))
        values = tamed if self.axes is None else self.axes.coordinates(tamed)
        return Located(values, np.zeros(rows.shape[0], np.float32))

    def stage_rows(self, values: Matrix, center: bool, n_components: int | None) -> Matrix:
        if not center:
            return values
        rows = dense(values)
        return np.subtract(rows, self.centre, out=np.empty_like(rows))

    def points(self, values: Matrix) -> Matrix:
        if self.unit == 1:
            return values
        scaled = values.astype(np.float64)
        np.divide(entries(scaled), self.unit, out=entries(scaled))
        return scaled

    def to_features(self, vectors: Directions) -> Directions:
        return vectors if self.axes is None else self.axes.to_features(vectors.values)


OWN_FEATURES = PlainFrame(1.0, np.zeros(0), None, None)


def fit_plain_frame(rows: Matrix, unit: float, n_components: int | None) -> PlainFrame:
    """The frame of some typical rows, whose entries are of about the size `unit`."""
    bulk = run(lambda: _core.find_bulk(rows, unit))
    # Sparse rows are tamed about the origin.
    slack = 0.0 if isinstance(rows, np.ndarray) else float(np.linalg.norm(bulk.centre))
    axes = None
    if n_components is not None:
        axes = origin_axes(rows[_are_near(bulk)], n_components)
    return PlainFrame(unit, unit * bulk.centre, unit * (_limit(bulk.radius, _TAMED) + slack), axes)


@dataclass(frozen=True, eq=False)
class PrincipalFrame:
    """Coordinates in float32, about the centre, on approximate principal axes.

    The axes also span the centre, so the coordinates also give the rows
    about their own origin. Centred and uncentred projections to any fewer axes follow from them.
    """

    unit: float
    centre: Dense  # This and all below are in multiples of the unit.
    limit: float
    axes: Dense  # One in each column.
    variances: Dense

    @cached_property
    def origin(self) -> Dense:
        """What takes coordinates about the centre to those about the rows' own origin."""
        origin: Dense = self.centre @ self.axes.astype(float)
        return origin

    @property
    def has_near_origin(self) -> bool:
        """Whether float32 can hold the rows about their own origin without rounding them away."""
        return bool(self.origin @ self.origin < 1e4 * self.variances.sum())

    @cached_property
    def _uncentred_axes(self) -> Dense:
        about_origin = np.diag(self.variances) + np.outer(self.origin, self.origin)
        return run(lambda: np.linalg.eigh(about_origin))[1][:, ::-1].astype(np.float32)

    def locate(self, rows: Matrix) -> Located:
        found = run(lambda: _core.project(rows, self.unit, self.centre, self.limit, self.axes))
        return Located(found.values, found.remainders)

    def stage_rows(self, values: Matrix, center: bool, n_components: int | None) -> Matrix:
        count = n_components or self.axes.shape[1]
        if center:
            rows = np.ascontiguousarray(dense(values)[:, :count])
        else:
            rows = dense(values) + self.origin.astype(np.float32)
            if count < self.axes.shape[1]:
                rows = run(partial(np.matmul, rows, self._uncentred_axes[:, :count]))
        return rows if self.unit == 1 else rows.astype(float) * self.unit

    def points(self, values: Matrix) -> Matrix:
        dtype = np.float32 if self.has_near_origin else np.float64
        points: Dense = dense(values) + self.origin.astype(dtype)
        return points

    def to_features(self, vectors: Directions) -> Directions:
        return Directions(vectors.values @ self.axes.T, None)


def fit_principal_frame(rows: Matrix, unit: float, count: int) -> PrincipalFrame:
    """The frame of some typical rows, with at most `count` axes."""
    bulk = run(lambda: _core.find_bulk(rows, unit))
    centre, limit = bulk.centre, _limit(bulk.radius, _LONG)
    span = run(lambda: _core.leading_axes(rows, unit, centre, limit, count - 1))
    rest = centre - (span @ centre) @ span
    rest -= (span @ rest) @ span
    length = float(np.linalg.norm(rest))
    if length > 1e-6 * np.linalg.norm(centre) or len(span) == 0:
        span = np.vstack([span, rest / (length or 1)])
    axes = np.ascontiguousarray(span.T, np.float32)
    values = run(lambda: _core.project(rows, unit, centre, limit, axes)).values.astype(float)
    variances, turn = np.linalg.eigh(values.T @ values / len(values))
    axes = axes @ turn[:, ::-1].astype(np.float32)
    return PrincipalFrame(unit, centre, _limit(bulk.radius, _TAMED), axes, variances[::-1])
