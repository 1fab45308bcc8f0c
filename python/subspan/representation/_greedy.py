"""The methods that count coefficients instead of summing them."""

from typing import ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from subspan import _core
from subspan._data.arrays import row_lengths, unit_rows
from subspan._data.checks import check_matrix
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import AUTO, COUNT, FLAG, NON_NEGATIVE, POSITIVE, Rule
from subspan._types import Dense, Matrix, Sparse
from subspan.affinity import SM, SSM, Affinity
from subspan.representation._base import STOP_RULES
from subspan.representation._per_sample import PerSample

_LARGEST_EXACT_PURSUIT = 20_000


def _directions(X: Matrix) -> tuple[Matrix, Dense]:
    """X with unit rows in float64, and the rows' lengths."""
    lengths = row_lengths(X)
    wide = X.astype(np.float64, copy=False)
    is_unit = np.all((np.abs(lengths - 1) < 1e-14) | (lengths == 0))
    return wide if is_unit else unit_rows(wide), lengths


def _for_lengths(coef: Sparse, lengths: Dense) -> Sparse:
    """Turn the coefficients of unit rows into those of rows with these lengths."""
    inverse = 1 / np.where(lengths > 0, lengths, 1)
    return csr_array(diags_array(lengths) @ coef @ diags_array(inverse))


class OMP(PerSample):
    """SSC-OMP: ``min ‖xᵢ − cX‖²`` with at most `n_nonzero` coefficients, greedily.

    Each step takes the other sample with the largest cosine to the residual, and refits by least
    squares. ``X ≈ coef_ @ X``. No n x n matrix is held beyond the cache.

    On noisy data the graph falls apart as the samples grow in number: the nearest neighbour takes
    most of the weight, and the later steps fit noise. `EnSC` suits such data.

    Parameters
    ----------
    n_nonzero : int, default 10
        About the subspaces' dimension is best.
    tol : float, default 1e-6
        A sample stops once its residual is this share of its length. The `thr` of You's toolbox
        bounds the squared residual, so on unit rows ``tol = sqrt(thr)``.
    screening : bool or "auto", default "auto"
        Finds each step's sample by a neighbour search if there are at most 128 features. With more,
        it searches all samples only now and then, and takes the steps between from a shortlist of
        192. Both are approximations. "auto" uses them beyond 20,000 samples.
    cache_mb : float, default 512
        The memory, in MB, that may be spent on the Gram matrix.

    Attributes
    ----------
    approximate_ : bool
        Whether screening was used.
    objective_history_ : ndarray
        The sum of the squared relative residuals after each step.

    References
    ----------
    You, Robinson and Vidal, "Scalable sparse subspace clustering by orthogonal matching pursuit",
    2016.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_nonzero": COUNT,
        "tol": NON_NEGATIVE,
        "screening": FLAG | AUTO,
        "cache_mb": NON_NEGATIVE,
    }

    def __init__(
        self,
        n_nonzero: int = 10,
        tol: float = 1e-6,
        screening: bool | Literal["auto"] = "auto",
        cache_mb: float = 512,
    ) -> None:
        self.n_nonzero = n_nonzero
        self.tol = tol
        self.screening = screening
        self.cache_mb = cache_mb

    def default_affinity(self) -> Affinity:
        return SSM(k=4, norm="l2")

    def _is_approximate(self) -> bool:
        return self.approximate_

    def _peak_floats(self, n: int, d: int) -> float:
        return 512 * min(self.n_nonzero, n, d) ** 2

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        n, d = X.shape
        self.approximate_ = (
            n > _LARGEST_EXACT_PURSUIT if self.screening == "auto" else bool(self.screening)
        )
        atoms, lengths = _directions(X)
        coef = self._solve_samples(
            _core.omp,
            atoms,
            n,
            atoms=min(self.n_nonzero, n, d),
            tol=self.tol,
            shortlist=self.approximate_,
        )
        return _for_lengths(coef, lengths)


class L0SSC(PerSample):
    """ℓ0-SSC: ``min ‖X − CX − E‖² + lam (‖C‖₀ + ‖E‖₀)`` on unit rows, with a zero diagonal.

    Iterative hard thresholding descends from the ℓ1 solution to a local minimum. The coefficients
    are scaled back to the rows' lengths, so ``X ≈ coef_ @ X``.

    Parameters
    ----------
    lam : float, default 0.02
        The cost of one coefficient. Those below ``√(2 lam step)`` are dropped. The authors' 0.5
        leaves so few that the graph falls apart.
    lam_start : float, default 0.03
        The weight of the ℓ1 norm in the problem that gives the start. The authors take 0.1.
    step : float, default 0.02
        The gradient step. It is halved for a sample wherever it would raise the objective.
    max_iter : int, default 10000
    tol : float, default 1e-5
        A sample stops once a step lowers its objective by less.
    cache_mb : float, default 512
        The memory, in MB, that may be spent on the Gram matrix.

    Attributes
    ----------
    errors_ : CSR array of shape (n_samples, n_features)
        E, in the units of X.

    References
    ----------
    Yang, Feng, Jojic, Yang and Huang, "ℓ0-sparse subspace clustering", 2016.
    """

    _reads_features = True
    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE,
        "lam_start": POSITIVE,
        "step": POSITIVE,
        "cache_mb": NON_NEGATIVE,
        **STOP_RULES,
    }

    def __init__(
        self,
        lam: float = 0.02,
        lam_start: float = 0.03,
        step: float = 0.02,
        max_iter: int = 10_000,
        tol: float = 1e-5,
        cache_mb: float = 512,
    ) -> None:
        self.lam = lam
        self.lam_start = lam_start
        self.step = step
        self.max_iter = max_iter
        self.tol = tol
        self.cache_mb = cache_mb

    def default_affinity(self) -> Affinity:
        return SM()

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        n, d = X.shape
        samples, lengths = _directions(X)
        atoms = check_matrix(vstack([csr_array(samples), eye_array(d)]), "X")
        coef = self._solve_samples(
            _core.l0_ssc,
            atoms,
            n,
            lam=self.lam,
            start_lam=self.lam_start,
            step=self.step,
            max_iter=self.max_iter,
            tol=self.tol,
        )
        self.errors_ = csr_array(diags_array(unit * lengths) @ coef[:, n:])
        return _for_lengths(coef[:, :n], lengths)
