"""A finished fit. What it can say beyond its labels is worked out when first asked for."""

from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import dense, entries, for_core, selection, take_rows
from subspan._data.completion import Completion, has_gaps
from subspan._data.preparation import Preparer
from subspan._data.samples import Samples, hashes_with_gaps, summarise
from subspan._fit.labelling import Labeller
from subspan._fit.request import Request
from subspan._fit.steps import Graph
from subspan._fit.workspace import Workspace
from subspan._model.compact import tempered
from subspan._model.describe import describe, keep_rows
from subspan._model.exemplars import find_exemplars
from subspan._model.model import Model
from subspan._model.new_rows import assign_rows, link_rows, relabel, vote
from subspan._model.subspaces import Subspaces
from subspan._model.voter import Voter
from subspan._protocols import Solved, Solver
from subspan._runtime.threads import run
from subspan._select.gaps import fit_completion
from subspan._select.members import Members
from subspan._select.plan import Plan
from subspan._select.quality import quality_of
from subspan._types import Dense, Integers, Matrix, Stored

# Where the model and the samples disagree, each is right about as often.
_SHARE_OF_THE_MODEL = 0.45


class Clusters:
    """The rows' coordinates, graph and labels. Of X itself it has only what `keep_rows` copies.

    Attributes
    ----------
    labels, sample_indices : ndarray
    graph : Graph
    """

    def __init__(
        self, workspace: Workspace, members: Members, plan: Plan, request: Request
    ) -> None:
        """The plan has its seed."""
        steps = plan.recipe, plan.size, plan.n_clusters
        self.solved = workspace.solution(*steps).solved
        self._labeller = workspace.labeller(*steps, request.self_loops)
        self.graph, self._search = self._labeller.graph, (plan.recipe.effort, plan.seed or 0)
        nodes, preparer, samples = self.graph.nodes, members.preparer, members.preparer.samples
        self._marks_outliers, self._rivals = request.outliers, plan.rivals
        self._screen = members.screen if request.outliers else None
        self._is_set_aside = preparer.is_set_aside()
        self._is_marked = self._is_set_aside & request.outliers
        self._assignment = assign_rows(
            preparer, nodes, self._labeller.labels(*self._search), self._is_marked
        )
        self._locator = preparer.locator(nodes.preparation)
        self._located = preparer.all_located(nodes.preparation)
        self._positions, self._hashes = samples.positions, samples.hashes
        self._hashed = np.arange(len(samples), dtype=np.int32)  # The distinct row of each hash.
        if members.gap_hashes is not None:
            self._hashes, self._hashed = members.gap_hashes, samples.positions.astype(np.int32)
        self._members, self._is_empty = preparer.members, samples.is_empty
        self._n_features: int = samples.X.shape[1]
        self._labels: Integers = np.where(self._is_marked, -1, self._assignment.labels)
        self.labels: Integers = self._labels[self._positions]
        self.sample_indices: Integers = samples.indices[nodes.rows]
        self._kept = keep_rows(samples, np.where(self._is_set_aside, 0, self._labels + 1))
        self._own_completion = members.completion
        # The default's solvers are quick and repeatable, so a pickle needs none of their results.
        self._solver = plan.recipe.representation if request.representation is None else None
        self.graph.forget_work()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out all that follows from the rest."""
        state = {
            name: value for name, value in vars(self).items() if not _is_cached(Clusters, name)
        }
        state["graph"] = Graph(replace(self.graph.nodes, X=np.empty((0, 0))), self.graph.weights)
        state["_labeller"] = (
            self._labeller.cut,
            self._labeller.n_clusters,
            self._labeller.self_loops,
        )
        state["_assignment"] = self._assignment._replace(voter=None)
        if self._solver is None:
            state["solved"] = self.solved
        if self._kept.is_whole:
            del state["_locator"], state["_located"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        nodes = self.graph.nodes
        if self._kept.is_whole:
            preparer = Preparer(Samples(self._kept.X), self._members)
            self._locator = preparer.locator(nodes.preparation)
            self._located = preparer.all_located(nodes.preparation)
        X = self._locator.stage_rows(take_rows(self._located.values, nodes.rows), nodes.preparation)
        self.graph = Graph(replace(nodes, X=X), self.graph.weights)
        self._labeller = Labeller(self.graph, *state["_labeller"])

    @cached_property
    def solved(self) -> Solved:
        """The fitted representation. It is solved again only after a pickle."""
        return cast("Solver", self._solver).solved(self.graph.nodes.X)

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
        return self._voted(X, self.filled(X), self._marks_outliers)

    def predict_proba(self, X: Stored) -> Dense:
        """The model's chances. Where it prefers another cluster than `predict`, the two share."""
        whole = self.filled(X)
        chances = self.model.predict_proba(whole)
        if has_gaps(X):
            chances = tempered(chances, self.model, self.completion, X)
        labels, best = self._voted(X, whole, marks_outliers=False), chances.argmax(axis=1)
        rows = np.flatnonzero((labels != best) & (labels < chances.shape[1]))
        both = chances[rows, labels[rows]] + chances[rows, best[rows]]
        chances[rows, best[rows]] = _SHARE_OF_THE_MODEL * both
        chances[rows, labels[rows]] = np.maximum(
            (1 - _SHARE_OF_THE_MODEL) * both, 1.01 * chances[rows].max(axis=1)
        )
        chances[rows] /= chances[rows].sum(axis=1, keepdims=True)
        return chances

    def filled(self, X: Stored) -> Stored:
        """X as it would be clustered."""
        return self.completion.fill(X) if self._own_completion or has_gaps(X) else X

    def _voted(self, X: Stored, whole: Stored, marks_outliers: bool) -> Integers:
        (hashes, _, peaks), by_hash = summarise(whole), self._by_hash
        hashes = hashes if whole is X else hashes_with_gaps(X)
        places = by_hash[np.searchsorted(self._hashes, hashes, sorter=by_hash) % len(by_hash)]
        labels = (self._labels if marks_outliers else self._assignment.labels)[self._hashed[places]]
        new = np.flatnonzero(self._hashes[places] != hashes)
        if len(new) == 0:
            return labels
        values = self._locator.locate(whole, new).values
        links = link_rows(self._voter, self._locator, self.graph.nodes, values, np.arange(len(new)))
        labels[new] = vote(links, self._assignment.node_labels)
        if marks_outliers:
            labels[new[peaks[new] == 0]] = -1
            if self._screen is not None:
                labels[new[self._screen.is_junk(whole, new)]] = -1
        return labels

    @cached_property
    def model(self) -> Model:
        """The mixture of Gaussians, and all that is read off it."""
        sizes = np.bincount(self.labels[self.labels >= 0]).astype(float)
        return describe(
            self._kept,
            self.graph.nodes.preparation,
            self._assignment.labels,
            sizes,
            ~self._is_set_aside,
            self._rivals,
            self._marks_outliers,
        )

    @cached_property
    def completion(self) -> Completion:
        """What filled the gaps of X, or else the same, fitted to whole rows."""
        return self._own_completion or fit_completion(self._kept.X, int(self.labels.max()) + 1)

    @cached_property
    def exemplars(self) -> list[Integers]:
        """Rows of X."""
        found = find_exemplars(self.graph, self._assignment.node_labels)
        return [self.sample_indices[nodes] for nodes in found]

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


def _is_cached(owner: type, name: str) -> bool:
    return isinstance(vars(owner).get(name), cached_property)
