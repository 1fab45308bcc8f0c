"""Which rows a fit may rest on."""

from collections.abc import Collection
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
from subspan._types import Integers, Stored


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
    return members_by_screen(X, request, [request.screen])[request.screen]


def _whole_share(X: Stored) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return 1 - float(np.isnan(X.sum(axis=1, dtype=float)).mean())


def members_by_screen(
    X: Stored, request: Request, screens: Collection[bool]
) -> dict[bool, Members]:
    """`find_members` with the screen on, off or both, from one reading and filling of X."""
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
    whole_share = 1.0 if completion is None else _whole_share(X)
    everyone = Members(preparer, Profile(preparer, whole_share), None, completion, hashes)
    is_doubtful = np.zeros(len(samples), bool)
    if completion is not None:
        is_doubtful = doubtful_rows(X, whole, completion)[samples.indices]

    def narrowed(members: Members, kept: Integers, doubtful: Integers | None = None) -> Members:
        if len(kept) == len(members.preparer.members) or len(kept) < 2 * fewest:
            return members
        preparer = Preparer(samples, kept, doubtful)
        return members._replace(preparer=preparer, profile=Profile(preparer, whole_share))

    def without_doubtful(members: Members) -> Members:
        rows = members.preparer.members
        return narrowed(members, rows[~is_doubtful[rows]], rows[is_doubtful[rows]])

    found = {False: without_doubtful(everyone)}
    if True in screens:
        screen, junk = find_junk(preparer, everyone.profile, scores_all=request.outliers)
        screened = found[False]
        if len(junk):
            screened = without_doubtful(
                narrowed(everyone, np.setdiff1d(rows, junk, assume_unique=True))
            )
        found[True] = screened._replace(screen=screen)
    return found
