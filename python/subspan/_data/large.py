"""Arrays that need not fit in memory: memory maps and Dask arrays. Both are read in slabs."""

import mmap
from collections.abc import Callable, Iterator
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from subspan._types import Integers

_ENTRIES_IN_A_SLAB = 2**22
# Beyond either of these, a fit sees only some rows: this many, within this many bytes.
_MOST_ROWS, _MOST_BYTES = 2**20, 2**31
_ROWS_TO_FIT, _BYTES_TO_FIT, _ROWS_PER_CLUSTER = 200_000, 2**29, 100

type _Answer = Callable[[Any, NDArray[Any]], NDArray[Any]]


@runtime_checkable
class Lazy(Protocol):
    """A Dask array, which is recognised without importing Dask."""

    def rechunk(self, *arguments: Any) -> Any: ...
    def map_blocks(self, *arguments: Any) -> Any: ...


def is_lazy(X: object) -> bool:
    """Whether X is a Dask array."""
    return type(X) is not np.ndarray and isinstance(X, Lazy)


def is_outside_memory(X: Any) -> bool:
    """Whether X is a matrix in a memory map or in Dask."""
    return (is_lazy(X) or _memory_map(X) is not None) and X.ndim == 2 and 0 not in X.shape


def _memory_map(X: object) -> np.memmap[Any, Any] | None:
    while isinstance(X, np.ndarray) and not isinstance(X, np.ma.MaskedArray):
        if isinstance(X, np.memmap) and isinstance(X.base, mmap.mmap):
            return X
        X = X.base
    return None


def with_known_shape(X: Any) -> Any:
    """A Dask array that was filtered has to be run through once to count its rows."""
    return X.copy().compute_chunk_sizes() if is_lazy(X) and np.isnan(X.shape).any() else X


def rows_to_fit(X: Any, n_clusters: int) -> Integers | None:
    """One row at random from each of equal stretches of X, or None if all of X can be fitted."""
    n = int(X.shape[0])
    count = min(_ROWS_TO_FIT, _BYTES_TO_FIT * n // int(X.nbytes))
    count = max(count, _ROWS_PER_CLUSTER * n_clusters)
    if count >= n or (n <= _MOST_ROWS and X.nbytes <= _MOST_BYTES):
        return None
    bounds = np.arange(count + 1) * n // count
    return np.random.default_rng(0).integers(bounds[:-1], bounds[1:])


def _slab_rows(X: Any) -> int:
    return max(_ENTRIES_IN_A_SLAB // int(X.shape[1]), 1)


def _slabs(X: NDArray[Any]) -> Iterator[tuple[int, NDArray[Any]]]:
    """Each slab of a memory map, and its first row. Its pages are given back once it is done."""
    whole, step = _memory_map(X), _slab_rows(X)
    for begin in range(0, len(X), step):
        yield begin, np.asarray(X[begin : begin + step])
        # The pages of a copy-on-write map hold changes that the file does not have.
        if whole is not None and whole.mode != "c" and hasattr(mmap, "MADV_DONTNEED"):
            mapping: Any = whole.base
            mapping.madvise(mmap.MADV_DONTNEED)


def each_slab(X: Any) -> Iterator[NDArray[Any]]:
    """The slabs of X in memory, one at a time."""
    if is_lazy(X):
        return (slab.compute() for slab in X.rechunk((_slab_rows(X), -1)).blocks.ravel())
    return (slab for _, slab in _slabs(X))


def read_rows(X: Any, rows: Integers | None) -> Any:
    """Some rising rows in memory. If all are wanted, a memory map stays as it is."""
    if is_lazy(X):
        return X.compute() if rows is None else _taken_from_each_chunk(X, rows).compute()
    if rows is None:
        return X
    parts = [slab[_among(rows, begin, len(slab))] for begin, slab in _slabs(X)]
    return np.concatenate(parts)


def _among(rows: Integers, begin: int, count: int) -> Integers:
    first, last = np.searchsorted(rows, [begin, begin + count])
    return rows[first:last] - begin


def _taken_from_each_chunk(X: Any, rows: Integers) -> Any:
    """Dask's own indexing would gather the rows of many chunks in one task."""
    import dask.array

    X = X.rechunk({1: -1})
    begins = np.cumsum([0, *X.chunks[0]])
    within = [_among(rows, begins[i], count) for i, count in enumerate(X.chunks[0])]
    return dask.array.concatenate([X.blocks[i][some] for i, some in enumerate(within) if len(some)])


def map_slabs(answer: _Answer, model: object, X: Any, like: NDArray[Any]) -> Any:
    """``answer(model, slab)`` for each slab, stacked. It is lazy if X is. `like` is one answer.

    The slabs do not depend on where X is, so neither does the rounding of any answer.
    """
    if is_lazy(X):
        from dask.delayed import delayed

        slabs = X.rechunk((_slab_rows(X), -1))
        # The model is one task of the graph, so a worker that is lost takes nothing with it.
        return slabs.map_blocks(
            _swapped,
            answer,
            delayed(model, traverse=False),
            chunks=(slabs.chunks[0], *like.shape[1:]),
            drop_axis=[1] if like.ndim == 1 else [],
            meta=like[:0],
        )
    stacked = np.empty((len(X), *like.shape[1:]), like.dtype)
    for begin, slab in _slabs(X):
        stacked[begin : begin + len(slab)] = answer(model, slab)
    return stacked


def _swapped(slab: NDArray[Any], answer: _Answer, model: object) -> NDArray[Any]:
    return answer(model, slab)


def like_rows_of(X: Any, labels: Integers) -> Any:
    """The labels, as a Dask array if X is one."""
    if not is_lazy(X):
        return labels
    import dask.array

    return dask.array.from_array(labels, chunks=X.chunks[:1])
