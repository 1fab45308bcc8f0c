"""Scores any labels without the truth, on graphs that do not depend on how they were found."""

import numpy as np

from subspan import _core
from subspan._fit.recipe import Recipe
from subspan._fit.request import open_request
from subspan._fit.steps import Graph, Nodes
from subspan._fit.workspace import Workspace
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._select.candidates import Candidates, Family
from subspan._select.criteria import cohesion
from subspan._select.crossing import ClearFlats, clear_flats
from subspan._select.members import find_members
from subspan._select.profile import Profile, has_unusual_rows
from subspan._select.trial import TRIAL_SEED, Trial, trial_size
from subspan._types import Integers, Stored

# A graph, and the labels that a cut of it gave its nodes.
_Reference = tuple[Graph, Integers]


class QualityGraphs:
    """See `subspan.metrics.cluster_quality`. The workspace may hold solves of the default."""

    def __init__(self, workspace: Workspace, profile: Profile) -> None:
        self._workspace, self._profile = workspace, profile
        self._references: dict[int, list[tuple[_Reference, _Reference]]] = {}
        self._flats: dict[int, ClearFlats | None] = {}

    def quality(self, labels: Integers) -> float:
        """For one label on each distinct row. Rows that were set aside do not count."""
        classes = np.zeros(len(labels), np.int32)
        rows = self._workspace.preparer.members
        found, classes[rows] = np.unique(labels[rows], return_inverse=True)
        if not 1 < len(found) < len(rows):
            return 0.0
        if len(found) not in self._references:
            self._references[len(found)] = self._cut_afresh(len(found))
        scores = [
            _cohesion(whole, classes)
            * np.sqrt(
                _agreement(whole.nodes, of_whole, classes)
                * _agreement(part.nodes, of_part, classes)
            )
            for (whole, of_whole), (part, of_part) in self._references[len(found)]
        ]
        return float(min(max([0, *scores, self._on_flats(classes, len(found))]), 1))

    def _on_flats(self, classes: Integers, n_clusters: int) -> float:
        """Where clear flats cross, they are the reference, as no graph can be."""
        if n_clusters not in self._flats:
            size = trial_size(len(self._workspace.preparer.members), open_request(), n_clusters)
            self._flats[n_clusters] = clear_flats(
                self._workspace, open_request(), self._profile, size, n_clusters, n_clusters + 1
            )
        clear = self._flats[n_clusters]
        if clear is None or not clear.are_fewer_than(n_clusters + 1):
            return 0.0
        return clear.found.certainty * _agreement(clear.nodes, clear.found.labels, classes)

    def _cut_afresh(self, n_clusters: int) -> list[tuple[_Reference, _Reference]]:
        """For each family, a cut of its graph, and another of its graph on a part of the rows."""
        workspace, profile = self._workspace, self._profile
        trial = Trial(workspace, open_request(), profile, n_clusters)
        candidates = Candidates(profile, open_request(), n_clusters, trial.size)
        families = (
            candidates.local() + candidates.planted() + candidates.linear() + candidates.motion()
        )
        if run(lambda: has_unusual_rows(trial.flatness.rows)):
            families += candidates.unequal()
        sizes = trial.size, max(int(constants.QUALITY_SHARE * trial.size), n_clusters)

        def cut(recipe: Recipe, size: int) -> _Reference:
            labeller = workspace.labeller(recipe, size, n_clusters, self_loops=False)
            return labeller.graph, labeller.labels(recipe.effort, TRIAL_SEED + 1)

        def on_family(family: Family) -> tuple[_Reference, _Reference] | None:
            try:
                return cut(family[0], sizes[0]), cut(family[0], sizes[1])
            except ValueError:  # A fit that is singular on this data says nothing of it.
                return None

        for size in sizes:
            workspace.share([family[0] for family in families], size, n_clusters)
        return [pair for pair in map_on_threads(on_family, families, "Quality") if pair]


def quality_of(X: Stored, labels: Integers, are_axes: bool = False) -> float:
    """For one label on each row of X. `are_axes` is as in `Profile`."""
    members = find_members(X, open_request())
    profile = Profile(members.preparer, 1.0, are_axes=True) if are_axes else members.profile
    graphs = QualityGraphs(Workspace(members.preparer), profile)
    return graphs.quality(labels[members.preparer.samples.indices])


def _agreement(nodes: Nodes, labels: Integers, classes: Integers) -> float:
    both = np.array([labels, classes[nodes.rows]])
    return max(float(run(lambda: _core.rand_indices(both))[0, 1]), 0.0)


def _cohesion(graph: Graph, classes: Integers) -> float:
    return cohesion(graph.in_order, classes[graph.nodes.rows[graph.nodes.order]])
