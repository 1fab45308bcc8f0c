"""Labels from graphs and points, for callers within the package.

Nothing here checks or copies its input. A graph is a canonical, symmetric CSR array of non-negative
float64 weights with int32 indices, and its diagonal is ignored. Other arrays are contiguous, and
float64 unless stated. Labels are int32 from 0, numbered in no particular order. Call these within
`subspan._runtime.threads.run`, which supplies the threads and lets Ctrl-C through.
"""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from subspan import _core
from subspan._data.arrays import dense, entries
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix, Sparse

# The toll is the weight of `refined_cut`'s penalty on small clusters. It was measured on faces,
# objects, digits, cells, text and spectra. A higher toll splits and merges classes to even out
# their sizes, and a lower one gives clusters to groups of strays.
TOLL = 0.07
_FEWER_COMPONENTS = "Ask for fewer, or use SubspaceClustering with refine=True, which needs none."


class Cut(NamedTuple):
    """Labels, the value that `refined_cut` reached with them, and the toll in that value."""

    labels: Integers
    objective: float
    toll: float


class KMeans(NamedTuple):
    """Labels, their centres in rows, and the weighted sum of squared distances to those."""

    labels: Integers
    centres: Dense
    cost: float


class Eigenvectors(NamedTuple):
    """Falling eigenvalues, their vectors in columns, and whether those met the tolerance."""

    values: Dense
    vectors: Dense
    converged: bool


def refined_cut(
    graph: Sparse,
    n_clusters: int,
    *,
    lengths: Dense | None = None,
    counts: Dense | None = None,
    effort: int = 20,
    seed: int = 0,
    toll: float = TOLL,
) -> Cut:
    """Lower ``Σ cut / mass + toll / (n_clusters * share)`` over the clusters.

    A cluster's share is its part of the graph's volume. Its mass is its volume too, but less where
    the samples lie densely. There are exactly `n_clusters` clusters, given that many nodes.

    The search needs no eigenvectors. It merges neighbours into ever coarser graphs, divides the
    coarsest, and moves nodes between clusters on the way back. Several starts are then combined.

    Parameters
    ----------
    graph : CSR array
    n_clusters : int
    lengths : ndarray, optional
        One for each stored entry, as from `edge_lengths`. By default all are equal.
    counts : ndarray, optional
        How many identical rows each node stands for. They multiply its mass and its share.
    effort : int
        How many independent starts are combined.
    seed : int
    toll : float
        What a cluster of the mean size pays. A sixteenth of it is also tried, and is taken if it
        halves ``Σ cut / mass``, as it does when the clusters are clear but unequal.
    """
    found = _core.refined_cut(graph, n_clusters, lengths, counts, effort, toll, seed)
    return Cut(found.labels, found.objective, found.toll)


def conductances(graph: Sparse, labels: Integers) -> Dense:
    """For each label, the weight that leaves its cluster over its volume, or 0 without edges."""
    return _core.conductances(graph, labels)


def split_conductances(graph: Sparse, labels: Integers) -> Dense:
    """For each label, how easily its cluster's own subgraph falls in two.

    That is the weight between the halves over the smaller one's volume, which is at least a tenth
    of the whole. A cluster with no such halves, or with no edge, gets 1.
    """
    return _core.split_conductances(graph, labels)


def communities(
    graph: Sparse, resolution: float = 1.0, *, counts: Dense | None = None, seed: int = 0
) -> Integers:
    """Find connected clusters of high `modularity`. A node with no edge is alone in its own."""
    return _core.communities(graph, resolution, counts, seed)


class Hierarchy(NamedTuple):
    """Labels, and for each number c, the merge of c + 1 clusters into c.

    Modularity gains from that merge below its resolution, which is infinite if there were never
    that many clusters. Its share is that of the lighter cluster in all the mass.
    """

    labels: Integers
    resolutions: Dense
    shares: Dense


def merge_communities(
    graph: Sparse, finest: int, coarsest: int, *, counts: Dense | None = None, seed: int = 0
) -> Hierarchy:
    """Find at least `finest` communities, and merge them by average linkage into `coarsest`."""
    found = _core.merge_communities(graph, counts, finest, coarsest, seed)
    return Hierarchy(found.labels, found.resolutions, found.shares)


def modularity(
    graph: Sparse, labels: Integers, resolution: float = 1.0, *, counts: Dense | None = None
) -> float:
    """``Σ weight within / volume − resolution * share²``, where `counts` multiply the shares."""
    return _core.modularity(graph, labels, resolution, counts)


def edge_lengths(graph: Sparse, X: Matrix, is_unit: bool) -> Dense:
    """The distance between the rows of each stored entry. With `is_unit`, −x is the same as x.

    X is dense, in float32 or float64, or canonical CSR.
    """
    return _core.edge_lengths(graph, X, is_unit)


def kmeans(
    points: Dense,
    n_clusters: int,
    *,
    weights: Dense | None = None,
    restarts: int = 10,
    seed: int = 0,
) -> KMeans:
    """Euclidean k-means on float32 or float64 rows, whose weights are positive.

    A cluster is empty only if there are too few distinct rows.
    """
    found = _core.kmeans(points, n_clusters, weights, restarts, seed)
    return KMeans(found.labels, found.centres, found.cost)


def eigenvectors(graph: Matrix, count: int, self_loops: bool = False) -> Eigenvectors:
    """`subspan.spectral.embed` with no warning, and checks of memory alone."""
    n, block = graph.shape[0], count + count // 4 + 12
    # The solver holds about five blocks of vectors, their overlaps, and the normalised graph.
    size = 8 * block * (5 * n + 6 * block) + entries(graph).nbytes
    require_memory(size, f"An embedding in {count:,} components", n, _FEWER_COMPONENTS)
    found = _core.spectral_embedding(graph, count, self_loops)
    return Eigenvectors(found.values, found.vectors, found.converged)


def embedding(graph: Matrix, count: int, self_loops: bool) -> Eigenvectors:
    """`eigenvectors`, with a progress bar and a warning. It needs no `run` around it."""
    found = run(lambda: eigenvectors(graph, count, self_loops), "Eigenvectors")
    if not found.converged:
        warnings.warn(
            "The graph's eigenvectors did not converge: its leading eigenvalues are too close.",
            ConvergenceWarning,
            stacklevel=3,
        )
    return found


def cluster_directions(
    vectors: Matrix, n_clusters: int, *, restarts: int = 20, seed: int = 0
) -> Integers:
    """`subspan.spectral.assign_labels` with no checks. It needs no `run` around it."""
    n, width = vectors.shape
    # The points in float64 and at unit length, and the centres and labels of up to 64 runs.
    floats = 2 * n * width + min(restarts, 64) * (2 * n_clusters * width + n)
    require_memory(8 * floats, f"k-means on {width:,} components", n, _FEWER_COMPONENTS)
    points = dense(vectors, np.float64)
    return run(lambda: _core.cluster_directions(points, n_clusters, restarts, seed), "k-means")
