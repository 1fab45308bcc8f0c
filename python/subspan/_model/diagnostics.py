"""What a fit says of its own rows."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import dense, entries, for_core, selection
from subspan._fit.labelling import Labeller
from subspan._fit.recipe import Cut
from subspan._model.clusters import Clusters
from subspan._model.exemplars import find_exemplars
from subspan._model.new_rows import relabel
from subspan._model.subspaces import Subspaces
from subspan._protocols import RepresentationLike
from subspan._runtime.threads import run
from subspan._select.quality import quality_of
from subspan._types import Dense, Integers, Matrix


class Diagnostics:
    """Each is worked out when it is first asked for, and is left out of a pickle."""

    def __init__(self, clusters: Clusters) -> None:
        self._clusters, self._assignment = clusters, clusters.assignment

    def __reduce__(self) -> tuple[type, tuple[Clusters]]:
        return Diagnostics, (self._clusters,)

    def labels_at(self, n_clusters: int) -> Integers:
        """Cut the same graph in the same way, into another number of clusters."""
        clusters, own = self._clusters, self._clusters.labeller
        if n_clusters > len(clusters.graph.nodes):
            raise ValueError(
                f"n_clusters={n_clusters} is more than the {len(clusters.graph.nodes)} distinct "
                "samples in the graph."
            )
        labeller = Labeller(clusters.graph, own.cut, n_clusters, own.self_loops)
        node_labels = labeller.labels(clusters.effort, clusters.seed)
        links, is_marked = self._assignment.links, self._assignment.is_marked
        return np.where(is_marked, -1, relabel(node_labels, links, is_marked))[clusters.positions]

    @property
    def representation(self) -> RepresentationLike:
        """Fitted on the nodes."""
        return self._clusters.solved.stage

    @property
    def fitted_graph(self) -> Matrix:
        """The graph that was cut."""
        return self._clusters.graph.weights

    def whole_graph(self) -> Matrix:
        """The graph between all rows of X. Its size is linear in the rows that are not nodes."""
        weights, positions = self.fitted_graph, self._clusters.positions
        if weights.shape[0] == (n := len(positions)):
            return weights
        place, links = selection(self._clusters.sample_indices, n), self._assignment.links
        if links is None:
            links = for_core(selection(np.arange(place.shape[1]), place.shape[1]))
        # A link counts as much as the mean edge.
        weight = entries(weights).sum() / max(int(np.count_nonzero(entries(weights))), 1) or 1.0
        outer = weight * (links[positions] - place) @ place.T
        whole = for_core(csr_array(place @ csr_array(weights) @ place.T + outer + outer.T))
        stays_dense = isinstance(weights, np.ndarray) and n <= 2 * len(weights)
        return dense(whole) if stays_dense else whole

    @cached_property
    def exemplars(self) -> list[Integers]:
        """Nodes of the graph that was cut."""
        nodes, labels = self._clusters.graph.nodes, self._assignment.node_labels
        return find_exemplars(self.fitted_graph, labels, nodes.counts, nodes.order)

    @cached_property
    def embedding(self) -> Dense:
        """For each row of X, the mean of its nodes' entries."""
        vectors, links = self._clusters.labeller.vectors(), self._assignment.links
        embedding: Dense = (vectors if links is None else links @ vectors)[self._clusters.positions]
        return embedding

    @cached_property
    def confidence(self) -> Dense:
        """For each row of X."""
        labels, node_labels, links, _, is_marked = self._assignment
        nodes = self._clusters.graph.nodes
        margins: Dense = np.empty(len(labels))
        if links is not None:
            margins = run(lambda: _core.vote_margins(links, node_labels, labels, False))
        # Where flats cross, the graph ties them to each other however sure the labels are.
        is_flat = self._clusters.labeller.cut is Cut.FLAT
        ties = for_core(self._clusters.voter.links(nodes.X)) if is_flat else self.fitted_graph
        of_nodes = run(lambda: _core.vote_margins(ties, node_labels, node_labels, not is_flat))
        # A node that is a cluster by itself has only its copies to be tied to.
        of_nodes[(np.bincount(node_labels)[node_labels] == 1) & (nodes.counts > 1)] = 1
        margins[nodes.subset] = of_nodes[nodes.of_subset]
        margins[self._clusters.is_empty | is_marked] = 0
        return margins[self._clusters.positions]

    @cached_property
    def subspaces(self) -> Subspaces:
        """Of the clusters. Near-copies, and rows that were set aside, have no say in them."""
        clusters, labels = self._clusters, self._assignment.labels
        nodes, n_features = clusters.graph.nodes, clusters.kept.X.shape[1]
        has_say = np.zeros(len(labels), np.int32)
        has_say[nodes.rows] = 1
        return Subspaces(
            clusters.locator, clusters.located, labels, has_say, nodes.is_linear, n_features
        )

    @cached_property
    def outlier_scores(self) -> Dense:
        """For each row of X. An empty row lies in every linear subspace, but belongs to none."""
        residuals = self.subspaces.residuals
        scores: Dense = np.where(self._clusters.is_empty, residuals.max(initial=1), residuals)
        return scores[self._clusters.positions]

    @cached_property
    def quality(self) -> float:
        """See `subspan.metrics.cluster_quality`."""
        clusters, rows = self._clusters, self._clusters.members
        points = clusters.locator.frame.points(clusters.located.values[rows])
        is_projected = clusters.graph.nodes.preparation.n_components is not None
        return quality_of(points, self._assignment.labels[rows], are_axes=is_projected)
