"""Thread limits, interrupts and progress bars around calls into the core."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from tqdm.auto import tqdm

from subspan import _core
from subspan._runtime.blas import blas_limit, set_blas_limit
from subspan._runtime.cpus import cpu_count, on_all_cpus
from subspan._runtime.shutdown import is_exiting, stop_if_exiting

type _Report = Callable[[int, int], None]


class _Settings(NamedTuple):
    threads: int | None = None
    verbose: bool = False
    # Within `map_on_threads`: what its items have raised. Any entry cancels the others.
    errors: list[BaseException] | None = None
    # Whether the core already has these settings, and no bar, so that `run` has nothing to do.
    is_installed: bool = False


class _ThreadState(threading.local):
    # The core's runtime and BLAS's limit belong to a thread, so these do too.
    settings = _Settings()


_thread = _ThreadState()


def thread_count() -> int:
    """The threads that the core may use here."""
    if threads := _thread.settings.threads:
        return threads
    # OpenMP's default ignores a container's quota. A count that the user gave it is taken as it is.
    threads = _core.default_thread_count()
    return threads if os.environ.get("OMP_NUM_THREADS") else min(threads, cpu_count())


@contextmanager
def settings(n_jobs: int | None, verbose: bool = False) -> Iterator[None]:
    """Apply an estimator's `n_jobs` and `verbose` to every stage that runs within the block."""
    outer, outer_limit = _thread.settings, blas_limit()
    is_within_map = outer.errors is not None
    threads = thread_count() if n_jobs is None or is_within_map else _threads_for(int(n_jobs))
    try:
        _thread.settings = _Settings(threads, verbose, outer.errors)
        set_blas_limit(threads)
        yield
    finally:
        _thread.settings = outer
        set_blas_limit(outer_limit)


def _threads_for(n_jobs: int) -> int:
    return min(n_jobs, cpu_count()) if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)


@contextmanager
def progress_bar(label: str | None) -> Iterator[_Report | None]:
    """Give a function of (done, total) that draws a bar, or None unless the fit is verbose."""
    if label is None or not _thread.settings.verbose:
        yield None
        return
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=label, total=1.0, bar_format=layout, miniters=0) as bar:
        lock = threading.Lock()

        def report(done: int, total: int) -> None:
            with lock:
                bar.update(max(done / total - bar.n, 0) if total else 0)

        yield report
        report(1, 1)


def run[Result](call: Callable[[], Result], label: str | None = None) -> Result:
    """Run calls into the core on its threads, with BLAS held to one.

    With a label, a verbose fit shows their progress. Within another `run` this costs little more
    than the call, so wrap a series of small ones in it.
    """
    current = _thread.settings
    _stop_if_cancelled(current)
    if label is not None and current.verbose:
        with progress_bar(label) as report:
            return _run_with(current, call, report)
    return call() if current.is_installed else _run_with(current, call)


def _run_with[Result](
    given: _Settings, call: Callable[[], Result], report: _Report | None = None
) -> Result:
    def tick(done: int, total: int) -> None:
        _stop_if_cancelled(given)
        if report:
            report(done, total)

    # This comes first, because limiting a BLAS that is built on OpenMP lowers OpenMP's default.
    threads = given.threads or thread_count()
    outer, outer_limit = _thread.settings, blas_limit()
    try:
        _thread.settings = _Settings(threads, given.verbose, given.errors, report is None)
        set_blas_limit(1)
        return _core.call_with_runtime(call, threads, tick, set_blas_limit)
    finally:
        _thread.settings = outer
        set_blas_limit(outer_limit)


def _stop_if_cancelled(current: _Settings) -> None:
    stop_if_exiting()
    if current.errors:
        raise CancelledError


def map_on_threads[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], label: str | None = None
) -> list[Result]:
    """Give each thread whole items, which beats sharing out the many small steps of one.

    Everything within an item runs on its thread alone, another `map_on_threads` included. The
    first exception cancels the other items. A single item gets all the threads.
    """
    if len(items) == 1:
        return [function(items[0])]
    n_threads = 1 if is_exiting() else min(thread_count(), len(items))
    outer_errors = _thread.settings.errors  # A nested map is cancelled with the outer one.
    errors: list[BaseException] = [] if outer_errors is None else outer_errors
    serial = _Settings(threads=1, errors=errors)
    waiting, results = deque(enumerate(items)), dict[int, Result]()

    def take_items(report: _Report | None) -> None:
        while True:
            _stop_if_cancelled(serial)
            try:
                index, item = waiting.popleft()
            except IndexError:
                return
            results[index] = function(item)
            if report:
                report(len(results), len(items))

    with progress_bar(label) as report:
        work = partial(_run_with, serial, partial(take_items, report))
        if n_threads > 1:
            _run_together(work, n_threads, errors)
        else:
            work()
    return [results[index] for index in range(len(items))]


def _run_together(work: Callable[[], None], n_threads: int, errors: list[BaseException]) -> None:
    """Run `work` on the calling thread and on new ones, and raise the first exception.

    A ThreadPoolExecutor refuses work once the main thread has ended, and makes the program wait
    for the work of a daemon thread.
    """

    finished = threading.Semaphore(0)

    def work_and_keep_errors() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)
        finally:
            finished.release()

    threads = [
        threading.Thread(target=work_and_keep_errors, daemon=True) for _ in range(n_threads - 1)
    ]
    try:
        with on_all_cpus():
            for thread in threads:
                thread.start()
        work()
        for _ in threads:
            finished.acquire()  # An interrupted `join` can take a running thread for finished.
    except BaseException as error:  # Ctrl-C too, which only the main thread hears.
        errors.append(error)
    for thread in filter(threading.Thread.is_alive, threads):
        thread.join()
    if errors:
        raise errors[0]
