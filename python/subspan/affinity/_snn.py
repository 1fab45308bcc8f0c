from typing import ClassVar, cast

from subspan import _core
from subspan._data.coefficients import Factored, Selection
from subspan._data.parameters import COUNT, FLAG, Rule
from subspan._types import Matrix, MatrixLike, Sparse
from subspan.affinity._base import Affinity


class SNN(Affinity):
    """Shared neighbours: two samples are tied if `SSM`'s graph ties them to the same others.

    Each sample's ties in ``SSM(k, positive, norm="l1")`` form a vector, with its strongest tie
    also to itself. It keeps its largest squared cosines to the other vectors, scaled to sum to one,
    and W is SM of those. A stray coefficient has few ties in common, so it drops out. W is sparse.
    To keep the cost linear, two samples that share nothing but hubs, of over a thousand ties each,
    may be overlooked.

    Parameters
    ----------
    k : int, default 15
        The coefficients that each sample keeps.
    n_neighbors : int, default 7
        The cosines that each sample keeps.
    positive : bool, default False
        Keeps the largest positive coefficients instead of the largest magnitudes.
    """

    _rules: ClassVar[dict[str, Rule]] = {"k": COUNT, "n_neighbors": COUNT, "positive": FLAG}

    def __init__(self, k: int = 15, n_neighbors: int = 7, positive: bool = False) -> None:
        self.k = k
        self.n_neighbors = n_neighbors
        self.positive = positive

    def selection(self) -> Selection:
        return Selection(int(self.k), by_magnitude=not self.positive)

    def _is_dense(self, n: int, sparse_coef: bool) -> bool:
        return 4 * max(int(self.k), int(self.n_neighbors)) > n

    def _build(
        self, coef: Matrix | Factored, X: MatrixLike | None, n_clusters: int | None
    ) -> Matrix:
        return _core.snn(cast(Sparse, coef), self.n_neighbors)
