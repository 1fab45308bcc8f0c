"""The steps from prepared rows to a graph. A fit, the search and `compare` all run these."""

import time
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from subspan import _core
from subspan._data.arrays import for_core, in_safe_range, take_rows
from subspan._data.coefficients import Coefficients, Selection, thinned
from subspan._data.preparation import Preparation, Preparer
from subspan._protocols import GraphBuilder, Solved, Solver
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix, Sparse
from subspan.spectral import cuts

# Tight groups count as copies only if there are this many, in all and for each cluster.
_FEWEST_GROUPS, _GROUPS_PER_CLUSTER = 24, 3
# A pass over dense coefficients costs about the same for any number up to this.
_USUAL_SELECTION = 15


@dataclass(frozen=True, eq=False)
class Nodes:
    """The rows that the stages see: one of each group of near-copies.

    Attributes
    ----------
    preparation : Preparation
    X : matrix
        The prepared rows.
    rows : ndarray
        Their positions among the distinct rows.
    counts, order : ndarray
        As in `Subset`.
    subset : ndarray
        The distinct rows that the nodes were drawn from,
    of_subset : ndarray
        and the node that stands for each.
    """

    preparation: Preparation
    X: Matrix
    rows: Integers
    counts: Dense
    order: Integers
    subset: Integers
    of_subset: Integers

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_linear(self) -> bool:
        """See `Preparation.is_linear`."""
        return self.preparation.is_linear


def find_nodes(preparer: Preparer, preparation: Preparation, size: int, n_clusters: int) -> Nodes:
    """Prepare ``preparer.subset(size)``, and merge the rows that are then near-copies."""
    subset, X = preparer.subset(size), preparer.stage_rows(preparation, size)
    fewest = max(_FEWEST_GROUPS, _GROUPS_PER_CLUSTER * n_clusters)
    scaled = X if preparation.normalize else in_safe_range(X)[0]
    first = run(lambda: _core.near_copies(scaled, subset.order, preparation.is_linear, fewest))
    is_node = first == np.arange(len(first))
    node_of = (np.cumsum(is_node, dtype=np.int32) - 1)[first]
    kept = np.flatnonzero(is_node)
    return Nodes(
        preparation,
        take_rows(X, kept),
        subset.rows[kept],
        np.bincount(node_of, subset.counts).astype(float),
        node_of[subset.order[is_node[subset.order]]],
        subset.rows,
        node_of,
    )


@dataclass(frozen=True, eq=False)
class Solution:
    """A representation of some nodes, and how long it took."""

    nodes: Nodes
    solved: Solved
    seconds: float
    _largest: dict[bool, tuple[int, Coefficients]] = field(default_factory=dict)

    def coefficients(self, selection: Selection | None) -> Coefficients:
        """At least the selected coefficients. One pass over all serves every narrower selection."""
        if selection is None or isinstance(self.solved.coef, csr_array):
            return self.solved.coef
        if self._largest.get(selection.by_magnitude, (0,))[0] < selection.size:
            wider = Selection(max(selection.size, _USUAL_SELECTION), selection.by_magnitude)
            kept = run(lambda: thinned(self.solved.coef, wider), "Largest coefficients")
            self._largest[selection.by_magnitude] = wider.size, kept
        return self._largest[selection.by_magnitude][1]


def represent(nodes: Nodes, solver: Solver) -> Solution:
    """Express each node through the others."""
    start = time.perf_counter()
    return Solution(nodes, solver.solved(nodes.X), time.perf_counter() - start)


@dataclass(frozen=True, eq=False)
class Graph:
    """The weights between some nodes."""

    nodes: Nodes
    weights: Matrix

    @cached_property
    def in_order(self) -> Sparse:
        """The weights with the nodes in their own order, which random choices follow."""
        weights = self.weights
        if isinstance(weights, np.ndarray):
            require_memory(80 * weights.size, "A local search on a dense graph", len(weights))
            weights = for_core(csr_array(weights))
        return run(lambda: _core.permuted(weights, self.nodes.order))

    @cached_property
    def parts(self) -> Integers:
        """The connected component of each node of `in_order`."""
        # In a symmetric graph the strong components are the same, and need no transposed copy.
        return connected_components(self.in_order, connection="strong")[1]

    def forget_work(self) -> None:
        """Free what can be worked out again."""
        vars(self).pop("in_order", None)

    def lengths(self) -> Dense:
        """The distance that each stored entry of `in_order` spans."""
        X = in_safe_range(self.nodes.X[self.nodes.order])[0]
        return run(lambda: cuts.edge_lengths(self.in_order, X, self.nodes.is_linear))


def connect(solution: Solution, affinity: GraphBuilder, n_clusters: int) -> Graph:
    """Turn the coefficients into a graph."""
    coef = solution.coefficients(affinity.selection())
    return Graph(solution.nodes, affinity.graph_of(coef, solution.nodes.X, n_clusters))
