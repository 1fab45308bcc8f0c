"""Places the nodes of a graph in the plane, with openTSNE."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import dijkstra

from subspan._data.arrays import for_core, in_safe_range, selection
from subspan._runtime.extras import needs_extra
from subspan._runtime.threads import thread_count
from subspan._types import Dense, Integers, Matrix, Sparse
from subspan.affinity import SSM

# A larger graph is contracted to about this many nodes, with at least so many in each cluster.
_MOST_LANDMARKS, _LANDMARKS_PER_CLUSTER = 4000, 20
# The weak ties of a dense graph would outweigh its strong ones, so only these many are kept.
_STRONGEST_TIES = 15
_SMOOTHING_STEPS = 3


def lay_out(graph: Matrix, labels: Integers) -> Dense:
    """Two coordinates for each node. Each cluster, numbered from 0, starts in its own place."""
    random, graph = np.random.default_rng(0), in_safe_range(graph)[0]
    if isinstance(graph, np.ndarray) or graph.nnz > 4 * _STRONGEST_TIES * len(labels):
        graph = SSM(_STRONGEST_TIES).build(graph)
    edges = for_core(csr_array(graph))
    centres = _tsne(_contracted(edges, labels), random.normal(size=(labels.max() + 1, 2)))
    start = centres[labels] / (centres.std() or 1) + random.normal(0, 0.05, (len(labels), 2))
    if len(labels) <= _MOST_LANDMARKS:
        return _tsne(edges, start)

    is_inner = np.repeat(labels, np.diff(edges.indptr)) == labels[edges.indices]
    inner = edges.copy()
    inner.data *= is_inner
    inner.eliminate_zeros()
    landmarks, nearest = _landmarks(inner, labels, random)
    places = _tsne(_contracted(edges, nearest), start[landmarks])[nearest]
    # Each node moves from its landmark towards its neighbours in the cluster.
    step = _walk(inner)
    for _ in range(_SMOOTHING_STEPS):
        places += (step @ places - step.sum(axis=1)[:, None] * places) / 2
    return places


def _landmarks(
    inner: Sparse, labels: Integers, random: np.random.Generator
) -> tuple[Integers, Integers]:
    """Some nodes of each cluster, and for every node the position of the nearest among them."""
    sizes = np.bincount(labels)
    wanted = np.maximum(sizes * _MOST_LANDMARKS // len(labels), _LANDMARKS_PER_CLUSTER)
    wanted = np.minimum(wanted, sizes)
    clusters = np.split(np.argsort(labels, kind="stable"), sizes.cumsum()[:-1])
    landmarks = np.concatenate(
        [random.choice(nodes, n, replace=False) for nodes, n in zip(clusters, wanted, strict=True)]
    )
    sources = dijkstra(
        inner, indices=landmarks, return_predecessors=True, unweighted=True, min_only=True
    )[2]
    position = np.zeros(len(labels), int)
    position[landmarks] = np.arange(len(landmarks))
    # A node with no path to a landmark takes any of its cluster's.
    any_of_cluster = (wanted.cumsum() - wanted)[labels] + random.integers(wanted[labels])
    nearest = position[sources.clip(0)]
    nearest[sources < 0] = any_of_cluster[sources < 0]
    return landmarks, nearest


def _contracted(edges: Sparse, groups: Integers) -> Sparse:
    """The total weight between each two groups of nodes."""
    members = selection(groups, int(groups.max()) + 1)
    return csr_array(members @ edges @ members.T)


def _walk(edges: Sparse) -> Sparse:
    """The probabilities of a step to another node. A node with no edge has a row of zeros."""
    others = csr_array(edges - diags_array(edges.diagonal()))
    return csr_array(diags_array(1 / np.maximum(others.sum(axis=1), 1e-300)) @ others)


def _tsne(edges: Sparse, start: Dense) -> Dense:
    with needs_extra("plot", "plot.scatter"):
        from openTSNE import TSNEEmbedding
        from openTSNE.affinity import PrecomputedAffinities

    step = _walk(edges)
    if len(start) < 4 or not step.sum():
        return start
    # As in t-SNE itself, each node has the same total of attraction to give.
    attraction = PrecomputedAffinities(for_core(csr_array(step + step.T)))
    places = TSNEEmbedding(
        start * 1e-2, attraction, negative_gradient_method="bh", n_jobs=thread_count()
    )
    places = places.optimize(75, exaggeration=8, momentum=0.8)
    # More attraction than t-SNE's own 1 leaves clearer gaps, but shrinks small clusters to dots.
    exaggeration = float(np.clip(len(start) / 500, 1, 1.5))
    found = np.array(places.optimize(200, exaggeration=exaggeration, momentum=0.8))
    # A node with no edge is only ever pushed, and would leave the others a corner of the picture.
    # If there are many such nodes, they are the picture.
    tied = found[step.sum(axis=1) > 0]
    margin = 0.1 * np.ptp(tied, axis=0).max()
    clipped: Dense = found.clip(tied.min(axis=0) - margin, tied.max(axis=0) + margin)
    return clipped if len(tied) > 0.8 * len(found) else found
