from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients, from_core
from subspan._data.parameters import COUNT, NONE, POSITIVE, Rule
from subspan._types import Matrix
from subspan.affinity import SVDM, Affinity
from subspan.representation._base import Representation


class SMR(Representation):
    """Smooth representation: ``min lam ‖X − CX‖² + tr(Cᵀ (L + epsilon I) C)``.

    L is the Laplacian, divided by 18, of the graph that joins each sample to its nearest
    neighbours, so that close samples get close coefficients. ``X ≈ coef_ @ X``.

    Parameters
    ----------
    lam : float, optional
        The weight of the fit: a larger value fits more closely. The default is 0.3 over the rows'
        mean squared length.
    n_neighbors : int, default 3
    epsilon : float, default 0.01
        A ridge that makes the solution unique.

    References
    ----------
    Hu, Lin, Feng and Zhou, "Smooth representation clustering", 2014.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE | NONE,
        "n_neighbors": COUNT,
        "epsilon": POSITIVE,
    }

    def __init__(
        self, lam: float | None = None, n_neighbors: int = 3, epsilon: float = 0.01
    ) -> None:
        self.lam = lam
        self.n_neighbors = n_neighbors
        self.epsilon = epsilon

    def default_affinity(self) -> Affinity:
        return SVDM(alpha=4)

    def _peak_floats(self, n: int, d: int) -> float:
        return n * d + 6 * n * min(n, d)

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        lam = self._scaled("lam", unit, 2, 0.3 / typical_length(X) ** 2)
        samples = dense(X, np.float64)
        factors = self._run(
            lambda: _core.smr(samples, lam=lam, neighbors=self.n_neighbors, epsilon=self.epsilon)
        )
        return from_core(factors)
