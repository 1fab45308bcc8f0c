"""The rows of X that a fit keeps, from which it can later fit a `Model` and a completion."""

from typing import NamedTuple

import numpy as np

from subspan._data.samples import Samples
from subspan._select import constants
from subspan._select.gaps import ROWS_PER_CLUSTER, rows_to_learn_from
from subspan._types import Integers, Stored

_MOST_ENTRIES = 2**23
_ROWS_FOR_ALL_PARTS = constants.MOST_PARTS * constants.ROWS_PER_DIRECTION * constants.CURVED_RANK


class Kept(NamedTuple):
    """A copy of some rows of X as they were stored, and their places among the distinct rows."""

    X: Stored
    positions: Integers
    is_whole: bool


def keep_rows(samples: Samples, groups: Integers) -> Kept:
    """All of a small X, or else about equally many distinct rows of each group."""
    X, sizes = samples.X, np.bincount(groups)
    width = max(X.size // X.shape[0], 1)
    wanted = max(_MOST_ENTRIES // width, rows_to_learn_from(width, len(sizes)))
    per_group = np.clip(wanted // len(sizes), ROWS_PER_CLUSTER // 10, _ROWS_FOR_ALL_PARTS)
    if X.shape[0] <= 2 * per_group * len(sizes):
        return Kept(np.array(X) if isinstance(X, np.ndarray) else X, samples.positions, True)
    # A hash is uniform on [0, 2⁶⁴), so this draws at random, whatever the order of the rows.
    rows = np.flatnonzero(samples.hashes * 2.0**-64 * sizes[groups] <= per_group)
    return Kept(X[samples.indices[rows]], rows, False)
