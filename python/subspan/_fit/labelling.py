"""The last step: labels from a graph."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from subspan import _core
from subspan._data.arrays import centred, dense, for_core, in_safe_range, selection
from subspan._fit.flats import FlatSearch
from subspan._fit.recipe import Cut
from subspan._fit.steps import Graph
from subspan._runtime.threads import map_on_threads, run
from subspan._types import Dense, Integers, Matrix, Sparse
from subspan.spectral import cuts

# A node weighs as a cluster of its own if it stands for this many typical nodes' rows, and for this
# share of the mean cluster's.
_HEAVY_COUNT, _HEAVY_SHARE = 5, 0.25
# A search for communities costs about as much as this many starts of the refined cut.
_STARTS_PER_SEARCH = 4
# As shares of the mean cluster: a smaller part of a graph is strays, and a larger may need a cut.
_PART_SHARES = 0.1, 1.5
# Parts are compact if at most this share of the variance lies within them.
_MOST_PART_VARIANCE = 0.25


class Labeller:
    """Cuts one graph into some number of clusters, under any seed."""

    def __init__(self, graph: Graph, cut: Cut, n_clusters: int, self_loops: bool) -> None:
        self.graph, self.cut, self.self_loops = graph, cut, self_loops
        self.n_clusters = min(n_clusters, len(graph.nodes))
        self._vectors: Dense | None = None

    def vectors(self) -> Dense:
        """The graph's leading eigenvectors, one for each cluster."""
        if self._vectors is None:
            weights, has_loops = self._with_repeats()
            self._vectors = cuts.embedding(weights, self.n_clusters, has_loops).vectors
        return self._vectors

    def labels(self, effort: int, seed: int) -> Integers:
        """One label for each node."""
        nodes, k = self.graph.nodes, self.n_clusters
        if k in (1, len(nodes)):
            return np.arange(len(nodes), dtype=np.int32) % k
        found = np.empty(len(nodes), np.int32)
        found[nodes.order] = self._in_order(nodes.counts[nodes.order], effort, seed)
        return found

    def _in_order(self, counts: Dense, effort: int, seed: int) -> Integers:
        graph, k = self.graph, self.n_clusters
        if self.cut is Cut.COMPACT:
            return _kmeans(graph.nodes.X[graph.nodes.order], k, counts, effort, seed)
        if self.cut is Cut.FLAT:
            flats = FlatSearch(graph.nodes, k, k).find(effort, seed)
            if flats.n_flats:  # Otherwise the rows are too few, and the refined cut stands in.
                return flats.labels[graph.nodes.order]
        if (joined := self._joined_parts(counts, effort, seed)) is not None:
            return joined
        if self.cut is Cut.SPECTRAL:
            vectors = self.vectors()[graph.nodes.order]
            return cuts.cluster_directions(vectors, k, restarts=effort, seed=seed)
        lengths = graph.lengths() if self.cut is not Cut.MODULARITY else None
        return searched_cut(graph.in_order, self.cut, k, effort, seed, counts, lengths)

    def _joined_parts(self, counts: Dense, effort: int, seed: int) -> Integers | None:
        """If the graph falls into too many clusters, those that lie near each other join.

        No edge says which belong together, as every cut between them costs nothing.
        """
        nodes, k = self.graph.nodes, self.n_clusters
        if isinstance(self.graph.weights, np.ndarray) or not isinstance(nodes.X, np.ndarray):
            return None
        sizes = np.bincount(parts := self.graph.parts)
        least, most = (share * len(parts) / k for share in _PART_SHARES)
        if np.sum(sizes >= least) <= k or sizes.max() > most:
            return None
        masses: Dense = np.bincount(parts, counts).astype(float)
        rows = dense(in_safe_range(nodes.X[nodes.order])[0])
        centres = np.asarray(
            selection(parts, len(sizes)) @ ((counts / masses[parts])[:, None] * rows)
        )
        # Pieces of subspaces spread across each other, so their centres say nothing.
        if (
            np.var(rows - centres[parts], axis=0).sum()
            > _MOST_PART_VARIANCE * rows.var(axis=0).sum()
        ):
            return None
        return _kmeans(centres, k, masses, effort, seed)[parts]

    def _with_repeats(self) -> tuple[Matrix, bool]:
        """The weights, where a row that repeats enough to be a cluster is tied to its copies.

        Those ties are a loop. On a row that repeats less, one would only draw an eigenvector.
        """
        weights, counts = self.graph.weights, self.graph.nodes.counts
        if counts.max() < _HEAVY_COUNT:
            return weights, self.self_loops
        repeats = counts / np.median(counts)
        is_heavy = repeats >= max(
            _HEAVY_COUNT, _HEAVY_SHARE * float(repeats.sum()) / self.n_clusters
        )
        if not is_heavy.any():
            return weights, self.self_loops
        diagonal = weights.diagonal()
        degrees = weights.sum(axis=1) - diagonal
        loops = is_heavy * repeats * degrees.mean() - (0 if self.self_loops else diagonal)
        if isinstance(weights, np.ndarray):
            return weights + np.diag(loops.astype(weights.dtype)), True
        return for_core(csr_array(weights + diags_array(loops))), True


def _kmeans(rows: Matrix, k: int, counts: Dense, effort: int, seed: int) -> Integers:
    points = dense(centred(dense(in_safe_range(rows)[0])))
    return run(
        lambda: cuts.kmeans(points, k, weights=counts, restarts=effort, seed=seed).labels, "k-means"
    )


def searched_cut(
    graph: Sparse,
    cut: Cut,
    k: int,
    effort: int,
    seed: int,
    counts: Dense,
    lengths: Dense | None = None,
) -> Integers:
    """Communities if the cut is by modularity, and otherwise the refined cut."""
    if cut is Cut.MODULARITY:
        return run(lambda: _central_communities(graph, k, counts, effort, seed), "Cut")
    return run(
        lambda: cuts.refined_cut(
            graph, k, lengths=lengths, counts=counts, effort=effort, seed=seed
        ),
        "Cut",
    ).labels


def _central_communities(graph: Sparse, k: int, counts: Dense, effort: int, seed: int) -> Integers:
    """Of several searches, the one that agrees most with the others.

    They end at different resolutions, so their modularities cannot be compared.
    """
    runs = map_on_threads(
        lambda start: run(lambda: cuts.merge_communities(graph, k, k, counts=counts, seed=start)),
        range(seed, seed + max(effort // _STARTS_PER_SEARCH, 1)),
    )
    labels = [found.labels for found in runs]
    return labels[
        _core.rand_indices(np.array(labels)).sum(axis=1).argmax() if len(labels) > 2 else 0
    ]
