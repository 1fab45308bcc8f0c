"""Thread limits, interrupts and progress bars around calls into the core."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from subspan import _core

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class _Settings(NamedTuple):
    threads: int | None
    verbose: bool
    cancelled: threading.Event | None = None


_settings: ContextVar[_Settings | None] = ContextVar("subspan_settings", default=None)


@cache
def _blas_libraries() -> list[Any]:
    # NumPy's and SciPy's are loaded by now, and searching again would take a millisecond.
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


class _BlasLimit:
    """BLAS's thread count belongs to the process, so it follows the strictest of all holders."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders: dict[object, int] = {}
        self._original: list[int] = []

    def request(self, holder: object, threads: int | None) -> None:
        """Set the holder's limit, or lift it with None."""
        with self._lock:
            if not self._original:
                self._original = [library.num_threads for library in _blas_libraries()]
            if threads is None:
                self._holders.pop(holder, None)
            else:
                self._holders[holder] = threads
            for library, original in zip(_blas_libraries(), self._original, strict=True):
                library.set_num_threads(min([original, *self._holders.values()]))
            if not self._holders:
                self._original = []

    @contextmanager
    def hold(self, threads: int) -> Iterator[Callable[[int], None]]:
        """Limit BLAS within the block, and give a function that changes the limit."""
        holder = object()
        try:
            self.request(holder, threads)
            yield partial(self.request, holder)
        finally:
            self.request(holder, None)

    def forget_holders(self) -> None:
        """Start afresh in a forked child, where the parent's other threads do not exist."""
        self._lock = threading.Lock()
        self._holders.clear()
        if self._original:
            self.request(None, None)


_blas_limit = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas_limit.forget_holders)


def thread_count() -> int:
    """The threads that the core may use here."""
    current = _settings.get()
    return (current and current.threads) or _core.default_thread_count()


@contextmanager
def settings(n_jobs: int | None, verbose: bool = False) -> Iterator[None]:
    """Apply an estimator's `n_jobs` and `verbose` to every stage that runs within the block."""
    threads = thread_count() if n_jobs is None else _threads_for(n_jobs)
    token = _settings.set(_Settings(threads, verbose))
    try:
        with _blas_limit.hold(threads):
            yield
    finally:
        _settings.reset(token)


def _threads_for(n_jobs: int) -> int:
    cores = _core_count()
    return min(n_jobs, cores) if n_jobs > 0 else max(cores + 1 + n_jobs, 1)


@cache
def _core_count() -> int:
    return int(cpu_count())


@contextmanager
def progress_bar(label: str | None) -> Iterator[Callable[[int, int], None] | None]:
    """Give a function of (done, total) that draws a bar, or None unless the fit is verbose."""
    current = _settings.get()
    if label is None or current is None or not current.verbose:
        yield None
        return
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=label, total=1.0, bar_format=layout, miniters=0) as bar:

        def report(done: int, total: int) -> None:
            bar.update(max(done / total - bar.n, 0) if total else 0)

        yield report
        report(1, 1)


def run(call: Callable[[], _Result], label: str | None = None) -> _Result:
    """Run calls into the core on its threads. With a label, a verbose fit shows their progress."""
    with progress_bar(label) as report, _blas_limit.hold(1) as set_blas_threads:
        if (current := _settings.get()) and current.cancelled:
            report = partial(_raise_if_set, current.cancelled)
            report(0, 0)
        return _core.hosted(call, thread_count(), report, set_blas_threads)


def _raise_if_set(cancelled: threading.Event, done: int, total: int) -> None:
    if cancelled.is_set():
        raise CancelledError


def map_on_threads(
    function: Callable[[_Item], _Result], items: list[_Item], label: str
) -> list[_Result]:
    """Give each thread whole items, which beats sharing out the many small steps of one."""
    if len(items) == 1:
        return [function(items[0])]

    cancelled = threading.Event()  # Only the main thread hears Ctrl-C.
    serial = _Settings(1, False, cancelled)
    pool = ThreadPoolExecutor(thread_count(), initializer=_settings.set, initargs=(serial,))
    try:
        with progress_bar(label) as report, _blas_limit.hold(1):
            results = []
            for result in pool.map(function, items):
                results.append(result)
                if report:
                    report(len(results), len(items))
            return results
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
