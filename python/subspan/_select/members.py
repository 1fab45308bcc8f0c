"""Which rows a fit may rest on."""

from typing import NamedTuple

import numpy as np

from subspan._data.preparation import Preparer
from subspan._data.samples import Samples
from subspan._fit.request import Request
from subspan._select.junk import Screen, find_junk
from subspan._select.profile import Profile
from subspan._types import Stored


class Members(NamedTuple):
    """The rows that are neither empty nor junk, their profile, and what told them from junk."""

    preparer: Preparer
    profile: Profile
    screen: Screen | None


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
    samples = Samples(X)
    rows = np.flatnonzero(~samples.is_empty)
    preparer = Preparer(samples, rows if len(rows) >= fewest else np.arange(len(samples)))
    profile, screen = Profile(preparer), None
    if request.screen:
        screen, junk = find_junk(preparer, profile, scores_all=request.outliers)
        if len(junk) and len(rows) - len(junk) >= 2 * fewest:
            preparer = Preparer(samples, np.setdiff1d(rows, junk, assume_unique=True))
            profile = Profile(preparer)
    return Members(preparer, profile, screen)
