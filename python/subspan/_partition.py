"""Labels from a graph: k-means on its eigenvectors, and then a lower cut if asked."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from subspan._data.arrays import in_safe_range
from subspan._data.checks import check_matrix
from subspan._data.labels import by_first_appearance
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix, Sparse
from subspan.spectral import cuts


class Layout(NamedTuple):
    """Where a graph's samples lie.

    Attributes
    ----------
    X : matrix
    is_unit : bool
        Whether the rows are directions, so that x and −x are the same point.
    keys : ndarray
        Random choices follow the order of these, so the order of the rows does not matter.
    gram : ndarray or None
        ``X @ X.T``, if it is at hand.
    """

    X: Matrix
    is_unit: bool
    keys: Dense
    gram: Dense | None = None


class Refiner:
    """Labels one graph under any seed, with `cuts.refined_cut`."""

    def __init__(self, graph: Matrix, layout: Layout) -> None:
        if isinstance(graph, np.ndarray):
            require_memory(80 * graph.size, "refine=True on a dense graph", len(graph))
        self._order = np.argsort(layout.keys)
        self._graph = _sparse(_sparse(graph)[self._order][:, self._order])
        self._lengths = _edge_lengths(self._graph, self._order, layout)

    def labels(self, vectors: Dense, n_init: int, seed: int) -> Integers:
        """Lower the cut from `n_init` starts, into as many clusters as there are vectors."""
        k, lengths = vectors.shape[1], self._lengths
        found = run(
            lambda: cuts.refined_cut(self._graph, k, lengths=lengths, effort=n_init, seed=seed)
        ).labels
        return by_first_appearance(found[np.argsort(self._order)])


def _sparse(graph: Matrix) -> Sparse:
    return csr_array(check_matrix(csr_array(graph), "the affinity"))


def _edge_lengths(graph: Sparse, order: Integers, layout: Layout) -> Dense:
    """For a graph whose node i is sample ``order[i]``."""
    X = check_matrix(in_safe_range(layout.X)[0][order], "X")
    return run(lambda: cuts.edge_lengths(graph, X, layout.is_unit))
