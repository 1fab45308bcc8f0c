"""A caller's graph in the forms that are cut."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import entries, for_core
from subspan._fit.labelling import searched_cut
from subspan._fit.recipe import Cut
from subspan._fit.request import Request
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._types import Dense, Integers, Matrix, Sparse
from subspan.spectral import cuts


class Ties:
    """Symmetric weights between nodes. Nothing here depends on whether they are stored densely."""

    def __init__(self, weights: Matrix) -> None:
        self.weights = weights

    def __len__(self) -> int:
        return int(self.weights.shape[0])

    @cached_property
    def _mean_degree(self) -> float:
        loops = np.count_nonzero(self.weights.diagonal())
        return float(np.count_nonzero(entries(self.weights)) - loops) / len(self)

    @property
    def is_full(self) -> bool:
        """Whether most pairs are tied, as in a kernel."""
        return 2 * self._mean_degree > len(self)

    @property
    def is_crowded(self) -> bool:
        """Whether a node has so many ties that its weak ones may outweigh its strong ones."""
        return self.is_full or self._mean_degree > constants.CROWDED_DEGREE

    @property
    def sparse(self) -> Sparse:
        """The weights as the local searches read them."""
        if isinstance(self.weights, np.ndarray):
            size = 60 * self._mean_degree * len(self)
            require_memory(size, "A local search on a dense graph", len(self), "Use refine=False.")
            return for_core(csr_array(self.weights))
        return self.weights

    def thinned(self, reach: int) -> Ties | None:
        """The graph of each node's `reach` strongest ties, or None if that keeps most ties."""
        kept = strongest(self.weights, reach, skip_diagonal=True)
        if 2 * kept.nnz > self._mean_degree * len(self):
            return None
        return Ties(run(lambda: _core.sm(_in_shares(kept))))

    def vectors(self, n_clusters: int, request: Request) -> Dense:
        """The leading eigenvectors: one for each cluster, or more if more were asked for."""
        count = min(max(request.preparation.get("n_components") or 0, n_clusters), len(self))
        return cuts.embedding(self.weights, count, request.self_loops).vectors

    def labels(self, cut: Cut, k: int, request: Request, effort: int, seed: int) -> Integers:
        """One label for each node."""
        if k in (1, len(self)):
            return np.arange(len(self), dtype=np.int32) % k
        if cut is Cut.SPECTRAL:
            return cuts.cluster_directions(self.vectors(k, request), k, restarts=effort, seed=seed)
        return searched_cut(self.sparse, cut, k, effort, seed, np.ones(len(self)))


def strongest(ties: Matrix, reach: int, skip_diagonal: bool) -> Sparse:
    """Each row's `reach` largest entries, and all that equal the last of them.

    Without those, the order of the nodes would choose among equal ties.
    """
    largest = run(lambda: _core.top_k(ties, reach, False, skip_diagonal))
    floors, has_ties = np.full(ties.shape[0], np.inf), np.diff(largest.indptr) > 0
    floors[has_ties] = np.minimum.reduceat(largest.data, largest.indptr[:-1][has_ties])
    columns: Integers
    if isinstance(ties, np.ndarray):
        rows, columns = np.nonzero(ties >= floors.astype(ties.dtype)[:, None])
        values = ties[rows, columns]
    else:
        rows = np.repeat(np.arange(ties.shape[0]), np.diff(ties.indptr))
        is_strong = ties.data >= floors[rows]
        rows, columns, values = rows[is_strong], ties.indices[is_strong], ties.data[is_strong]
    is_kept = (rows != columns) | (not skip_diagonal)
    return for_core(csr_array((values[is_kept], (rows[is_kept], columns[is_kept])), ties.shape))


def _in_shares(ties: Sparse) -> Sparse:
    """Each row over its sum."""
    shares = run(lambda: _core.unit_rows(ties))  # Their sums neither overflow nor vanish.
    assert not isinstance(shares, np.ndarray)
    shares.data /= np.repeat(np.maximum(shares.sum(axis=1), 1), np.diff(shares.indptr))
    return shares
