"""Graphs of the form |C| + |C|ᵀ."""

from typing import ClassVar

from subspan import _core
from subspan._data.coefficients import Factored, Selection
from subspan._data.parameters import COUNT, FLAG, SHARE, Rule, one_of
from subspan._types import Matrix, MatrixLike
from subspan.affinity._base import Affinity

_ROW_NORMS = (None, "max", "l1", "l2")  # In the order of the core's ColumnScale.


class SM(Affinity):
    """The symmetric method: ``W = (|C| + |C|ᵀ) / 2``. It is sparse if C is."""

    def _build(
        self, coef: Matrix | Factored, X: MatrixLike | None, n_clusters: int | None
    ) -> Matrix:
        return _core.sm(coef)


class SSM(Affinity):
    """The sparse symmetric method: SM of each sample's k largest coefficients.

    A sample's own coefficient is dropped, and does not count towards k. W is sparse.

    Parameters
    ----------
    k : int, default 5
    positive : bool, default False
        Keeps the largest positive coefficients instead of the largest magnitudes.
    norm : {None, "max", "l1", "l2"}, default None
        Scales what each sample keeps to one in this norm.
    """

    _rules: ClassVar[dict[str, Rule]] = {"k": COUNT, "positive": FLAG, "norm": one_of(*_ROW_NORMS)}

    def __init__(self, k: int = 5, positive: bool = False, norm: str | None = None) -> None:
        self.k = k
        self.positive = positive
        self.norm = norm

    def selection(self) -> Selection:
        return Selection(int(self.k), by_magnitude=not self.positive)

    def _is_dense(self, n: int, sparse_coef: bool) -> bool:
        return not sparse_coef and 4 * int(self.k) > n

    def _build(
        self, coef: Matrix | Factored, X: MatrixLike | None, n_clusters: int | None
    ) -> Matrix:
        return _core.scaled_sm(coef, _ROW_NORMS.index(self.norm))


class L1Share(Affinity):
    """SSC's own affinity. It is sparse if C is.

    Each sample keeps its largest coefficients, up to a share of their ℓ1 norm, and divides them by
    the largest. With that as C, ``W = |C| + |C|ᵀ``.

    Parameters
    ----------
    rho : float, default 1
        The share. SSC's authors use 1 for faces and 0.7 for motion.
    """

    _rules: ClassVar[dict[str, Rule]] = {"rho": SHARE}

    def __init__(self, rho: float = 1.0) -> None:
        self.rho = rho

    def _build(
        self, coef: Matrix | Factored, X: MatrixLike | None, n_clusters: int | None
    ) -> Matrix:
        return _core.l1_share(coef, self.rho)
