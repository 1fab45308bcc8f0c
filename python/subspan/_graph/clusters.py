"""A finished fit of a caller's graph."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import dense, in_safe_range, selection, take_columns
from subspan._data.labels import by_first_appearance
from subspan._data.samples import summarise
from subspan._fit.request import Request
from subspan._graph.checks import symmetrised
from subspan._graph.plan import count_clusters, plan_cut
from subspan._graph.ties import Ties, strongest
from subspan._hashes import HashIndex
from subspan._model.exemplars import find_exemplars
from subspan._runtime.threads import run
from subspan._table import Table
from subspan._types import Dense, Integers, Matrix


class GraphClusters:
    """The clusters of a square matrix of checked ties, to which it holds no reference.

    A node with no tie to another is left out of the cut. It joins the largest cluster, or gets -1
    if outliers are marked.

    Attributes
    ----------
    labels, sample_indices : ndarray
    count_evidence : Table
    parameters : dict
        The estimator's parameters that repeat the fit.
    """

    def __init__(self, given: Matrix, request: Request, seed: int) -> None:
        n, n_clusters = given.shape[0], request.n_clusters
        if (n_clusters or 1) > n:
            raise ValueError(f"n_clusters={n_clusters} is more than n_samples={n}.")
        self._request, self._seed, self._hashes = request, seed, summarise(given).hashes
        self._weights = symmetrised(given)
        nodes = self.sample_indices = _tied_nodes(self._weights)
        if len(nodes) == n:
            whole = Ties(self._weights)
        elif len(nodes):
            whole = Ties(take_columns(self._weights[nodes], nodes))
        elif n == 1:
            whole, self.sample_indices = Ties(self._weights), np.arange(1)
        else:
            raise ValueError("The affinity has no tie between two samples, so it has no clusters.")
        self.count_evidence = Table()
        if n_clusters is None:
            n_clusters, self.count_evidence = count_clusters(whole, request)
        n_clusters = min(n_clusters, len(whole))
        self._plan = plan_cut(whole, request, n_clusters)
        self.labels = self.labels_at(n_clusters)
        self.parameters: dict[str, object] = {
            "affinity": "precomputed",
            "n_init": self._plan.effort,
            "random_state": seed,
        }
        if request.n_clusters is None:
            self.parameters["n_clusters"] = n_clusters

    @property
    def fitted_graph(self) -> Matrix:
        """The graph that was cut, between the nodes `sample_indices`."""
        return self._plan.ties.weights

    def whole_graph(self) -> Matrix:
        """The caller's graph, averaged with its transpose."""
        return self._weights

    def labels_at(self, n_clusters: int) -> Integers:
        """Cut the same graph in the same way, into another number of clusters."""
        if n_clusters > len(self.sample_indices):
            raise ValueError(
                f"n_clusters={n_clusters} is more than the {len(self.sample_indices)} samples "
                "that have ties in the graph."
            )
        found = self._plan.labels(n_clusters, self._request, self._seed)
        filler = -1 if self._request.outliers else np.bincount(found).argmax()
        labels = np.full(len(self._hashes), filler, np.int32)
        labels[self.sample_indices] = found
        return by_first_appearance(labels)

    def predict(self, ties: Matrix) -> Integers:
        """The cluster with the largest share, or -1 for an outlier, which has no tie."""
        weights = self._weights_on_clusters(ties)
        labels = self._shares(ties, weights).argmax(axis=1).astype(np.int32)
        return np.where(weights.any(axis=1) | (not self._request.outliers), labels, -1)

    def predict_proba(self, ties: Matrix) -> Dense:
        """Each cluster's share of each row's ties. Where there are none, its share of the nodes."""
        return self._shares(ties, self._weights_on_clusters(ties))

    @property
    def calls(self) -> dict[str, Callable[[Matrix], Integers | Dense]]:
        """The estimator's calls on new rows that need no features.

        The distance to a cluster is the share of the ties that go elsewhere, and a row is the more
        usual the more weight ties it to the fitted samples.
        """
        return {
            "predict": self.predict,
            "predict_proba": self.predict_proba,
            "transform": lambda ties: 1 - self.predict_proba(ties),
            "score_samples": lambda ties: np.log(ties.sum(axis=1, dtype=np.float64) + 1e-300),
        }

    @cached_property
    def exemplars(self) -> list[Integers]:
        """Nodes of the graph that was cut."""
        labels, n = self.labels[self.sample_indices], len(self.sample_indices)
        return find_exemplars(self.fitted_graph, labels, np.ones(n), np.arange(n))

    def score(self, ties: Matrix) -> float:
        """The share of the rows' ties that go to their own clusters, from 0 at chance to 1."""
        weights = self._weights_on_clusters(ties)
        labels = self._shares(ties, weights).argmax(axis=1)
        return _beyond_chance(dense(selection(labels, weights.shape[1]) @ weights))

    @cached_property
    def quality(self) -> float:
        """`score` of the graph that was cut, without its loops."""
        members, graph = self._members[self.sample_indices], in_safe_range(self.fitted_graph)[0]
        loops = np.diag(members.T @ graph.diagonal())
        return _beyond_chance(members.T @ dense(graph @ members) - loops)

    @cached_property
    def embedding(self) -> Dense:
        """The leading eigenvectors. A node with no tie has zeros."""
        vectors = self._plan.ties.vectors(self._members.shape[1], self._request)
        embedding: Dense = selection(self.sample_indices, len(self.labels)) @ vectors
        return embedding

    @cached_property
    def confidence(self) -> Dense:
        """For each node."""
        labels, margins = self.labels[self.sample_indices], np.zeros(len(self.labels))
        graph = in_safe_range(self.fitted_graph)[0]
        margins[self.sample_indices] = run(lambda: _core.vote_margins(graph, labels, labels, True))
        return margins

    @cached_property
    def _members(self) -> csr_array[np.float64]:
        """The 0/1 matrix of nodes and clusters. A node with no tie is in none."""
        nodes, shape = self.sample_indices, (len(self.labels), int(self.labels.max()) + 1)
        return csr_array((np.ones(len(nodes)), (nodes, self.labels[nodes])), shape)

    def _weights_on_clusters(self, ties: Matrix) -> Dense:
        """Of the ties that count, in unit rows, whose sums neither overflow nor vanish."""
        reach = self._plan.reach
        kept = ties if reach is None else strongest(ties, reach, skip_diagonal=False)
        return dense(run(lambda: _core.unit_rows(kept)) @ self._members, np.float64)

    def _shares(self, ties: Matrix, weights: Dense) -> Dense:
        """A row that the fit saw keeps its label.

        The cut also weighs the clusters' sizes, so a node may be on the side of fewer ties.
        Such a node is tied to itself just strongly enough to stay there.
        """
        weights = np.where(weights.any(axis=1, keepdims=True), weights, self._members.sum(axis=0))
        hashes = summarise(ties).hashes
        nodes, is_seen = HashIndex(self._hashes).find(hashes)
        if np.array_equal(hashes, self._hashes):  # Nodes with equal rows then differ by position.
            nodes = np.arange(len(hashes))
        seen = np.flatnonzero(is_seen & (self.labels[nodes] >= 0))
        moved = seen[weights[seen].argmax(axis=1) != self.labels[nodes[seen]]]
        weights[moved, self.labels[nodes[moved]]] = (1 + 1e-6) * weights[moved].max(axis=1)
        shares: Dense = weights / weights.sum(axis=1, keepdims=True)
        return shares


def _tied_nodes(weights: Matrix) -> Integers:
    if isinstance(weights, np.ndarray):
        degrees = np.count_nonzero(weights, axis=1)
    else:
        degrees = np.diff(weights.indptr)
    return np.flatnonzero(degrees > (weights.diagonal() != 0))


def _beyond_chance(between: Dense) -> float:
    """Cohen's kappa of the weight from each cluster to each, but at least 0."""
    shares = between / (between.sum() or 1)
    chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float(np.clip((np.trace(shares) - chance) / max(1 - chance, 1e-12), 0, 1))
