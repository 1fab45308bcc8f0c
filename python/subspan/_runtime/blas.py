"""Limits on BLAS's threads, which any thread may set."""

import ctypes
import os
import threading
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from subspan import _core


class _Library(NamedTuple):
    get_threads: Callable[[], int]
    set_threads: Any  # A C function if the count is per thread.
    is_per_thread: bool


def _library(controller: Any) -> _Library:
    """The calls that control one BLAS. threadpoolctl only finds it.

    Its own setter does not serve, because it gives OpenBLAS to the first thread that calls, and
    ignores all others.
    """
    symbols = controller.dynlib
    if controller.internal_api == "mkl":
        return _Library(symbols.MKL_Get_Max_Threads, symbols.MKL_Set_Num_Threads_Local, True)
    if controller.internal_api == "openblas":
        if controller.threading_layer == "openmp" and hasattr(symbols, "omp_set_num_threads"):
            return _Library(symbols.omp_get_max_threads, symbols.omp_set_num_threads, True)
        for prefix, suffix in product(("", "scipy_"), ("", "64_", "_64")):
            getter, setter = (f"{prefix}openblas_{v}_num_threads{suffix}" for v in ("get", "set"))
            if hasattr(symbols, setter):
                return _Library(getattr(symbols, getter), getattr(symbols, setter), False)
    return _Library(lambda: controller.get_num_threads() or 1, controller.set_num_threads, False)


# Importing the core has loaded NumPy's and SciPy's.
_FOUND = list(map(_library, ThreadpoolController().select(user_api="blas").lib_controllers))
_PROCESS_WIDE = [library for library in _FOUND if not library.is_per_thread]
_PER_THREAD = [library for library in _FOUND if library.is_per_thread]
for _blas in _PER_THREAD:
    _core.add_per_thread_blas_setter(ctypes.cast(_blas.set_threads, ctypes.c_void_p).value or 0)


class _Limit:
    """Holds libraries to the strictest of the threads' requests, and restores them after."""

    def __init__(self, libraries: list[_Library]) -> None:
        self._libraries = libraries
        self._lock = threading.Lock()
        self.requests: dict[int, int] = {}
        self._original: list[int] | None = None

    def request(self, threads: int | None) -> None:
        with self._lock:
            if self._original is None:
                self._original = [library.get_threads() for library in self._libraries]
            if threads is None:
                self.requests.pop(threading.get_ident(), None)
            else:
                self.requests[threading.get_ident()] = threads
            for library, original in zip(self._libraries, self._original, strict=True):
                count = min([original, *self.requests.values()])
                if count != library.get_threads():
                    library.set_threads(count)
            if not self.requests:
                self._original = None

    def forget_other_threads(self) -> None:
        """Start afresh in a forked child, where the parent's other threads do not exist."""
        self._lock = threading.Lock()
        own = self.requests.get(threading.get_ident())
        self.requests.clear()
        if self._original is not None:
            self.request(own)


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.limit = _Limit(_PER_THREAD)


_process_limit = _Limit(_PROCESS_WIDE)
_thread = _ThreadState()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_process_limit.forget_other_threads)


def blas_limit() -> int | None:
    """The limit that the calling thread has set."""
    return _process_limit.requests.get(threading.get_ident())


def set_blas_limit(threads: int | None) -> None:
    """Set the calling thread's limit, or lift it with None. It never raises the host's count."""
    _process_limit.request(threads)
    if _PER_THREAD:
        _thread.limit.request(threads)


def is_limited_by_other_threads() -> bool:
    """Whether another thread has a limit, as it does for the length of any computation."""
    return bool(_process_limit.requests.copy().keys() - {threading.get_ident()})
