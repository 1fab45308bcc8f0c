"""Finds groups of rows that cannot be compared, because they have nothing observed in common."""

import warnings
from pathlib import Path

import numpy as np

from subspan._types import Flags

_PACKAGE = str(Path(__file__).parents[1])


def warn_of_separate_groups(is_seen: Flags, column: str) -> None:
    """`is_seen` has a row for each sample, and `column` names what its columns are."""
    if (count := _count_groups(is_seen)) > 1:
        warnings.warn(
            f"The samples fall into {count} groups that have no observed {column} in common. "
            "Nothing tells which samples of different groups are alike, so clusters and fills "
            "across groups are arbitrary. Fit each group on its own, or add samples that have "
            f"{column}s of several groups.",
            skip_file_prefixes=(_PACKAGE,),
        )


def _count_groups(is_seen: Flags) -> int:
    """The components into which shared columns join the rows. Blank rows are in none."""
    is_left, is_unused = np.array(is_seen.any(axis=1)), np.ones(is_seen.shape[1], bool)
    count = 0
    while is_left.any():
        rows, count = np.flatnonzero(is_left)[:1], count + 1
        while len(rows):
            is_left[rows] = False
            columns = is_unused & is_seen[rows].any(axis=0)
            is_unused &= ~columns
            rows = np.flatnonzero(is_left & is_seen[:, columns].any(axis=1))
    return count
