"""Scores any labels without the truth, on graphs that do not depend on how they were found."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from subspan._anchors import tally
from subspan._auto._candidates import QUALITY_SOURCES, Source, affinities
from subspan._auto._trial import Trial
from subspan._data.arrays import selection
from subspan._data.checks import check_matrix
from subspan._runtime.threads import run
from subspan._samples import Samples
from subspan._stages import Recipe
from subspan._types import Dense, Integers, Sparse
from subspan.spectral import cuts

_LEAST_TO_SPLIT = 4
# Samples along a line leave gaps by chance, and a ratio of two tiny conductances means nothing.
_FLOOR = 0.02


class Judge:
    """See `subspan.metrics.cluster_quality`."""

    def __init__(self, samples: Samples, n_clusters: int) -> None:
        trial = Trial(samples, Recipe(None, None, None, None), n_clusters, len(samples))

        def graph(source: Source, coef: Any) -> Sparse:
            return csr_array(affinities(source.families[0], trial.size)[1].build(coef))

        self._subset = trial.subset
        self._graphs = trial.each(QUALITY_SOURCES, graph, "Quality")

    def quality(self, labels: Integers) -> float:
        """For one label on each distinct row."""
        return max(_quality(graph, labels[self._subset]) for graph in self._graphs)


def _quality(graph: Sparse, labels: Integers) -> float:
    total = 0.0
    for label, outer in enumerate(_conductances(graph, labels)):
        is_member = labels == label
        if _LEAST_TO_SPLIT <= is_member.sum() < len(labels):
            within = csr_array(check_matrix(graph[is_member][:, is_member], "graph"))
            inner = _conductances(within, _bisection(within)).max()
            total += is_member.mean() * (inner - outer) / (inner + outer + _FLOOR)
    return max(float(total), 0.0)


def _bisection(graph: Sparse) -> Integers:
    return run(lambda: cuts.refined_cut(graph, 2, effort=2)).labels


def _conductances(graph: Sparse, labels: Integers) -> Dense:
    """For each cluster and the one most tied to it: their tie over the lesser volume of the two."""
    ties = (selection(labels, labels.max() + 1) @ tally(graph, labels)).toarray()
    own = ties.diagonal().copy()
    np.fill_diagonal(ties, 0)
    conductances: Dense = (ties / (np.minimum.outer(own, own) + ties + 1e-12)).max(axis=1)
    return conductances
