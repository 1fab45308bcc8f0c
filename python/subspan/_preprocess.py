"""What the estimator does to the samples before the first stage."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from subspan import _core
from subspan._arrays import dense, in_safe_range, row_lengths
from subspan._runtime import run
from subspan._types import Dense, Integers, Matrix


def principal_coordinates(X: Matrix, n_components: int) -> Dense:
    """Project on the leading singular vectors, without centring, which would bend subspaces."""
    scaled, unit = in_safe_range(X)
    if isinstance(scaled, np.ndarray):
        found = run(lambda: _core.principal_coordinates(dense(scaled, np.float64), n_components))
    else:
        left, values, _ = randomized_svd(scaled, n_components, random_state=0)
        found = left * values
    coordinates = np.zeros((X.shape[0], n_components), X.dtype)
    coordinates[:, : found.shape[1]] = unit * found
    coordinates[row_lengths(scaled) == 0] = 0  # Rounding must not give a zero row a direction.
    return coordinates


def distinct_rows(X: Matrix) -> tuple[Integers, Integers]:
    """The first copy of each row, and each row's position among those."""
    first = run(lambda: _core.first_copies(X))
    is_first = first == np.arange(len(first))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first]
