"""Labels from a graph: k-means on its eigenvectors, and then a lower cut if asked."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from subspan import _core, spectral
from subspan._data.arrays import in_safe_range, row_lengths
from subspan._data.checks import check_matrix
from subspan._data.labels import by_first_appearance
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix, Sparse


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
    """Labels one graph under any seed, with `_core.refine_labels`."""

    def __init__(self, graph: Matrix, layout: Layout) -> None:
        if isinstance(graph, np.ndarray):
            require_memory(80 * graph.size, "refine=True on a dense graph", len(graph))
        self._order = np.argsort(layout.keys)
        self._graph = _sparse(_sparse(graph)[self._order][:, self._order])
        self._lengths = _edge_lengths(self._graph, self._order, layout)

    def labels(self, vectors: Dense, n_init: int, seed: int) -> Integers:
        """Cluster an embedding, and lower the cut in `n_init` cycles."""
        start = spectral.assign_labels(vectors[self._order], vectors.shape[1], n_init, seed)
        options = self._graph, self._lengths, start.astype(float), n_init, seed
        found = run(lambda: _core.refine_labels(*options))
        return by_first_appearance(found[np.argsort(self._order)])


def _sparse(graph: Matrix) -> Sparse:
    return csr_array(check_matrix(csr_array(graph), "the affinity"))


def _edge_lengths(graph: Sparse, order: Integers, layout: Layout) -> Dense:
    """For a graph whose node i is sample ``order[i]``."""
    starts, ends = np.repeat(order, np.diff(graph.indptr)), order[graph.indices]
    if layout.gram is None:
        X = check_matrix(in_safe_range(layout.X)[0][order], "X")
        products, squares = run(lambda: _core.edge_products(graph, X)), row_lengths(X) ** 2
        squares = squares[np.argsort(order)]
    else:
        products, squares = layout.gram[starts, ends], layout.gram.diagonal()
    products = np.abs(products) if layout.is_unit else products
    lengths: Dense = np.sqrt(np.maximum(squares[starts] + squares[ends] - 2 * products, 0))
    return lengths
