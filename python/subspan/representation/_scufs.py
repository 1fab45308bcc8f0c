from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import eye_array
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from subspan import _core
from subspan._data.arrays import dense, typical_length
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import COUNT, FLAG, NONE, POSITIVE, Rule, one_of
from subspan._types import Dense, Matrix
from subspan.affinity import SVDM, Affinity
from subspan.representation._base import STOP_RULES, Representation, check_feature_count


class SCUFS(SelectorMixin, Representation):
    """Joint feature selection: ``min ‖R‖² + lam ‖L‖₂,₁ + gamma ψ(E)`` with ``X = RXL + E``.

    L rebuilds the features from a few of them, R is `coef_`, and ``X ≈ coef_ @ dictionary_``.
    ψ is the correntropy loss ``Σ σ² (1 − exp(−e² / 2σ²))``, with σ² the mean of e². X is first
    scaled so that its rows' mean squared length is one, so no parameter depends on its scale.

    It is also a scikit-learn feature selector. `SelectFromModel` would read `coef_`, so give it
    ``importance_getter="feature_scores_"``.

    Parameters
    ----------
    gamma : float, optional
        The weight of the fit: a larger value fits more closely. Below about 1, L can collapse. By
        default it is set from the noise in X: 100 if some features are clean, and down to 10 if
        all of them are damaged.
    lam : float, optional
        The cost of using a feature. Scaling L up and R down keeps the fit, so `lam` and `gamma`
        act almost as one parameter. The default balances the two penalties at L = I.
    laplacian : bool, default False
        SC-UFS(L): adds ``beta tr(Rᵀ Lap R)``, which gives close samples close coefficients. Lap is
        the Laplacian of the nearest-neighbour graph, divided by its mean degree.
    beta : float, default 0.1
    n_neighbors : int, default 3
    fixed : {None, "L", "R"}, default None
        Holds one matrix at the identity. "L" gives a robust LSR, and "R" feature selection alone.
    n_features_to_select : int, optional
        By default, the features with at least half the best score, whose unexplained share is
        also within ten times that of the best 2%.
    max_iter : int, default 300
    tol : float, default 1e-3
        Bounds the objective's relative change in two successive iterations.

    Attributes
    ----------
    gamma_ : float
        The weight that was used.
    feature_scores_ : ndarray of shape (n_features,)
        The share of each feature's energy that the dictionary explains when the fit leaves that
        feature out: near 1 if the feature follows the subspaces, and lower for noise.
    selected_features_ : ndarray
        Their indices, in rising order.
    feature_norms_ : ndarray of shape (n_features,)
        How much L uses each feature. This is no score: noise is needed to rebuild itself.
    dictionary_ : ndarray of shape (n_samples, n_features)
        XL.
    weights_ : ndarray of shape (n_samples, n_features)
        ``exp(−e² / 2σ²)``, which is near zero where the data was taken for corrupted.
    objective_history_ : ndarray of shape (n_iter_,)
        At the first iteration's σ, since values at different σ cannot be compared.

    Notes
    -----
    This is a reconstruction from a poster. The poster gives the model, with ``tr(LDLᵀ)`` as the
    penalty on L, the cases `fixed`, and the solver's outline, which is half-quadratic weights
    within an augmented Lagrangian. These choices are ours:

    - D is the ℓ2,1 reweighting, so that L uses few features.
    - σ², the scaling of X, and the defaults of `gamma` and `lam` are as above. `gamma` absorbs the
      factor 1/σ². With q the leave-one-out noise of the cleanest 2% of the features and m the
      median, its default is m/q², kept between 10 and 100.
    - The Lagrangian's penalty starts at `gamma` and grows by a fifth. Each iteration also rescales
      (L, R) to (cL, R/c) with the best c, which speeds convergence.
    - The features are ranked by `feature_scores_`, and not by L's norms.
    - The Laplacian is over the samples, as in `SMR`. The poster could also mean one over the
      features, which did no better in a small trial.

    A large problem iterates in float32, unless `tol` is below 1e-4.

    References
    ----------
    Dong, Wu, Li, Feng and Kittler, "Subspace clustering via joint unsupervised feature selection",
    2020.
    """

    _reads_features = True
    _rules: ClassVar[dict[str, Rule]] = {
        "gamma": POSITIVE | NONE,
        "lam": POSITIVE | NONE,
        "laplacian": FLAG,
        "beta": POSITIVE,
        "n_neighbors": COUNT,
        "fixed": one_of(None, "L", "R"),
        "n_features_to_select": COUNT | NONE,
        **STOP_RULES,
    }

    def __init__(
        self,
        gamma: float | None = None,
        lam: float | None = None,
        laplacian: bool = False,
        beta: float = 0.1,
        n_neighbors: int = 3,
        fixed: str | None = None,
        n_features_to_select: int | None = None,
        max_iter: int = 300,
        tol: float = 1e-3,
    ) -> None:
        self.gamma = gamma
        self.lam = lam
        self.laplacian = laplacian
        self.beta = beta
        self.n_neighbors = n_neighbors
        self.fixed = fixed
        self.n_features_to_select = n_features_to_select
        self.max_iter = max_iter
        self.tol = tol

    def default_affinity(self) -> Affinity:
        return SVDM(alpha=1, side="v", clip="auto", n_neighbors=8)

    def _check(self, n: int, d: int) -> None:
        super()._check(n, d)
        check_feature_count(self.n_features_to_select, d)

    def _peak_floats(self, n: int, d: int) -> float:
        return 12 * n * d + 10 * min(n, d) ** 2

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        length = typical_length(X)
        samples = dense(X, np.float64) / length
        solution = self._run(
            lambda: _core.scufs(
                samples,
                gamma=self.gamma,
                lam=self.lam,
                beta=self.beta if self.laplacian else 0.0,
                neighbors=self.n_neighbors,
                learn_l=self.fixed != "L",
                learn_r=self.fixed != "R",
                max_iter=self.max_iter,
                tol=self.tol,
            )
        )
        self.gamma_ = solution.gamma
        self.dictionary_: Dense = unit * length * solution.dictionary
        self.weights_ = solution.weights
        self.feature_norms_ = solution.feature_norms
        scores = solution.feature_scores
        self.feature_scores_: Dense = scores
        # With more features than samples even noise scores near 1, but it misses far more.
        least = max(scores.max() / 2, 1 - 10 * (1 - np.quantile(scores, 0.98)))
        count = self.n_features_to_select or np.sum(scores >= least)
        self.selected_features_ = np.sort(np.argsort(-scores, kind="stable")[:count])
        coef = self._record(solution)
        return eye_array(len(samples), format="csr") if self.fixed == "R" else coef

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "selected_features_")
        return np.isin(np.arange(len(self.feature_scores_)), self.selected_features_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
