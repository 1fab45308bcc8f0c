"""Graphs whose weights are powers of cosines."""

import warnings
from typing import ClassVar, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from subspan import _core
from subspan._data.arrays import entries, in_safe_range, row_lengths
from subspan._data.checks import check_samples
from subspan._data.coefficients import Factored, Selection
from subspan._data.parameters import AUTO, COUNT, FLAG, NONE, POSITIVE, Rule, one_of
from subspan._runtime.memory import require_memory
from subspan._types import Dense, Matrix, MatrixLike
from subspan.affinity._base import Affinity

_LARGEST_DENSE_GRAPH = 10_000
_NEIGHBORS = 50


class _PowerAffinity(Affinity):
    top_k: int | None
    clip: bool | Literal["auto"]
    n_neighbors: int | Literal["auto"] | None

    _rules: ClassVar[dict[str, Rule]] = {
        "alpha": POSITIVE,
        "top_k": COUNT | NONE,
        "clip": FLAG | AUTO,
        "n_neighbors": COUNT | AUTO | NONE,
    }

    def _neighbors(self, n: int) -> int:
        """How many weights each sample keeps, or 0 for all."""
        if self.n_neighbors == "auto":
            return 0 if n <= _LARGEST_DENSE_GRAPH else int(self.top_k or _NEIGHBORS)
        return int(self.n_neighbors or 0)

    def _clips(self, X: MatrixLike | None) -> bool:
        if self.clip == "auto":
            return X is not None and bool(entries(check_samples(X)).min(initial=0) >= 0)
        return self.clip

    def _is_dense(self, n: int, sparse_coef: bool) -> bool:
        return self._neighbors(n) == 0

    def selection(self) -> Selection | None:
        return None if self.top_k is None else Selection(int(self.top_k), by_magnitude=True)


class SVDM(_PowerAffinity):
    """The SVD method: ``W = |MMᵀ| ** (2 alpha)``.

    With ``coef_.T = UΣVᵀ``, M is ``U Σ^½`` with unit rows. Singular values below 1e-4 of the
    largest are dropped. It costs a partial SVD, and n² times the rank.

    Parameters
    ----------
    alpha : float, default 2
    rank : int, "auto" or None, default "auto"
        The most singular values to keep. A full-rank C needs a limit, and "auto" is
        ``10 * n_clusters + 1``. There is none with None, or if `n_clusters` is not given.
    top_k : int, optional
        First keeps each sample's largest coefficients, as `SSM` does.
    side : {"u", "v"}, default "u"
        "v" takes V instead of U, which is the left side of ``coef_``. U places a sample by who uses
        it, so with sparse coefficients an unused sample gets no edges; V places it by what it uses.
    clip : bool or "auto", default False
        Counts negative cosines as zero instead of by their magnitude. "auto" does so if X is given
        and has no negative entry, since no sample is then the opposite of another.
    n_neighbors : int, "auto" or None, default "auto"
        Makes W sparse: SM of each sample's largest weights. "auto" keeps all weights up to 10,000
        samples, and `top_k` (or else 50) of them beyond.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **_PowerAffinity._rules,
        "rank": COUNT | AUTO | NONE,
        "side": one_of("u", "v"),
    }

    def __init__(
        self,
        alpha: float = 2.0,
        rank: int | Literal["auto"] | None = "auto",
        top_k: int | None = None,
        side: str = "u",
        clip: bool | Literal["auto"] = False,
        n_neighbors: int | Literal["auto"] | None = "auto",
    ) -> None:
        self.alpha = alpha
        self.rank = rank
        self.top_k = top_k
        self.side = side
        self.clip = clip
        self.n_neighbors = n_neighbors

    def _build(
        self, coef: Matrix | Factored, X: MatrixLike | None, n_clusters: int | None
    ) -> Matrix:
        n = coef.shape[0]
        limit = (n_clusters and 10 * int(n_clusters) + 1) if self.rank == "auto" else self.rank
        rank = min(int(limit or n), n)
        if isinstance(coef, Factored) and not coef.zero_diagonal:
            rank = min(rank, max(coef.left.shape[1], 1))
        require_memory(48 * n * rank, f"SVDM at rank {rank:,}", n)
        found = _core.svdm(
            coef, rank, self.side == "v", 2 * float(self.alpha), self._clips(X), self._neighbors(n)
        )
        if not found.converged:
            warnings.warn(
                f"SVDM's singular vectors did not converge: the singular values around rank {rank} "
                "are too close. Try another rank.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return found.graph


class IPM(_PowerAffinity):
    """The inner product method: ``Wᵢⱼ = |cᵢ·cⱼ / (sᵢ sⱼ)| ** alpha``, with cᵢ row i of ``coef_``.

    It costs n³, or n² times the rank if the coefficients are held as factors.

    Parameters
    ----------
    alpha : float, default 2
    top_k : int, optional
        First keeps each sample's largest coefficients, as `SSM` does.
    norm : {"cosine", "data"}, default "cosine"
        sᵢ is ``‖cᵢ‖``, which makes the ratio a cosine, or ``‖xᵢ‖``, as Fu et al. print it. The
        cosine is the default because it reaches their accuracy.
    clip : bool or "auto", default False
        Counts negative inner products as zero instead of by their magnitude. "auto" is as in
        `SVDM`.
    n_neighbors : int, "auto" or None, default "auto"
        Makes W sparse: SM of each sample's largest weights. "auto" keeps all weights up to 10,000
        samples, and `top_k` (or else 50) of them beyond.
    """

    _rules: ClassVar[dict[str, Rule]] = {**_PowerAffinity._rules, "norm": one_of("cosine", "data")}

    def __init__(
        self,
        alpha: float = 2.0,
        top_k: int | None = None,
        norm: str = "cosine",
        clip: bool | Literal["auto"] = False,
        n_neighbors: int | Literal["auto"] | None = "auto",
    ) -> None:
        self.alpha = alpha
        self.top_k = top_k
        self.norm = norm
        self.clip = clip
        self.n_neighbors = n_neighbors

    def _build(
        self, coef: Matrix | Factored, X: MatrixLike | None, n_clusters: int | None
    ) -> Matrix:
        n = coef.shape[0]
        lengths = np.empty(0) if self.norm == "cosine" else self._data_lengths(X, n)
        graph = _core.ipm(coef, lengths, self.alpha, self._clips(X), self._neighbors(n))
        if self.norm == "data" and not np.isfinite(entries(graph).max(initial=0)):
            raise ValueError(
                "IPM's weights overflow with norm='data' on samples this short. Scale X up, "
                "lower alpha or use norm='cosine'."
            )
        return graph

    @staticmethod
    def _data_lengths(X: MatrixLike | None, n: int) -> Dense:
        if X is None:
            raise ValueError("IPM with norm='data' needs X.")
        samples, unit = in_safe_range(check_samples(X))
        if samples.shape[0] != n:
            raise ValueError(f"X has {samples.shape[0]} samples, but coef has {n}.")
        return unit * row_lengths(samples)
