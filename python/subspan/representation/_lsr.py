from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._arrays import typical_length
from subspan._factored import Coefficients, SparseRidge
from subspan._memory import require_memory
from subspan._parameters import FLAG, NONE, POSITIVE, Rule
from subspan._types import Matrix
from subspan.affinity import SSM, Affinity
from subspan.representation._base import Representation


class LSR(Representation):
    """Least squares regression: ``min ‖X − CX‖² + lam ‖C‖²``, in closed form.

    ``X ≈ coef_ @ X``. With fewer features than samples, C is held as factors, and a sparse X
    stays sparse.

    Parameters
    ----------
    lam : float, optional
        The regularisation: a larger value fits less closely. The default is 0.3 times the rows'
        mean squared length.
    zero_diagonal : bool, default True
        Whether a sample is kept out of its own representation.

    References
    ----------
    Lu et al., "Robust and efficient subspace segmentation via least squares regression", 2012.
    """

    _rules: ClassVar[dict[str, Rule]] = {"lam": POSITIVE | NONE, "zero_diagonal": FLAG}

    def __init__(self, lam: float | None = None, zero_diagonal: bool = True) -> None:
        self.lam = lam
        self.zero_diagonal = zero_diagonal

    def default_affinity(self) -> Affinity:
        return SSM(norm="l1")

    def _peak_floats(self, n: int, d: int) -> float:
        return 2 * n * n if d >= n else 2 * d * d

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        lam = self._scaled("lam", unit, -2, 0.3 * typical_length(X) ** 2)
        if not isinstance(X, np.ndarray) and X.shape[1] < X.shape[0]:
            samples = X
            core = self._run(lambda: _core.sparse_lsr_core(samples, lam))
            return SparseRidge(samples, core, bool(self.zero_diagonal))
        require_memory(24 * X.size, "LSR", X.shape[0])
        return self._run(lambda: _core.lsr(X, lam, self.zero_diagonal))
