from typing import ClassVar

from subspan import _core
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import NON_NEGATIVE, SHARE, Rule, number
from subspan._types import Matrix
from subspan.affinity import SSM, Affinity
from subspan.representation._base import STOP_RULES
from subspan.representation._per_sample import PerSample


class EnSC(PerSample):
    """Elastic net: for each sample, ``min t ‖c‖₁ + ((1 − t)/2) ‖c‖² + (γᵢ/2) ‖xᵢ − cX‖²``.

    A sample is kept out of its own fit, and ``X ≈ coef_ @ X``. An active-set solver finds the
    exact optimum, with no n x n matrix beyond the cache.

    Parameters
    ----------
    gamma : float, default 50
        Sets ``γᵢ = gamma t / maxⱼ |xᵢ·xⱼ|``. It must exceed 1, and a larger value fits more
        closely.
    l1_ratio : float, default 0.9
        t. At 1 this is SSC's noise form with a weight for each sample; lower values spread the
        coefficients over more samples.
    max_iter : int, default 200
        The rounds in which the working set may grow.
    tol : float, default 1e-3
        Bounds the relative violation of the optimality conditions.
    cache_mb : float, default 512
        The memory, in MB, that may be spent on the Gram matrix.

    References
    ----------
    You, Li, Robinson and Vidal, "Oracle based active set algorithm for scalable elastic net
    subspace clustering", 2016.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "gamma": number("a number above 1", lambda value: value > 1),
        "l1_ratio": SHARE,
        "cache_mb": NON_NEGATIVE,
        **STOP_RULES,
    }

    def __init__(
        self,
        gamma: float = 50.0,
        l1_ratio: float = 0.9,
        max_iter: int = 200,
        tol: float = 1e-3,
        cache_mb: float = 512,
    ) -> None:
        self.gamma = gamma
        self.l1_ratio = l1_ratio
        self.max_iter = max_iter
        self.tol = tol
        self.cache_mb = cache_mb

    def default_affinity(self) -> Affinity:
        return SSM(k=4, norm="l2")

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        return self._solve_samples(
            _core.elastic_net,
            X,
            X.shape[0],
            scale=self.l1_ratio,
            threshold=1 / self.gamma,
            relative=True,
            ridge=1 / self.l1_ratio - 1,
            affine=False,
            max_iter=self.max_iter,
            tol=self.tol,
        )
