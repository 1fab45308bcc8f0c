"""Spreads the per-sample solvers over the workers of a joblib backend."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from subspan import _core
from subspan._data.checks import check_matrix
from subspan._runtime.threads import progress_bar, run
from subspan._runtime.workers import map_on_workers, process_count
from subspan._types import Matrix, Sparse

type Solution = _core.Solution[Sparse]
type Solver = Callable[..., Solution]

_BLOCKS_PER_WORKER = 4


def solve_samples(
    solver: Solver, X: Matrix, n: int, options: Mapping[str, Any], label: str
) -> Solution:
    """Run one of the core's per-sample solvers on the first n rows of X.

    It runs here, on the core's threads, unless `joblib.parallel_config` names other processes.
    """
    workers = process_count()
    if workers == 1:
        return _call(solver, X, (0, n), options, label)

    edges = np.linspace(0, n, min(n, _BLOCKS_PER_WORKER * workers) + 1, dtype=int).tolist()
    # joblib sends each large ndarray argument to a worker once, but sparse matrices every time.
    arrays = (X,) if isinstance(X, np.ndarray) else (X.data, X.indices, X.indptr)
    tasks = [(solver, block, options, X.shape, *arrays) for block in pairwise(edges)]
    solutions = []
    with progress_bar(label) as report:
        for solution in map_on_workers(_solve_block, tasks):
            solutions.append(solution)
            if report:
                report(len(solutions), len(tasks))
    history = _core.merge_histories(solutions)
    coef = csr_array(vstack([solution.coef for solution in solutions]))
    return SimpleNamespace(coef=coef, objective=history.objective, converged=history.converged)


def _call(
    solver: Solver, X: Matrix, block: tuple[int, int], options: Mapping[str, Any], label: str | None
) -> Solution:
    return run(lambda: solver(x=X, begin=block[0], size=block[1] - block[0], **options), label)


def _solve_block(
    solver: Solver,
    block: tuple[int, int],
    options: Mapping[str, Any],
    shape: tuple[int, int],
    *arrays: Any,
) -> Solution:
    X = check_matrix(arrays[0] if len(arrays) == 1 else csr_array(arrays, shape), "X")
    return _call(solver, X, block, options, None)
