"""The subspace of a cluster, and how far its members are from it."""

from typing import NamedTuple

import numpy as np

from subspan._data.arrays import dense, row_lengths
from subspan._samples import principal_axes
from subspan._types import Dense, Matrix

_MOST_ROWS = 2000
_MOST_SPARSE_AXES = 100
# As a share of the cluster's energy: below a real direction's, and above one stray sample's.
_RIDGE = 0.01
_STRAY = 2  # Times the median residual.


class Subspace(NamedTuple):
    """A cluster's centre, orthonormal basis as rows, and its members' residuals."""

    centre: Dense
    basis: Dense
    residuals: Dense


def fit_subspace(X: Matrix, is_affine: bool) -> Subspace:
    """Describe one cluster. Its stray members have no say in the basis."""
    centre = np.zeros(X.shape[1])
    if is_affine and isinstance(X, np.ndarray):
        centre = X.mean(axis=0, dtype=np.float64)
        X = X - centre
    n = X.shape[0]
    used = np.linspace(0, n - 1, min(n, _MOST_ROWS), dtype=int)
    axes, values = _all_axes(X[used])

    # A member that took part in the ridge fit is left out of it by Sherman and Morrison's formula.
    ridge = _RIDGE * np.sum(values**2) or 1.0
    squares = dense(X @ axes.T) ** 2
    outside = np.maximum(row_lengths(X) ** 2 - squares.sum(axis=1), 0)
    residuals = np.sqrt(outside + squares @ (ridge / (values**2 + ridge)) ** 2)
    residuals[used] /= 1 - squares[used] @ (1 / (values**2 + ridge))

    typical = used[residuals[used] <= _STRAY * np.median(residuals)]
    if 0 < len(typical) < len(used):
        rows = X[typical]
        if is_affine and isinstance(rows, np.ndarray):
            centre, rows = centre + rows.mean(axis=0), rows - rows.mean(axis=0)
        used, (axes, values) = typical, _all_axes(rows)
    return Subspace(centre, axes[: _dimension(values, len(used), X.shape[1])], residuals)


def _all_axes(X: Matrix) -> tuple[Dense, Dense]:
    limit = X.shape[1] if isinstance(X, np.ndarray) else _MOST_SPARSE_AXES
    return principal_axes(X, min(limit, *X.shape))


def _dimension(values: Dense, n: int, d: int) -> int:
    """How many singular values stand above the noise."""
    if values[0] == 0:
        return 0
    # Gavish and Donoho's threshold takes the median for noise, so it misses a subspace that fills
    # half of the space. A drop by half shows that one.
    aspect = min(n, d) / max(n, d)
    factor = np.polyval([0.56, -0.95, 1.82, 1.43], aspect)
    above = int(np.sum(values > max(factor * np.median(values), 1e-5 * values[0])))
    drops = values[:-1] / (values[1:] + 0.02 * values[0])
    cliff = int(drops.argmax()) + 1 if drops.max(initial=0) >= 2 else 0
    return max(above, cliff) or int(np.count_nonzero(values))
