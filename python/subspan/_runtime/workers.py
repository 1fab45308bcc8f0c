"""Runs tasks on the workers of any joblib backend."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

_ATTEMPTS = 4


def process_count() -> int:
    """The processes that `joblib.parallel_config` names, or 1 if it names threads or nothing."""
    backend, _ = get_active_backend()
    return 1 if getattr(backend, "uses_threads", False) else int(effective_n_jobs(None))


def map_on_workers[Result](
    function: Callable[..., Result],
    arguments: Iterable[Sequence[Any]],
    n_jobs: int | None = None,
) -> Iterator[Result]:
    """Yield ``function(*task)`` for each task in `arguments`, in order.

    Results come as they finish, unless the backend can only return them all at once, as
    "multiprocessing" does. The tasks of a lost worker are sent again. On Dask, a large array
    reaches each worker once.
    """
    tasks, done = [delayed(function)(*task) for task in arguments], 0
    backend, _ = get_active_backend()
    return_as = "generator" if backend.supports_return_generator else "list"
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            for result in Parallel(n_jobs, return_as=return_as, batch_size=1)(tasks[done:]):
                done += 1
                yield result
            return
        except Exception as error:
            # Dask cannot recompute an argument that only a dead worker held, and cancels.
            is_lost = isinstance(error, CancelledError | BrokenExecutor)
            if attempt == _ATTEMPTS or not (is_lost or type(error).__name__ == "KilledWorker"):
                raise
