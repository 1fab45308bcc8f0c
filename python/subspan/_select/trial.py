"""Runs candidates on some rows, by the steps that a fit runs, and scores them together."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subspan import _core
from subspan._fit.recipe import Cut, Recipe
from subspan._fit.request import Request
from subspan._fit.steps import Graph
from subspan._fit.workspace import Workspace
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._select.candidates import Family
from subspan._select.criteria import Flatness, are_round, separation
from subspan._select.profile import Profile
from subspan._types import Dense, Integers

TRIAL_SEED = 0
# Below this many rows, threads spend longer waiting for the interpreter than they save.
_FEWEST_ROWS_FOR_THREADS = 200


def trial_size(n_members: int, request: Request, n_clusters: int) -> int:
    """How many rows candidates are tried on."""
    wanted = max(constants.TRIAL_ROWS, constants.TRIAL_ROWS_PER_CLUSTER * n_clusters)
    limit = request.max_samples if isinstance(request.max_samples, int) else wanted
    return min(wanted, n_members, limit)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A recipe's label for each row of the trial, and the criteria that need no other outcome."""

    recipe: Recipe
    family: Family
    labels: Integers
    flatness: float
    separation: float
    is_round: bool


@dataclass(frozen=True)
class Scores:
    """For each outcome of a trial.

    Attributes
    ----------
    agreement : ndarray
        The mean adjusted Rand index with the other graph cuts of its family. Real clusters survive
        a change of graph, and accidents do not.
    votes : ndarray
        The weight of its vote, of which the heaviest is 1.
    consensus : ndarray
        The mean adjusted Rand index with all outcomes, weighted by their votes.
    total : ndarray
    """

    agreement: Dense
    votes: Dense
    consensus: Dense
    total: Dense


class Trial:
    """The outcomes so far, on ``preparer.subset(size)``. A candidate that fails is left out."""

    def __init__(
        self, workspace: Workspace, request: Request, profile: Profile, n_clusters: int
    ) -> None:
        self.workspace, self.n_clusters = workspace, n_clusters
        self._profile, self._self_loops = profile, request.self_loops
        # An estimated number of clusters has counted the fragments too.
        self._fullness = constants.SCORE_FULLNESS if request.n_clusters else 0.0
        self.size = trial_size(len(workspace.preparer.members), request, n_clusters)
        self.outcomes: list[Outcome] = []
        self.errors: list[Exception] = []
        self._tried: set[Recipe] = set()

    @cached_property
    def flatness(self) -> Flatness:
        """On the same rows for every candidate."""
        rows = self.workspace.preparer.stage_rows(self._profile.directions(), self.size)
        return Flatness(rows, self._profile.is_thin(self.n_clusters))

    def run(self, families: Sequence[Family], count: int | None = None) -> None:
        """Try each family's first `count` recipes, or all, but for those that were tried before."""
        tasks = [(f, [r for r in f[:count] if r not in self._tried]) for f in families]
        tasks = [task for task in tasks if task[1]]
        self._tried.update(recipe for _, recipes in tasks for recipe in recipes)
        self.workspace.share([recipes[0] for _, recipes in tasks], self.size, self.n_clusters)
        _ = self.flatness
        if self.size < _FEWEST_ROWS_FOR_THREADS or len(tasks) < 2:
            parts = run(lambda: [self._run_family(task) for task in tasks])
        else:
            parts = map_on_threads(self._run_family, tasks, "Candidates")
        self.outcomes += [outcome for part in parts for outcome in part]

    def _run_family(self, task: tuple[Family, list[Recipe]]) -> list[Outcome]:
        family, outcomes = task[0], []
        for recipe in task[1]:
            try:
                outcomes.append(self.outcome(recipe, family))
            except CancelledError:
                raise
            except Exception as error:  # A caller's own stage may raise anything.
                self.errors.append(error)
        return outcomes

    def outcome(self, recipe: Recipe, family: Family) -> Outcome:
        """Try one recipe, without adding it to `outcomes`."""
        labeller = self.workspace.labeller(recipe, self.size, self.n_clusters, self._self_loops)
        labels, graph = labeller.labels(recipe.effort, TRIAL_SEED), labeller.graph
        is_position = recipe.cut is Cut.COMPACT and not recipe.preparation.normalize
        of_rows = labels[graph.nodes.of_subset]
        return Outcome(
            recipe,
            family,
            of_rows,
            self.flatness.of(of_rows),
            separation(graph, labels),
            is_position and are_round(graph.nodes, labels),
        )

    def best(self, totals: Dense) -> Outcome:
        """An earlier candidate wins ties, so rounding does not choose between equal ones."""
        return self.outcomes[int(totals.round(6).argmax())]

    def graph_and_labels(self, outcome: Outcome) -> tuple[Graph, Integers]:
        """An outcome's graph, and the labels of its nodes."""
        graph = self.workspace.graph(outcome.recipe, self.size, self.n_clusters)
        labels = np.empty(len(graph.nodes), np.int32)
        labels[graph.nodes.of_subset] = outcome.labels
        return graph, labels

    def rand_indices(self) -> Dense:
        """The adjusted Rand index of each pair of outcomes."""
        return run(lambda: _core.rand_indices(np.array([o.labels for o in self.outcomes])))

    def scores(self) -> Scores:
        """The best candidate is the one that the credible ones agree with most.

        With a weight from `constants` on each term, and stability the family's mean agreement::

            vote = exp(stability + flatness + separation⁴)
            score = consensus + agreement + separation⁴ + roundness + fullness

        Eigenvalue gaps, the size of the cut and subspace residuals all choose worse. Even sizes
        suit only balanced classes, so the fullness of the smallest cluster merely breaks near ties.
        """
        if not self.outcomes:
            raise self.errors[0]
        outcomes = self.outcomes
        rand = self.rand_indices()
        families = np.array([id(o.family) for o in outcomes])
        is_cut = np.array([o.recipe.cut not in (Cut.COMPACT, Cut.FLAT) for o in outcomes])
        is_kin = (families[:, None] == families) & is_cut
        is_other = is_kin & ~np.eye(len(outcomes), dtype=bool)
        agreement = (rand * is_other).sum(axis=1) / np.maximum(is_other.sum(axis=1), 1)
        stability = is_kin @ agreement / np.maximum(is_kin.sum(axis=1), 1)
        flatness = np.array([o.flatness for o in outcomes])
        flatness -= np.median(flatness)
        flatness *= np.where(
            flatness > 0, np.clip(stability / constants.CREDIBLE_STABILITY, 0, 1) ** 2, 1
        )
        apart = np.array([o.separation for o in outcomes]) ** 4
        logs = (
            constants.VOTE_STABILITY * stability
            + constants.VOTE_FLATNESS * flatness
            + constants.VOTE_SEPARATION * apart
        )
        votes = np.exp(logs - logs.max())
        consensus = rand @ votes / votes.sum()
        least = np.array([np.bincount(o.labels).min() / len(o.labels) for o in outcomes])
        total = (
            consensus
            + constants.SCORE_AGREEMENT * agreement
            + constants.SCORE_SEPARATION * apart
            + constants.SCORE_ROUNDNESS * np.array([o.is_round for o in outcomes])
            + self._fullness * np.minimum(least * self.n_clusters / constants.FULL_SHARE, 1)
        )
        return Scores(agreement, votes, consensus, total)
