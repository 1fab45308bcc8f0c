"""Scores any labels without the truth, on graphs that do not depend on how they were found."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from subspan import _core, spectral
from subspan._arrays import check_matrix
from subspan._auto._candidates import REFERENCES, Source, affinities
from subspan._auto._trial import Trial
from subspan._runtime import run
from subspan._samples import Samples
from subspan._stages import Recipe
from subspan._types import Integers, Sparse

_LEAST_TO_SPLIT = 4


class Judge:
    """See `subspan.metrics.cluster_quality`."""

    def __init__(self, samples: Samples, n_clusters: int) -> None:
        trial = Trial(samples, Recipe(None, None, None, None), n_clusters, len(samples))

        def graph(source: Source, coef: Any) -> Sparse:
            return csr_array(affinities(source.families[0], trial.size)[1].build(coef))

        self._subset = trial.subset
        self._graphs = trial.each_source(graph, "Quality", REFERENCES)

    def quality(self, labels: Integers) -> float:
        """For one label on each distinct row."""
        return max(_quality(graph, labels[self._subset]) for graph in self._graphs)


def _quality(graph: Sparse, labels: Integers) -> float:
    total = 0.0
    for label in np.unique(labels):
        is_member = labels == label
        if _LEAST_TO_SPLIT <= is_member.sum() < len(labels):
            within = csr_array(check_matrix(graph[is_member][:, is_member], "graph"))
            inner = _conductance(within, _bisection(within))
            total += is_member.mean() * inner / (inner + _conductance(graph, is_member) + 1e-12)
    return max(2 * float(total) - 1, 0.0)


def _bisection(graph: Sparse) -> Any:
    start = spectral.assign_labels(spectral.embed(graph, 2).vectors, 2, 2, 0).astype(float)
    return run(lambda: _core.refine_labels(graph, np.ones(graph.nnz), start, 2, 0)) == 0


def _conductance(graph: Sparse, is_inside: Any) -> float:
    """The weight across a cut, over the volume of its smaller side."""
    ties = graph @ is_inside.astype(float)
    smaller = min(ties.sum(), graph.sum() - ties.sum())
    return float(ties[~is_inside].sum() / smaller) if smaller > 1e-9 else 1.0
