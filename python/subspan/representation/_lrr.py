from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import COUNT, NONE, POSITIVE, Rule
from subspan._types import Matrix
from subspan.affinity import SVDM, Affinity
from subspan.representation._base import STOP_RULES, Representation


class _LowRank(Representation):
    _symmetric: ClassVar[bool]
    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE | NONE,
        "dictionary_rank": COUNT | NONE,
        **STOP_RULES,
    }

    def __init__(
        self,
        lam: float | None = None,
        dictionary_rank: int | None = None,
        max_iter: int = 10_000,
        tol: float = 1e-5,
    ) -> None:
        self.lam = lam
        self.dictionary_rank = dictionary_rank
        self.max_iter = max_iter
        self.tol = tol

    def default_affinity(self) -> Affinity:
        return SVDM(n_neighbors=8)

    def _peak_floats(self, n: int, d: int) -> float:
        rank = min(n, d, self.dictionary_rank or d)
        return n * d + 4 * min(n, d) ** 2 + (18 if self._symmetric else 8) * n * rank

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        lam = self._scaled("lam", unit, 1, 3 / typical_length(X))
        samples, rank = dense(X, np.float64), self.dictionary_rank or min(X.shape)
        solution = self._run(
            lambda: _core.lrr(
                samples,
                lam=lam,
                symmetric=self._symmetric,
                dictionary_rank=rank,
                max_iter=self.max_iter,
                tol=self.tol,
            )
        )
        return self._record(solution)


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

    _symmetric = False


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
    max_iter : int, default 10000
    tol : float, default 1e-5
        Bounds ADMM's relative residuals.

    References
    ----------
    Chen, Mao, Sang and Yi, "Subspace clustering using a symmetric low-rank representation", 2017.
    """

    _symmetric = True
