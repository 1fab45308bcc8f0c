from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import COUNT, NONE, POSITIVE, Rule, one_of
from subspan._types import Matrix
from subspan.affinity import SVDM, Affinity
from subspan.representation._base import (
    OPTIONAL_STOP_RULES,
    STOP_RULES,
    Representation,
    Stop,
    stop_rule,
)

_ADMM_STOP = Stop(max_iter=10_000, tol=1e-5)
_PUBLISHED_STOP = Stop(max_iter=500, tol=1e-6)


class _LowRank(Representation):
    lam: float | None
    dictionary_rank: int | None

    _rules: ClassVar[dict[str, Rule]] = {"lam": POSITIVE | NONE, "dictionary_rank": COUNT | NONE}

    def default_affinity(self) -> Affinity:
        return SVDM(n_neighbors=8)

    def _floats_with(self, factors: int, n: int, d: int) -> float:
        """The peak of a solver that holds this many matrices of the dictionary's size."""
        return n * d + 4 * min(n, d) ** 2 + factors * n * min(n, d, self.dictionary_rank or d)

    def _solve_with(
        self, solver: Callable[..., _core.Solution[_core.Factors]], X: Matrix, unit: float
    ) -> _core.Solution[_core.Factors]:
        lam = self._scaled("lam", unit, 1, 3 / typical_length(X))
        samples, rank = dense(X, np.float64), self.dictionary_rank or min(X.shape)
        return self._run(lambda: solver(samples, lam=lam, dictionary_rank=rank))


class LRR(_LowRank):
    """Low-rank representation: ``min ‖C‖_* + lam Σᵢ ‖xᵢ − cᵢA‖``, by ADMM.

    The dictionary A is X, so ``X ≈ coef_ @ X``, or a low-rank approximation of X.

    Parameters
    ----------
    lam : float, optional
        The weight of the fit: a larger value fits more closely and raises C's rank. The default
        is 3 over the rows' root mean square length.
    dictionary_rank : int, optional
        Makes A the best approximation of X with this rank.
    max_iter : int, default 10000
    tol : float, default 1e-5
        Bounds ADMM's relative residuals.

    References
    ----------
    Liu et al., "Robust recovery of subspace structures by low-rank representation", 2013.
    """

    _rules: ClassVar[dict[str, Rule]] = {**_LowRank._rules, **STOP_RULES}

    def __init__(
        self,
        lam: float | None = None,
        dictionary_rank: int | None = None,
        max_iter: int = _ADMM_STOP["max_iter"],
        tol: float = _ADMM_STOP["tol"],
    ) -> None:
        self.lam = lam
        self.dictionary_rank = dictionary_rank
        self.max_iter = max_iter
        self.tol = tol

    def _peak_floats(self, n: int, d: int) -> float:
        return self._floats_with(8, n, d)

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        admm = partial(_core.lrr, symmetric=False, max_iter=self.max_iter, tol=self.tol)
        return self._record(self._solve_with(admm, X, unit))


class LRRSC(_LowRank):
    """LRR with a symmetric C: ``min ‖C‖_* + lam Σᵢ ‖xᵢ − cᵢA‖`` subject to ``C = Cᵀ``.

    The dictionary A is X, so ``X ≈ coef_ @ X``, or a low-rank approximation of X.

    Parameters
    ----------
    lam : float, optional
        The weight of the fit: a larger value fits more closely and raises C's rank. The default
        is 3 over the rows' root mean square length.
    dictionary_rank : int, optional
        Makes A the best approximation of X with this rank.
    max_iter : int, optional
        By default 10000, or 500 for the published solver.
    tol : float, optional
        Bounds ADMM's relative residuals, by default at 1e-5. For the published solver it bounds
        each entry's violation of the constraints, by default at 1e-6.
    solver : {"auto", "published"}, default "auto"
        "auto" is an ADMM that reaches the optimum. "published" takes the authors' steps, with a
        penalty that grows by a tenth from 0.01. It can end far from the optimum, often at
        its default `max_iter`, and the papers' figures come from that point. Its
        result depends on the scale of X, so give `SubspaceClustering` ``normalize=False`` to
        repeat a paper. An X whose largest entry is outside 1e-6 to 1e6 is first scaled to about 1.
        Its schedule is that of the first author's later code (GitHub's ``chenjie20/MLRR``), and it
        is tested against those steps in NumPy. It warns at its cap only if `max_iter` is set.

    References
    ----------
    Chen, Mao, Sang and Yi, "Subspace clustering using a symmetric low-rank representation", 2017.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **_LowRank._rules,
        **OPTIONAL_STOP_RULES,
        "solver": one_of("auto", "published"),
    }

    def __init__(
        self,
        lam: float | None = None,
        dictionary_rank: int | None = None,
        max_iter: int | None = None,
        tol: float | None = None,
        solver: str = "auto",
    ) -> None:
        self.lam = lam
        self.dictionary_rank = dictionary_rank
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver

    def _peak_floats(self, n: int, d: int) -> float:
        # The published solver keeps the errors of all of X, whatever the dictionary's rank.
        return self._floats_with(18, n, d) + (self.solver == "published") * 6 * n * min(n, d)

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        if self.solver == "published":
            alm = partial(
                _core.published_lrrsc, **stop_rule(self.max_iter, self.tol, _PUBLISHED_STOP)
            )
            return self._record(self._solve_with(alm, X, unit), may_end_at_cap=not self.max_iter)
        admm = partial(_core.lrr, symmetric=True, **stop_rule(self.max_iter, self.tol, _ADMM_STOP))
        return self._record(self._solve_with(admm, X, unit))
