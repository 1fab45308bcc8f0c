"""Completes a request for a caller's graph: the ties to cut, the cut and the number of clusters."""

from typing import NamedTuple

import numpy as np

from subspan._fit.recipe import Cut
from subspan._fit.request import FULL_EFFORT, Request
from subspan._graph.ties import Ties
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._select.criteria import cohesion
from subspan._select.granularity import count_by_eigenvalues, count_by_resolution
from subspan._select.trial import TRIAL_SEED
from subspan._table import Table
from subspan._types import Integers
from subspan.spectral import cuts


class GraphPlan(NamedTuple):
    """How a graph is cut. Each node keeps its `reach` strongest ties, or all if it is None."""

    ties: Ties
    reach: int | None
    cut: Cut
    effort: int

    def labels(self, n_clusters: int, request: Request, seed: int) -> Integers:
        """One label for each node."""
        return self.ties.labels(self.cut, n_clusters, request, self.effort, seed)


def plan_cut(whole: Ties, request: Request, n_clusters: int) -> GraphPlan:
    """A sparse graph is cut as it is, and a crowded one by its strongest ties.

    Where those show no clusters, the evidence is spread thinly over all the ties. Eigenvectors of
    the whole graph then gather it.
    """
    allowed = [cut for cut in (Cut.REFINED, Cut.SPECTRAL, Cut.MODULARITY) if cut in request.cuts]
    ties, reach, cut = whole, None, allowed[0]
    if whole.is_crowded and cut is not Cut.SPECTRAL:
        wanted = min(constants.STRONG_TIES, max(len(whole) // n_clusters, 4))
        strong = whole.thinned(wanted)
        if strong and _cohesion(strong, n_clusters) >= constants.LEAST_STRONG_COHESION:
            ties, reach = strong, wanted
        elif whole.is_full and Cut.SPECTRAL in allowed:
            cut = Cut.SPECTRAL
    usual_effort = constants.GRAPH_EFFORT if cut is Cut.REFINED else FULL_EFFORT
    return GraphPlan(ties, reach, cut, request.effort or usual_effort)


def count_clusters(whole: Ties, request: Request) -> tuple[int, Table]:
    """By the resolutions of modularity, unless its clusters are weak and the eigenvalues clear."""
    reach = min(constants.STRONG_TIES, max(len(whole) // 4, 2))
    ties = (whole.thinned(reach) if whole.is_crowded else None) or whole
    count, evidence = count_by_resolution(ties.sparse, request)
    if evidence and _cohesion(ties, count) < constants.CLEAR_COHESION:
        return count_by_eigenvalues(whole.weights, request) or (count, evidence)
    return count, evidence


def _cohesion(ties: Ties, n_clusters: int) -> float:
    graph = ties.sparse
    labels = run(lambda: cuts.refined_cut(graph, n_clusters, effort=2, seed=TRIAL_SEED)).labels
    return cohesion(graph, labels) if np.any(labels) else 1.0
