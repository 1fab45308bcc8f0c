import math
from functools import partial
from types import SimpleNamespace
from typing import ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import dense
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import AUTO, FLAG, NON_NEGATIVE, NONE, POSITIVE, Rule, one_of
from subspan._runtime.memory import SCALABLE_METHODS, TooLargeError
from subspan._types import Dense, Matrix
from subspan.affinity import SSM, Affinity, L1Share
from subspan.representation._base import OPTIONAL_STOP_RULES, Stop, stop_rule
from subspan.representation._per_sample import PerSample

_LARGEST_ADMM = 30_000
_OWN_STOP = Stop(max_iter=2000, tol=1e-3)
# The authors' caps are 200 and 150, and their loops stop one short of them.
_PUBLISHED_NOISE_STOP = Stop(max_iter=199, tol=2e-4)
_PUBLISHED_OUTLIER_STOP = Stop(max_iter=149, tol=2e-4)


class SSC(PerSample):
    """Sparse subspace clustering: ``min ‖C‖₁ + g ‖E‖₁ + (λ/2) ‖Z‖²``.

    The constraints are ``X = CX + E + Z`` and a zero diagonal, so ``X ≈ coef_ @ X``. Z is dense
    noise, and E holds gross errors in single entries.

    Parameters
    ----------
    alpha_noise : float or None, default 100
        Sets ``λ = alpha_noise / minᵢ maxⱼ |xᵢ·xⱼ|``, where the minimum passes over samples that
        are zero or orthogonal to all others. A larger value fits more closely; above 1, every
        sample gets a coefficient. None turns Z off.
    alpha_outliers : float or None, default None
        Sets ``g = alpha_outliers / maxᵢ ‖xᵢ‖₁``. None turns E off.
    affine : bool, default False
        Makes each row of C sum to one, for subspaces that miss the origin.
    ridge : float or "auto", default "auto"
        Adds ``(ridge/2) ‖C‖²``. All positive rows that sum to one have the same ℓ1 norm, so the
        affine form has many near-ties, and its exact optimum is so sparse that clusters fall
        apart. "auto" breaks the ties with ``min(0.3, alpha_noise / 2500)``, so by default the
        affine form is not the paper's problem. "auto" is 0 for the linear form, without Z, and
        for the published solver.
    solver : {"auto", "active_set", "newton", "admm", "published"}, default "auto"
        ADMM solves every form, for up to 30,000 samples. Without E, the active-set solver is exact,
        far faster and holds no n x n matrix. Newton's method suits the affine form with a ridge
        and few features. `solver_` tells which one ran. On a large problem ADMM may iterate in
        float32. On tall data it evaluates the objective at every tenth iteration, and the history
        repeats the value in between.

        "published" takes the steps of the authors' code, which has Z or E but not both, and no
        ridge. It usually ends at its default `max_iter`, short of the optimum, and the
        papers' figures come from that point. Give `SubspaceClustering` ``normalize=False`` to
        repeat a paper that uses raw data. It holds n x n matrices, and warns at its cap only if
        `max_iter` is set.
    max_iter : int, optional
        By default 2000. The published solver takes 199 iterations, or 149 with E.
    tol : float, optional
        Bounds ADMM's relative residuals, or the other solvers' violation of optimality, by default
        at 1e-3. For the published solver it bounds each violation of a constraint, at 2e-4.
    cache_mb : float, default 512
        The memory, in MB, that the active-set solver may spend on the Gram matrix.

    References
    ----------
    Elhamifar and Vidal, "Sparse subspace clustering: algorithm, theory, and applications", 2013.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "alpha_noise": POSITIVE | NONE,
        "alpha_outliers": POSITIVE | NONE,
        "affine": FLAG,
        "ridge": NON_NEGATIVE | AUTO,
        "solver": one_of("auto", "active_set", "newton", "admm", "published"),
        "cache_mb": NON_NEGATIVE,
        **OPTIONAL_STOP_RULES,
    }

    def __init__(
        self,
        alpha_noise: float | None = 100.0,
        alpha_outliers: float | None = None,
        affine: bool = False,
        ridge: float | Literal["auto"] = "auto",
        solver: str = "auto",
        max_iter: int | None = None,
        tol: float | None = None,
        cache_mb: float = 512,
    ) -> None:
        self.alpha_noise = alpha_noise
        self.alpha_outliers = alpha_outliers
        self.affine = affine
        self.ridge = ridge
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.cache_mb = cache_mb

    def default_affinity(self) -> Affinity:
        if self.affine:
            return L1Share(rho=0.7)
        return SSM() if self.alpha_outliers is None else L1Share()

    def prefers_unit_rows(self) -> bool:
        return not self.affine

    def _check(self, n: int, d: int) -> None:
        super()._check(n, d)
        if self.alpha_noise is None and self.alpha_outliers is None:
            raise ValueError("SSC needs alpha_noise or alpha_outliers, but both are None.")
        if self.solver in ("active_set", "newton") and self.alpha_outliers is not None:
            raise ValueError(f"SSC's solver={self.solver!r} needs alpha_outliers=None.")
        if self.solver == "newton" and not (self.affine and self._ridge() > 0):
            raise ValueError("SSC's solver='newton' needs affine=True and a positive ridge.")
        if self.solver == "published" and self.alpha_noise and self.alpha_outliers:
            raise ValueError(
                "SSC's solver='published' has a noise form and an outlier form, but none with "
                "both. Set alpha_noise or alpha_outliers to None."
            )
        if self.solver == "published" and self._ridge() > 0:
            raise ValueError("SSC's solver='published' has no ridge. Leave it at 'auto'.")
        if self._solver(n, d) in ("admm", "published") and n > _LARGEST_ADMM:
            raise TooLargeError(
                f"SSC's ADMM works through {8e-9 * n * n:,.1f} GB of dense coefficients in each "
                f"iteration for {n:,} samples, and its limit is {_LARGEST_ADMM:,}. "
                + SCALABLE_METHODS
            )

    def _ridge(self) -> float:
        if self.ridge != "auto":
            return self.ridge
        if self.affine and self.alpha_noise and self.solver != "published":
            return min(0.3, self.alpha_noise / 2500)
        return 0.0

    def _solver(self, n: int, d: int) -> str:
        if self.solver != "auto":
            return self.solver
        if self.alpha_outliers is not None:
            return "admm"
        # A ridge spreads each sample's weight over many others, which slows the active set.
        has_large_supports = self.affine and self._ridge() >= 0.05
        return "newton" if has_large_supports and d <= 256 and n * d <= 1e6 else "active_set"

    def _peak_floats(self, n: int, d: int) -> float:
        if self._solver(n, d) == "active_set":
            return 0
        # The published stopping rule needs all samples' variables at once.
        variables = n * (3 * n + 6 * d) if self.solver == "published" else 1000 * (n + d)
        return 4 * (n + d) * min(n, d) + variables

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        n, d = X.shape
        self.solver_ = self._solver(n, d)
        if n == 1:
            return self._record(
                SimpleNamespace(coef=csr_array((1, 1)), objective=np.zeros(1), converged=True)
            )
        if self.solver_ == "published":
            return self._solve_as_published(dense(X, np.float64))
        noise = math.inf if self.alpha_noise is None else self.alpha_noise / self._coherence(X)
        ridge, stop = self._ridge(), stop_rule(self.max_iter, self.tol, _OWN_STOP)
        if self.solver_ == "active_set":
            return self._solve_samples(
                _core.elastic_net,
                X,
                n,
                threshold=1 / noise,
                relative=False,
                ridge=ridge,
                affine=self.affine,
                **stop,
            )
        if self.solver_ == "newton":
            solve = partial(_core.affine_newton, dense(X, np.float64), lam=noise, ridge=ridge)
        else:
            samples = dense(X)
            outliers = self._outlier_weight(samples)
            solve = partial(
                _core.ssc_admm, samples, l1=outliers, l2=noise, ridge=ridge, affine=self.affine
            )
        return self._record(self._run(lambda: solve(**stop)))

    def _solve_as_published(self, samples: Dense) -> Coefficients:
        if self.alpha_noise is not None:
            alpha, outliers, default = self.alpha_noise, None, _PUBLISHED_NOISE_STOP
            coherence = self._coherence(samples)
        else:
            assert self.alpha_outliers is not None
            alpha, outliers = self.alpha_outliers, self._outlier_weight(samples)
            default = _PUBLISHED_OUTLIER_STOP
            # The authors' dictionary also has the rows of I / g.
            coherence = self._coherence(samples, np.abs(samples).max(axis=1) / outliers)
        stop = stop_rule(self.max_iter, self.tol, default)
        solve = partial(_core.published_ssc, samples, alpha, coherence, outliers, self.affine)
        return self._record(self._run(lambda: solve(**stop)), may_end_at_cap=not self.max_iter)

    def _outlier_weight(self, samples: Dense) -> float:
        if self.alpha_outliers is None:
            return math.inf
        longest = float(np.abs(samples).sum(axis=1, dtype=np.float64).max())
        return self.alpha_outliers / (longest or 1.0)

    def _coherence(self, X: Matrix, at_least: Dense | float = 0.0) -> float:
        coherences = np.maximum(self._run(lambda: _core.coherences(X)), at_least)
        significant = coherences[coherences > 1e-10 * coherences.max()]
        return float(significant.min()) if significant.size else 1.0
