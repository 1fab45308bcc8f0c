"""The caller's samples as the stages see them."""

import time
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils.extmath import randomized_svd

from subspan import _core
from subspan._data.arrays import dense, in_safe_range, unit_rows
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix
from subspan.representation import Representation


class Fit(NamedTuple):
    """A fitted representation, and how long that took."""

    stage: Any
    seconds: float


class Samples:
    """The distinct rows of X, projected if asked. Fits that share one also share its work.

    Attributes
    ----------
    indices : ndarray
        The first copy of each row of X.
    positions : ndarray
        Each row's position among those.
    axes : ndarray of shape (n_components, n_features), or None
    """

    def __init__(self, X: Matrix, n_components: int | None = None) -> None:
        first = run(lambda: _core.first_copies(X))
        is_first = first == np.arange(len(first))
        self.indices: Integers = np.flatnonzero(is_first)
        self.positions: Integers = (np.cumsum(is_first) - 1)[first]
        distinct = X if is_first.all() else X[self.indices]
        self.axes = None if n_components is None else principal_axes(distinct, n_components)[0]
        self.raw = preprocess(distinct, self.axes, normalize=False)
        self.solver_seconds = 0.0
        self._latest: object = None
        self._fits: dict[tuple[bool, bytes], Fit] = {}

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def _unit_rows(self) -> Matrix:
        return unit_rows(self.raw)

    @cached_property
    def keys(self) -> Dense:
        """Sorting by these gives an order that depends on the rows, not on how they came."""
        scaled, _ = in_safe_range(self.raw)
        direction = np.sin(np.arange(1.0, scaled.shape[1] + 1) ** 2).astype(scaled.dtype)
        return run(lambda: np.asarray(scaled @ direction))

    @cached_property
    def order(self) -> Integers:
        """The rows, by their keys."""
        return np.argsort(self.keys)

    def rows(self, normalize: bool, subset: Integers | None = None) -> Matrix:
        """The rows at some rising positions, or all. They may be the caller's own array."""
        if subset is None or len(subset) == len(self):
            return self._unit_rows if normalize else self.raw
        return preprocess(self.raw[subset], None, normalize)

    def fitted(self, representation: Any, normalize: bool, subset: Integers) -> Fit:
        """A copy of a representation, fitted on some rows.

        The outcomes for the latest representation are remembered, failures too.
        """
        if representation is not self._latest:
            self._latest, self._fits = representation, {}
        key = normalize, subset.tobytes()
        if key not in self._fits:
            start = time.perf_counter()
            X, stage = self.rows(normalize, subset), clone(representation, safe=False)
            try:
                stage.fit(X if isinstance(stage, Representation) else X.copy())
            except Exception as error:
                stage = error
            self._fits[key] = Fit(stage, time.perf_counter() - start)
            self.solver_seconds += self._fits[key].seconds
        if isinstance(self._fits[key].stage, Exception):
            raise self._fits[key].stage
        return self._fits[key]


def principal_axes(X: Matrix, count: int) -> tuple[Dense, Dense]:
    """The leading right singular vectors, as rows, and values. Centring would bend subspaces.

    Beyond X's rank, both are zero.
    """
    scaled, unit = in_safe_range(X)
    if isinstance(scaled, np.ndarray):
        found, values = run(lambda: _core.principal_axes(dense(scaled, np.float64), count))
    else:
        _, values, found = randomized_svd(scaled, count, random_state=0)
    missing = count - len(values)
    return np.pad(found, ((0, missing), (0, 0))), unit * np.pad(values, (0, missing))


def preprocess(X: Matrix, axes: Dense | None, normalize: bool) -> Matrix:
    """Project the rows on some axes, and then scale them to unit length."""
    projected = X if axes is None else np.ascontiguousarray(X @ axes.T, X.dtype)
    return unit_rows(projected) if normalize else projected
