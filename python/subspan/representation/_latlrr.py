import math
from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import NONE, POSITIVE, Rule
from subspan._types import Dense, Matrix
from subspan.affinity import SVDM, Affinity
from subspan.representation._base import STOP_RULES, Representation


class LatLRR(Representation):
    """Latent LRR: ``min ‖C‖_* + ‖L‖_* + lam ‖E‖₁`` with ``X = CX + XL + E``, by ADMM.

    ``X ≈ coef_ @ X + latent_``. A large problem iterates in float32, for as long as that rounding
    is below the tolerance.

    Parameters
    ----------
    lam : float, optional
        The weight of the fit: a larger value fits more closely. The default is
        ``3 / √n_features`` over the rows' root mean square length.
    max_iter : int, default 1000
    tol : float, default 1e-3
        Bounds ADMM's relative residuals.

    Attributes
    ----------
    latent_ : ndarray of shape (n_samples, n_features)
        XL, the part that the features explain.

    References
    ----------
    Liu and Yan, "Latent low-rank representation for subspace segmentation and feature
    extraction", 2011.
    """

    _reads_features = True
    _rules: ClassVar[dict[str, Rule]] = {"lam": POSITIVE | NONE, **STOP_RULES}

    def __init__(self, lam: float | None = None, max_iter: int = 1000, tol: float = 1e-3) -> None:
        self.lam = lam
        self.max_iter = max_iter
        self.tol = tol

    def default_affinity(self) -> Affinity:
        return SVDM(n_neighbors=8)

    def _peak_floats(self, n: int, d: int) -> float:
        return 8 * n * d + 12 * (n + d) * min(n, d)

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        length = typical_length(X)
        lam = self._scaled("lam", unit * length, 1, 3 / math.sqrt(X.shape[1]))
        samples = dense(X, np.float64) / length
        solution = self._run(
            lambda: _core.latlrr(samples, lam=lam, max_iter=self.max_iter, tol=self.tol)
        )
        self.latent_: Dense = unit * length * solution.latent
        return self._record(solution)
