from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import centred, dense, spread
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import COUNT, NONE, POSITIVE, Rule
from subspan._neighbours import nearest_neighbours
from subspan._types import Dense, Matrix
from subspan.affinity import SSM, Affinity
from subspan.representation._base import Representation


class KernelLSR(Representation):
    """LSR in a Gaussian kernel's feature space: ``min ‖φ(X) − Cφ(X)‖² + lam ‖C‖²``.

    It suits clusters that are curved, such as digits and poses. The diagonal is zero, and
    ``φ(X) ≈ coef_ @ φ(X)``. No parameter depends on the scale of X.

    Parameters
    ----------
    lam : float, default 0.3
        The regularisation: a larger value fits less closely.
    width : float, default 0.5
        The kernel is ``exp(−‖x − y‖² / (width m))``, with m the mean squared distance between
        samples.
    n_neighbors : int, optional
        Fits each sample on this many nearest neighbours alone. C is then sparse, no n x n matrix
        is held, and X is made dense.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE,
        "width": POSITIVE,
        "n_neighbors": COUNT | NONE,
    }

    def __init__(
        self, lam: float = 0.3, width: float = 0.5, n_neighbors: int | None = None
    ) -> None:
        self.lam = lam
        self.width = width
        self.n_neighbors = n_neighbors

    def default_affinity(self) -> Affinity:
        return SSM(positive=True, norm="l1")

    def _peak_floats(self, n: int, d: int) -> float:
        if self.n_neighbors is None:
            return 3 * n * n
        count = min(self.n_neighbors, n)
        return 2 * n * d + 4 * n * count + 8 * count * count

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        if self.n_neighbors is None:
            samples = centred(X)
            return self._solve_with_gram(samples, self._run(lambda: _core.gram(samples)))
        rows = dense(centred(dense(X, np.float64)))
        neighbours = nearest_neighbours(rows, self.n_neighbors).indices
        options = neighbours, self.lam, self.width * spread(rows)
        return self._run(lambda: _core.local_kernel_lsr(rows, *options))

    def _solve_with_gram(self, X: Matrix, gram: Dense) -> Coefficients:
        width = self.width * spread(X)
        return self._run(lambda: _core.kernel_lsr(gram, self.lam, width))
