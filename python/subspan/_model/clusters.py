"""What a fit of rows keeps. `Predictor` and `Diagnostics` work all else out from it."""

from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from subspan._data.arrays import take_rows
from subspan._data.preparation import Preparer
from subspan._data.samples import Samples
from subspan._fit.labelling import Labeller
from subspan._fit.request import Request
from subspan._fit.steps import Graph
from subspan._fit.workspace import Workspace
from subspan._model.kept import keep_rows
from subspan._model.new_rows import assign_rows
from subspan._model.voter import Voter
from subspan._protocols import Solved, Solver
from subspan._select.members import Members
from subspan._select.plan import Plan
from subspan._types import Integers


class Clusters:
    """The rows' coordinates, graph and labels. Of X itself it has only what `keep_rows` copies.

    Attributes
    ----------
    positions : ndarray
        For each row of X, its place among the distinct rows.
    sample_indices : ndarray
        The rows of X that are nodes of the graph.
    assignment, located, is_empty, is_set_aside
        Of the distinct rows.
    members : ndarray
        The distinct rows that the fit could rest on.
    hashes, hashed_rows : ndarray
        They recognise a row as the caller gave it, and name its distinct row.
    effort, seed : int
        Those of the cut.
    screen : Screen or None
        It finds junk among new rows, if outliers are marked.
    completion : Completion or None
        What filled the gaps of X, if it had any.
    """

    def __init__(
        self, workspace: Workspace, members: Members, plan: Plan, request: Request, seed: int
    ) -> None:
        steps = plan.recipe, plan.size, plan.n_clusters
        self.solved = workspace.solution(*steps).solved
        self.labeller = workspace.labeller(*steps, request.self_loops)
        self.graph, self.effort, self.seed = self.labeller.graph, plan.recipe.effort, seed
        nodes, preparer, samples = self.graph.nodes, members.preparer, members.preparer.samples
        self.marks_outliers, self.rivals = request.outliers, plan.rivals
        self.screen = members.screen if request.outliers else None
        self.completion = members.completion

        node_labels = self.labeller.labels(self.effort, seed)
        self.assignment = assign_rows(
            preparer, nodes, node_labels, plan.recipe.cut, request.outliers
        )
        self.positions, self.members = samples.positions, preparer.members
        self.sample_indices: Integers = samples.indices[nodes.rows]
        self.is_empty, self.is_set_aside = samples.is_empty, preparer.is_set_aside()
        self._locate(preparer)
        self.hashes, self.hashed_rows = samples.hashes, np.arange(len(samples), dtype=np.int32)
        if members.gap_hashes is not None:
            self.hashes, self.hashed_rows = members.gap_hashes, samples.positions.astype(np.int32)
        self.kept = keep_rows(samples, np.where(self.is_set_aside, 0, self.assignment.labels + 1))
        # The default's solvers are quick and repeatable, so a pickle needs none of their results.
        self._solver = plan.recipe.representation if request.representation is None else None
        self.graph.forget_work()

    def _locate(self, preparer: Preparer) -> None:
        self.locator = preparer.locator(self.graph.nodes.preparation)
        self.located = preparer.all_located(self.graph.nodes.preparation)

    def labels(self) -> Integers:
        """For each row of X, in a new array."""
        return self.assignment.marked_labels[self.positions]

    @cached_property
    def voter(self) -> Voter:
        """It links any prepared row to the nodes."""
        assignment = self.assignment
        return assignment.voter or Voter(
            self.graph.nodes, assignment.node_labels, self.labeller.cut
        )

    @cached_property
    def solved(self) -> Solved:
        """The fitted representation. It is solved again only after a pickle."""
        return cast(Solver, self._solver).solved(self.graph.nodes.X)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out all that follows from the rest."""
        state, labeller = vars(self).copy(), self.labeller
        state["graph"] = Graph(replace(self.graph.nodes, X=np.empty((0, 0))), self.graph.weights)
        state["labeller"] = labeller.cut, labeller.n_clusters, labeller.self_loops
        state["assignment"] = self.assignment._replace(voter=None)
        state.pop("voter", None)
        if self._solver is not None:
            state.pop("solved", None)
        if self.kept.is_whole:
            del state["locator"], state["located"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        nodes = self.graph.nodes
        if self.kept.is_whole:
            self._locate(Preparer(Samples(self.kept.X), self.members))
        X = self.locator.stage_rows(take_rows(self.located.values, nodes.rows), nodes.preparation)
        self.graph = Graph(replace(nodes, X=X), self.graph.weights)
        self.labeller = Labeller(self.graph, *state["labeller"])
