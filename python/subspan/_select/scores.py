"""Chooses how features with gaps are turned into scores, from their observed entries alone."""

import numpy as np

from subspan._data.arrays import dense, entries, take_columns
from subspan._data.completion import Standardizer
from subspan._data.layout import SPARSE_SHARE
from subspan._data.scaling import clipped_moments
from subspan._select import constants
from subspan._types import Dense, Flags, Matrix, Stored

_ROWS_FOR_CENTRES = 1000


def fit_standardizer(X: Stored, rows: Matrix, is_seen: Flags) -> Standardizer:
    """From some typical rows of X. A feature that only other rows have is looked up in X."""
    few = rows[:_ROWS_FOR_CENTRES]
    values, (n, d) = entries(few), few.shape
    observed = values[~np.isnan(values)]
    n_observed, nonzero = n * d - (values.size - observed.size), observed[observed != 0]
    is_non_negative = not np.any(nonzero < 0)
    is_wide = d >= constants.FEWEST_COUNT_FEATURES
    if is_wide and len(nonzero) < SPARSE_SHARE * n_observed:
        # Zero is then the likeliest value of any entry, and any other would hide the pattern.
        return Standardizer(np.zeros(0, int), np.zeros(0), np.zeros(0), False, is_non_negative)

    shares = np.abs(nonzero) / np.abs(nonzero).max(initial=1e-30)
    takes_roots = bool(
        is_wide
        and is_non_negative
        and np.mean(shares**2) > (constants.HEAVY_TAIL * shares.mean()) ** 2
    )
    centres, scales = _centres_and_scales(dense(few), takes_roots)
    rare = np.flatnonzero(np.isnan(centres) & is_seen)
    if len(rare):
        centres[rare], scales[rare] = _centres_and_scales(dense(take_columns(X, rare)), takes_roots)
    columns = np.flatnonzero((np.abs(centres) > 0) | (scales > 0))
    centres, scales = centres[columns], scales[columns]
    # Features in one unit keep their proportions, which tell how much each one matters.
    spreads = np.sort(scales[scales > 0])
    if len(spreads) and spreads[-1] < constants.UNIT_RATIO * spreads[len(spreads) // 2]:
        scales = np.where(scales > 0, spreads[len(spreads) * 3 // 4], 0)
    return Standardizer(columns, centres, scales, takes_roots, is_non_negative)


def _centres_and_scales(rows: Dense, takes_roots: bool) -> tuple[Dense, Dense]:
    return clipped_moments(np.sqrt(np.maximum(rows, 0), dtype=float) if takes_roots else rows)
