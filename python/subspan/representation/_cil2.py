from typing import ClassVar

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import NONE, POSITIVE, Rule, one_of
from subspan._types import Dense, Matrix
from subspan.affinity import SSM, Affinity
from subspan.representation._base import STOP_RULES, Representation


class CIL2(Representation):
    """LSR under a correntropy loss: ``min Σ 2σ² (1 − exp(−e² / 2σ²)) + lam ‖C‖²``.

    The errors e are those of ``X ≈ coef_ @ X``, the diagonal is zero, and σ² is half the mean of
    e². The loss is e² for small errors and stops growing for gross ones. The solver is
    half-quadratic, and ends at a local minimum. `lam` absorbs the paper's factor 1/σ².

    Parameters
    ----------
    lam : float, optional
        The regularisation, as in `LSR`. The default is 0.1 times the rows' mean squared length.
    form : {"entry", "row"}, default "entry"
        Whether e is one entry's error, or one feature's over all samples (a row of the paper's X).
    max_iter : int, default 1000
    tol : float, default 2e-3
        Bounds the root mean square change of the weights.

    Attributes
    ----------
    weights_ : ndarray of shape (n_samples, n_features) or (n_features,)
        ``exp(−e² / 2σ²)``, which is near zero where the data was taken for corrupted.

    References
    ----------
    Lu, Tang, Lin, Lin, Yan and Lin, "Correntropy induced L2 graph for robust subspace clustering",
    2013.
    """

    _reads_features = True
    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE | NONE,
        "form": one_of("entry", "row"),
        **STOP_RULES,
    }

    def __init__(
        self, lam: float | None = None, form: str = "entry", max_iter: int = 1000, tol: float = 2e-3
    ) -> None:
        self.lam = lam
        self.form = form
        self.max_iter = max_iter
        self.tol = tol

    def default_affinity(self) -> Affinity:
        return SSM(norm="l1")

    def _peak_floats(self, n: int, d: int) -> float:
        return 8 * n * d + 3 * min(n, d) ** 2

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        length, by_row = typical_length(X), self.form == "row"
        lam = self._scaled("lam", unit * length, -2, 0.1)
        samples = dense(X, np.float64) / length
        solution = self._run(
            lambda: _core.cil2(
                samples, lam=lam, by_row=by_row, max_iter=self.max_iter, tol=self.tol
            )
        )
        self.weights_: Dense = solution.weights[0] if by_row else solution.weights
        return self._record(solution, unit * length * unit * length)
