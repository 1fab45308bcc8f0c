import math
from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import NONE, POSITIVE, Rule
from subspan._types import Matrix
from subspan.affinity import SVDM, Affinity
from subspan.representation._base import STOP_RULES, Representation


class LRSC(Representation):
    """Low-rank subspace clustering: ``min ‖C‖_* + (tau/2) ‖A − CA‖²``, in closed form.

    The clean data A is X, so ``X ≈ coef_ @ X``. With `alpha` and `gamma`, A is found too, at the
    cost ``(alpha/2) ‖X − A − E‖² + gamma ‖E‖₁``.

    Parameters
    ----------
    tau : float, optional
        The weight of the fit: C keeps A's singular values above ``1/√tau``. The default is 30
        over the rows' mean squared length. The authors' ``100 / ‖X‖₂²`` keeps too few on images.
    alpha : float, optional
        Turns on the term for dense noise. The authors take ``tau / 2``. Their `lrsc_noisy`
        approximates the threshold on the singular values, which is exact here, so its C differs.
    gamma : float, optional
        Turns on the term for gross errors, which needs `alpha` and alternates between A and E.
        The problem is then not convex, and the result need not be its optimum.
    max_iter : int, default 500
    tol : float, default 1e-4
        Bounds the objective's relative change.

    References
    ----------
    Vidal and Favaro, "Low rank subspace clustering (LRSC)", 2014.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "tau": POSITIVE | NONE,
        "alpha": POSITIVE | NONE,
        "gamma": POSITIVE | NONE,
        **STOP_RULES,
    }

    def __init__(
        self,
        tau: float | None = None,
        alpha: float | None = None,
        gamma: float | None = None,
        max_iter: int = 500,
        tol: float = 1e-4,
    ) -> None:
        self.tau = tau
        self.alpha = alpha
        self.gamma = gamma
        self.max_iter = max_iter
        self.tol = tol

    def default_affinity(self) -> Affinity:
        return SVDM(n_neighbors=8)

    def _check(self, n: int, d: int) -> None:
        super()._check(n, d)
        if self.gamma is not None and self.alpha is None:
            raise ValueError("LRSC's gamma needs alpha as well.")

    def _peak_floats(self, n: int, d: int) -> float:
        return 3 * n * d + 6 * n * min(n, d)

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        tau = self._scaled("tau", unit, 2, 30 / typical_length(X) ** 2)
        alpha = self._scaled("alpha", unit, 2, math.inf)
        gamma = self._scaled("gamma", unit, 1, math.inf)
        samples = dense(X, np.float64)
        solution = self._run(
            lambda: _core.lrsc(
                samples, tau=tau, alpha=alpha, gamma=gamma, max_iter=self.max_iter, tol=self.tol
            )
        )
        return self._record(solution)
