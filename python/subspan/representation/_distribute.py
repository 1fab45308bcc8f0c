"""Spreads the per-sample solvers over the workers of a joblib backend."""

from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from scipy.sparse import csr_array, vstack

from subspan import _core
from subspan._data.checks import check_matrix
from subspan._runtime.threads import progress_bar, run
from subspan._types import Matrix, Sparse

Solution: TypeAlias = "_core.Solution[Sparse]"

_BLOCKS_PER_WORKER = 4
_ATTEMPTS = 4


def solve_samples(
    solver: str, X: Matrix, n: int, options: Mapping[str, Any], label: str
) -> Solution:
    """Run one of the core's per-sample solvers on the first n rows of X.

    It runs here, on the core's threads, unless `joblib.parallel_config` names other processes.
    """
    backend, _ = get_active_backend()
    is_local = getattr(backend, "uses_threads", False)
    workers = 1 if is_local else effective_n_jobs(None)
    if workers == 1:
        return _call(solver, X, (0, n), options, label)

    edges = np.linspace(0, n, min(n, _BLOCKS_PER_WORKER * workers) + 1, dtype=int).tolist()
    # joblib sends each large ndarray argument to a worker once, but sparse matrices every time.
    arrays = (X,) if isinstance(X, np.ndarray) else (X.data, X.indices, X.indptr)

    def task(block: tuple[int, int]) -> Any:
        return delayed(_solve_block)(solver, block, options, X.shape, *arrays)

    solutions = _run_blocks(task, list(pairwise(edges)), label)
    history = _core.merge_histories(solutions)
    coef = csr_array(vstack([solution.coef for solution in solutions]))
    return SimpleNamespace(coef=coef, objective=history.objective, converged=history.converged)


def _call(
    solver: str, X: Matrix, block: tuple[int, int], options: Mapping[str, Any], label: str | None
) -> Solution:
    solve: Callable[..., Solution] = getattr(_core, solver)
    return run(lambda: solve(x=X, begin=block[0], size=block[1] - block[0], **options), label)


def _solve_block(
    solver: str,
    block: tuple[int, int],
    options: Mapping[str, Any],
    shape: tuple[int, int],
    *arrays: Any,
) -> tuple[tuple[int, int], Solution]:
    X = check_matrix(arrays[0] if len(arrays) == 1 else csr_array(arrays, shape), "X")
    return block, _call(solver, X, block, options, None)


def _run_blocks(
    task: Callable[[tuple[int, int]], Any], blocks: list[tuple[int, int]], label: str
) -> list[Solution]:
    # Dask cannot recompute the X that a dead worker held, so the open blocks are sent again.
    done: dict[tuple[int, int], Solution] = {}
    with progress_bar(label) as report:
        for attempt in range(1, _ATTEMPTS + 1):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
            try:
                for block, solution in parallel(task(b) for b in blocks if b not in done):
                    done[block] = solution
                    if report:
                        report(len(done), len(blocks))
                break
            except Exception as error:
                is_lost = isinstance(error, CancelledError | BrokenExecutor)
                if attempt == _ATTEMPTS or not (is_lost or type(error).__name__ == "KilledWorker"):
                    raise
    return [done[block] for block in blocks]
