"""Recognises the rows that a fit has seen, by their hashes."""

import numpy as np
from numpy.typing import NDArray

from subspan._types import Flags, Integers


class HashIndex:
    """The hashes of some rows, sorted for search."""

    def __init__(self, hashes: NDArray[np.uint64]) -> None:
        self._hashes, self._order = hashes, np.argsort(hashes, kind="stable")

    def find(self, hashes: NDArray[np.uint64]) -> tuple[Integers, Flags]:
        """For each hash, the first row that has it, and whether one has. If not, the row is any."""
        ranks = np.searchsorted(self._hashes, hashes, sorter=self._order)
        rows = self._order[ranks % len(self._order)]
        return rows, self._hashes[rows] == hashes
