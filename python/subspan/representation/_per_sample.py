"""The base of the sparse methods, which fit each sample on its own."""

from subspan._types import Matrix, Sparse
from subspan.representation._base import Representation
from subspan.representation._distribute import Solver, solve_samples


class PerSample(Representation):
    """A method whose samples can be spread over joblib's workers."""

    cache_mb: float

    _has_sparse_coef = True

    def _peak_floats(self, n: int, d: int) -> float:
        return 0

    def _solve_samples(
        self, solver: Solver, X: Matrix, n: int, *, scale: float = 1, **options: float
    ) -> Sparse:
        options["cache_bytes"] = 1e6 * self.cache_mb
        solution = solve_samples(solver, X, n, options, type(self).__name__)
        self._record(solution, scale)
        return solution.coef
