"""A finished fit. What it can say beyond its labels is worked out when first asked for."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import dense, entries, for_core, selection
from subspan._data.samples import summarise
from subspan._fit.labelling import Labeller
from subspan._model.new_rows import assign_rows, link_rows, relabel, vote
from subspan._model.subspaces import Subspaces
from subspan._model.voter import Voter
from subspan._runtime.threads import run
from subspan._select.members import Members
from subspan._select.quality import quality_of
from subspan._types import Dense, Integers, Matrix, Stored


class Clusters:
    """The rows' coordinates, graph and labels. It holds no reference to X.

    Attributes
    ----------
    labels, sample_indices : ndarray
    graph : Graph
    """

    def __init__(
        self, members: Members, labeller: Labeller, effort: int, seed: int, marks_outliers: bool
    ) -> None:
        self.graph, self._labeller, self._search = labeller.graph, labeller, (effort, seed)
        nodes, preparer, samples = self.graph.nodes, members.preparer, members.preparer.samples
        self._marks_outliers, self._screen = (
            marks_outliers,
            members.screen if marks_outliers else None,
        )
        self._is_marked = preparer.is_set_aside() & marks_outliers
        self._assignment = assign_rows(
            preparer, nodes, labeller.labels(effort, seed), self._is_marked
        )
        self._locator = preparer.locator(nodes.preparation)
        self._located = preparer.all_located(nodes.preparation)
        self._positions, self._hashes = samples.positions, samples.hashes
        self._members, self._is_empty = preparer.members, samples.is_empty
        self._n_features: int = samples.X.shape[1]
        self._labels: Integers = np.where(self._is_marked, -1, self._assignment.labels)
        self.labels: Integers = self._labels[self._positions]
        self.sample_indices: Integers = samples.indices[nodes.rows]
        self.graph.forget_work()

    def labels_at(self, n_clusters: int) -> Integers:
        """Cut the same graph in the same way, into another number of clusters."""
        if n_clusters > len(self.graph.nodes):
            raise ValueError(
                f"n_clusters={n_clusters} is more than the {len(self.graph.nodes)} distinct "
                "samples in the graph."
            )
        labeller = Labeller(self.graph, self._labeller.cut, n_clusters, self._labeller.self_loops)
        labels = relabel(labeller.labels(*self._search), self._assignment.links, self._is_marked)
        return np.where(self._is_marked, -1, labels)[self._positions]

    def predict(self, X: Stored) -> Integers:
        """A row that the fit saw keeps its label, and any other takes a vote."""
        (hashes, _, peaks), by_hash = summarise(X), self._by_hash
        places = by_hash[np.searchsorted(self._hashes, hashes, sorter=by_hash) % len(by_hash)]
        labels, new = self._labels[places], np.flatnonzero(self._hashes[places] != hashes)
        if len(new) == 0:
            return labels
        values = self._locator.locate(X, new).values
        links = link_rows(self._voter, self._locator, self.graph.nodes, values, np.arange(len(new)))
        labels[new] = vote(links, self._assignment.node_labels)
        if self._marks_outliers:
            labels[new[peaks[new] == 0]] = -1
        if self._screen is not None:
            labels[new[self._screen.is_junk(X, new)]] = -1
        return labels

    def whole_graph(self) -> Matrix:
        """The graph between all rows of X. Its size is linear in the rows that are not nodes."""
        weights, n = self.graph.weights, len(self._positions)
        if len(self.graph.nodes) == n:
            return weights
        place, links = selection(self.sample_indices, n), self._assignment.links
        if links is None:
            links = for_core(selection(np.arange(place.shape[1]), place.shape[1]))
        # A link counts as much as the mean edge.
        weight = entries(weights).sum() / max(np.count_nonzero(entries(weights)), 1) or 1.0
        outer = weight * (links[self._positions] - place) @ place.T
        whole = for_core(csr_array(place @ csr_array(weights) @ place.T + outer + outer.T))
        stays_dense = isinstance(weights, np.ndarray) and n <= 2 * len(weights)
        return dense(whole) if stays_dense else whole

    @cached_property
    def embedding(self) -> Dense:
        """For each row of X, the mean of its nodes' entries."""
        vectors, links = self._labeller.vectors(), self._assignment.links
        embedding: Dense = (vectors if links is None else links @ vectors)[self._positions]
        return embedding

    @cached_property
    def confidence(self) -> Dense:
        """For each row of X."""
        nodes, (labels, node_labels, links, _) = self.graph.nodes, self._assignment
        margins: Dense = np.empty(len(labels))
        if links is not None:
            margins = run(lambda: _core.vote_margins(links, node_labels, labels, False))
        of_nodes = run(
            lambda: _core.vote_margins(self.graph.weights, node_labels, node_labels, True)
        )
        # A node that is a cluster by itself has only its copies to be tied to.
        of_nodes[(np.bincount(node_labels)[node_labels] == 1) & (nodes.counts > 1)] = 1
        margins[nodes.subset] = of_nodes[nodes.of_subset]
        margins[self._is_empty | self._is_marked] = 0
        return margins[self._positions]

    @cached_property
    def subspaces(self) -> Subspaces:
        """Of the clusters. Near-copies, and rows that were set aside, have no say in them."""
        nodes, labels = self.graph.nodes, self._assignment.labels
        has_say = np.zeros(len(labels), np.int32)
        has_say[nodes.rows] = 1
        return Subspaces(
            self._locator, self._located, labels, has_say, nodes.is_linear, self._n_features
        )

    @cached_property
    def outlier_scores(self) -> Dense:
        """For each row of X. An empty row lies in every linear subspace, but belongs to none."""
        residuals = self.subspaces.residuals
        scores: Dense = np.where(self._is_empty, max(residuals.max(), 1), residuals)
        return scores[self._positions]

    @cached_property
    def quality(self) -> float:
        """See `subspan.metrics.cluster_quality`."""
        points = self._locator.frame.points(self._located.values[self._members])
        return quality_of(points, self._assignment.labels[self._members])

    @cached_property
    def _by_hash(self) -> Integers:
        return np.argsort(self._hashes)

    @cached_property
    def _voter(self) -> Voter:
        return self._assignment.voter or Voter(self.graph.nodes, self._assignment.node_labels)
