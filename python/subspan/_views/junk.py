"""Which samples are junk, from the screens of their views."""

from collections.abc import Callable, Mapping

import numpy as np

from subspan._select import constants
from subspan._types import Dense, Flags, Integers
from subspan._views.sources import Source


def are_junk(
    sources: Mapping[int, Source],
    weights: Dense,
    samples: Integers,
    is_junk_in: Callable[[int, Integers], Flags],
) -> Flags:
    """Whether the views in which a sample is junk hold enough of the weight of all that it has.

    `is_junk_in` takes a view's index and some of its rising rows.
    """
    junk, whole = np.zeros((2, len(samples)))
    for index, source in sources.items():
        rows = source.rows[samples]
        places = np.flatnonzero((rows >= 0) & (source.summaries.peaks[rows] > 0))
        places = places[np.argsort(rows[places])]
        if len(places):
            whole[places] += weights[index]
            junk[places] += weights[index] * is_junk_in(index, rows[places])
    return junk > constants.JUNK_VIEW_SHARE * whole
