"""Which rows a fit may rest on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan._data.completion import Completion, has_gaps
from subspan._data.preparation import Preparer
from subspan._data.samples import Samples
from subspan._fit.request import Request
from subspan._select.gaps import doubtful_rows, filled
from subspan._select.junk import Screen, find_junk
from subspan._select.profile import Profile
from subspan._types import Stored


class Members(NamedTuple):
    """The rows that are neither empty nor junk, their profile, and what told them from junk.

    If X has gaps, the preparer holds the rows as `completion` filled them, and `gap_hashes` tell
    each row of X as it was given.
    """

    preparer: Preparer
    profile: Profile
    screen: Screen | None
    completion: Completion | None
    gap_hashes: NDArray[np.uint64] | None


def find_members(X: Stored, request: Request) -> Members:
    """Rows are set aside only if enough remain to make the clusters."""
    (n, d), count = X.shape, request.preparation.get("n_components")
    fewest = request.n_clusters or 1
    if fewest > n:
        raise ValueError(f"n_clusters={fewest} is more than n_samples={n}.")
    if count is not None and count > min(n, d):
        raise ValueError(
            f"n_components={count} is more than the smaller of n_samples={n} and n_features={d}."
        )
    whole, completion, hashes = filled(X, request.n_clusters) if has_gaps(X) else (X, None, None)
    samples = Samples(whole)
    rows = np.flatnonzero(~samples.is_empty)
    preparer = Preparer(samples, rows if len(rows) >= fewest else np.arange(len(samples)))
    profile, screen = Profile(preparer), None
    if request.screen:
        screen, junk = find_junk(preparer, profile, scores_all=request.outliers)
        if len(junk) and len(rows) - len(junk) >= 2 * fewest:
            preparer = Preparer(samples, np.setdiff1d(rows, junk, assume_unique=True))
            profile = Profile(preparer)
    if completion is not None:
        is_doubtful = doubtful_rows(X, whole, completion)[samples.indices[preparer.members]]
        sure, doubtful = preparer.members[~is_doubtful], preparer.members[is_doubtful]
        if len(doubtful) and len(sure) >= 2 * fewest:
            preparer = Preparer(samples, sure, doubtful)
            profile = Profile(preparer)
    return Members(preparer, profile, screen, completion, hashes)
