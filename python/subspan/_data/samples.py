"""The caller's rows, read in blocks, with their exact copies counted."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan import _core
from subspan._data.arrays import entries, safe_unit, used_columns
from subspan._runtime.threads import map_on_threads, run
from subspan._types import Dense, Integers, Matrix, Stored

_ENTRIES_IN_A_BLOCK = 2**20
# float32 holds this exactly, and no data is likely to.
_MARK_OF_A_GAP = -0xB504F3 * 2.0**-99


def read(X: Stored, rows: Integers) -> Matrix:
    """Some rows in floating point. They may share memory with X."""
    is_run = len(rows) == 1 or bool(np.all(np.diff(rows) == 1))
    if not isinstance(X, np.ndarray):
        if is_run:
            return X if len(rows) == X.shape[0] else X[rows[0] : rows[-1] + 1]
        return X[rows]
    # float32 holds an integer of 16 bits exactly, and halves what a large X needs.
    is_narrow = X.dtype.itemsize <= (4 if X.dtype.kind == "f" else 2 if X.size > 2**20 else 0)
    block = X[rows[0] : rows[-1] + 1] if is_run else X[rows]
    return np.require(block, np.float32 if is_narrow else np.float64, ["A", "C", "E"])


def block_size(X: Stored, least_width: int = 0) -> int:
    """How many rows are read at once, if each gives at least so many numbers."""
    n = int(X.shape[0])
    return max(_ENTRIES_IN_A_BLOCK * n // max(int(X.size), least_width * n, 1), 64)


def map_blocks[Result](
    function: Callable[[Matrix, slice], Result],
    X: Stored,
    rows: Integers,
    label: str,
    least_width: int = 0,
) -> list[Result]:
    """Call a function on each block of some rows and its place in them. X is never copied whole."""
    size = block_size(X, least_width)
    places = [slice(begin, begin + size) for begin in range(0, len(rows), size)]
    return map_on_threads(lambda place: function(read(X, rows[place]), place), places, label)


class Summaries(NamedTuple):
    """For each row: a hash of its values, a key to sort by, and its largest magnitude."""

    hashes: NDArray[np.uint64]
    keys: Dense
    peaks: Dense


def summarise(X: Stored) -> Summaries:
    """The results depend on a row's values alone, not on their type or storage."""
    parts = map_blocks(
        lambda block, _: run(lambda: _core.summarise(block)), X, np.arange(X.shape[0]), "Reading"
    )
    return Summaries(
        np.concatenate([part.hashes for part in parts]),
        np.concatenate([part.keys for part in parts]),
        np.concatenate([part.peaks for part in parts]),
    )


def hashes_with_gaps(X: Stored) -> NDArray[np.uint64]:
    """`Summaries.hashes` of rows that may hold NaN, which counts as a value of its own."""

    def of_block(block: Matrix, _: slice) -> NDArray[np.uint64]:
        marked = block.copy()
        np.nan_to_num(entries(marked), copy=False, nan=_MARK_OF_A_GAP)
        return run(lambda: _core.summarise(marked)).hashes

    return np.concatenate(map_blocks(of_block, X, np.arange(X.shape[0]), "Reading"))


class Subset(NamedTuple):
    """Some of the distinct rows.

    Attributes
    ----------
    rows : ndarray
        Their rising positions among all distinct rows.
    counts : ndarray
        How many rows of X each stands for, up to a common factor.
    order : ndarray
        A permutation that depends on the rows' values and not on how they came. Every random
        choice follows it.
    """

    rows: Integers
    counts: Dense
    order: Integers


class Samples:
    """The distinct rows of X.

    Attributes
    ----------
    indices : ndarray
        The first copy of each row of X.
    positions : ndarray
        Each row's position among those.
    counts, hashes, keys, is_empty : ndarray
        For each distinct row.
    unit : float
        A power of two near the typical entry, if that is extreme.
    """

    def __init__(self, X: Stored) -> None:
        self.X = X
        hashes, keys, peaks = summarise(X)
        _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        is_first = np.zeros(len(hashes), bool)
        is_first[first] = True
        self.indices: Integers = np.flatnonzero(is_first)
        self.positions: Integers = (np.cumsum(is_first) - 1)[first][inverse]
        self.counts: Dense = np.bincount(self.positions).astype(float)
        self.hashes, self.keys, peaks = hashes[is_first], keys[is_first], peaks[is_first]
        self.is_empty: NDArray[np.bool_] = peaks == 0
        # A frame's bulk reaches to the upper quartile, so rows of that size must be safe to square.
        upper = 3 * len(peaks) // 4
        self.unit = safe_unit(float(np.partition(peaks, upper)[upper]))

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def n_used_features(self) -> int:
        """The columns that a method must work on, which leaves out a sparse X's empty ones."""
        return self.X.shape[1] if isinstance(self.X, np.ndarray) else len(used_columns(self.X))

    @cached_property
    def _by_key(self) -> Integers:
        return np.argsort(self.keys, kind="stable")

    def read(self, rows: Integers) -> Matrix:
        """Some distinct rows in floating point. They may share memory with X."""
        return read(self.X, self.indices[rows])

    def subset(self, members: Integers, size: int) -> Subset:
        """At most `size` of some rising distinct rows, at equal steps along their keys."""
        counts = self.counts[members]
        if size < len(members):
            is_member = np.zeros(len(self), bool)
            is_member[members] = True
            by_key = (np.cumsum(is_member) - 1)[self._by_key[is_member[self._by_key]]]
            ends = np.cumsum(counts[by_key])
            # A row that repeats is hit as often as its copies would be.
            hits = by_key[np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size)]
            chosen, repeats = np.unique(hits, return_counts=True)
            if 2 * len(chosen) < size:  # A few rows are most of X, and must not crowd out the rest.
                chosen = np.union1d(chosen, by_key[:: -(-len(members) // (size - len(chosen)))])
                counts = self.counts[members[chosen]].astype(float)
            else:
                counts = repeats.astype(float)
            members = members[chosen]
        return Subset(members, counts, np.argsort(self.keys[members], kind="stable").astype("i4"))
