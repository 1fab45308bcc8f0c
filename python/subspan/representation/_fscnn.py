import math
from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import COUNT, NONE, POSITIVE, Rule
from subspan._types import Matrix
from subspan.affinity import SVDM, Affinity
from subspan.representation._base import STOP_RULES, Representation, check_feature_count


class FSCNN(Representation):
    """Feature selection with a nuclear norm: ``min ½ ‖(X − CX) diag(p)‖² + lam ‖C‖_*``.

    The binary p selects the features that fit best, on which ``X ≈ coef_ @ X``. The solver
    alternates between the exact C and the exact p, from all features to a local minimum. The paper
    uses ADMM instead.

    Parameters
    ----------
    lam : float, optional
        The regularisation: a larger value lowers C's rank. The default is 0.03 times the rows' mean
        squared length.
    n_features_to_select : int, optional
        The default is 90% of the features.
    max_iter : int, default 100
    tol : float, default 1e-4
        Bounds the share of the objective that another selection would save.

    Attributes
    ----------
    selected_features_ : ndarray
        Their indices, in rising order.

    References
    ----------
    Peng, Kang, Yang and Cheng, "Feature selection embedded subspace clustering", 2016.
    """

    _reads_features = True
    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE | NONE,
        "n_features_to_select": COUNT | NONE,
        **STOP_RULES,
    }

    def __init__(
        self,
        lam: float | None = None,
        n_features_to_select: int | None = None,
        max_iter: int = 100,
        tol: float = 1e-4,
    ) -> None:
        self.lam = lam
        self.n_features_to_select = n_features_to_select
        self.max_iter = max_iter
        self.tol = tol

    def default_affinity(self) -> Affinity:
        return SVDM(n_neighbors=8)

    def _check(self, n: int, d: int) -> None:
        super()._check(n, d)
        check_feature_count(self.n_features_to_select, d)

    def _peak_floats(self, n: int, d: int) -> float:
        return 4 * n * d + 6 * n * min(n, d)

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        lam = self._scaled("lam", unit, -2, 0.03 * typical_length(X) ** 2)
        count = self.n_features_to_select or math.ceil(0.9 * X.shape[1])
        samples = dense(X, np.float64)
        solution = self._run(
            lambda: _core.fscnn(
                samples, lam=lam, features=count, max_iter=self.max_iter, tol=self.tol
            )
        )
        self.selected_features_ = solution.selected
        return self._record(solution)
