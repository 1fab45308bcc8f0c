from copy import copy
from typing import ClassVar, Self

import numpy as np

from subspan import _core
from subspan._data.arrays import centred, dense, spread, typical_length
from subspan._data.coefficients import Coefficients, SparseRidge, from_core
from subspan._data.parameters import FLAG, NONE, POSITIVE, Rule
from subspan._runtime.memory import require_memory
from subspan._types import Matrix
from subspan.affinity import SSM, Affinity
from subspan.representation._base import Representation


class LSR(Representation):
    """Least squares regression: ``min ‖X − CX‖² + lam ‖C‖²``, in closed form.

    ``X ≈ coef_ @ X``. With far fewer features than samples, C is held as factors. A sparse X
    stays sparse.

    Parameters
    ----------
    lam : float, optional
        The regularisation: a larger value fits less closely. The default is 0.3 times the rows'
        mean squared length, from their mean if `affine`.
    zero_diagonal : bool, default True
        Whether a sample is kept out of its own representation.
    affine : bool, default False
        Makes each row of C sum to one, for subspaces that miss the origin. A sparse X with
        fewer features than samples is made dense.
    relative : bool, default False
        Whether `lam` is in units of the mean squared distance between samples.

    References
    ----------
    Lu et al., "Robust and efficient subspace segmentation via least squares regression", 2012.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE | NONE,
        "zero_diagonal": FLAG,
        "affine": FLAG,
        "relative": FLAG,
    }

    def __init__(
        self,
        lam: float | None = None,
        zero_diagonal: bool = True,
        affine: bool = False,
        relative: bool = False,
    ) -> None:
        self.lam = lam
        self.zero_diagonal = zero_diagonal
        self.affine = affine
        self.relative = relative

    def default_affinity(self) -> Affinity:
        return SSM(norm="l1")

    def prefers_unit_rows(self) -> bool:
        return not self.affine

    def resized(self, n_tried: int, n: int) -> Self:
        stage = copy(self)
        if self.lam is not None:
            stage.lam = float(f"{self.lam * n / n_tried:.2g}")  # The Gram matrix grows with n.
        return stage

    def _peak_floats(self, n: int, d: int) -> float:
        return 2 * n * n if 3 * d >= 2 * n else 2 * d * d

    def _weight(self, X: Matrix, unit: float) -> float:
        if self.lam is None:
            return 0.15 * spread(X) if self.affine else 0.3 * typical_length(X) ** 2
        return self.lam * spread(X) if self.relative else self._scaled("lam", unit, -2, 0)

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        n, d = X.shape
        if self.affine and n == 1:
            return np.full((1, 1), float(not self.zero_diagonal))
        samples = centred(dense(X) if d < n else X) if self.affine else X
        lam = self._weight(samples, unit)
        if not isinstance(samples, np.ndarray) and d < n:
            core = self._run(lambda: _core.sparse_lsr_core(samples, lam))
            return SparseRidge(samples, core, bool(self.zero_diagonal))
        require_memory(24 * X.size, "LSR", n)
        return from_core(
            self._run(lambda: _core.lsr(samples, lam, self.zero_diagonal, self.affine))
        )
