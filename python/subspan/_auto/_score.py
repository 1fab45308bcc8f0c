"""Scores a family of candidates by how stable, how well separated and how flat its clusters are."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.special import entr

from subspan import spectral
from subspan._auto._candidates import Source, affinities
from subspan._auto._trial import Trial
from subspan._data.arrays import spread
from subspan._partition import Refiner
from subspan._runtime.threads import run
from subspan._stages import Recipe, build_graph
from subspan._types import Dense, Integers, Matrix
from subspan.affinity._base import largest_for

# These were fitted on the development suite of bench/suite.py.
_GAP_WEIGHT = 1.2
_FLATNESS_WEIGHT = 2.0
_COARSE, _FINE, _FINE_IF_THIN = 0.1, 0.002, 1e-7
# The closest fit has found the subspaces if its k-th eigenvalue is below this share of the next.
_EXACT = 0.01
_RESTARTS = 2


class Scored(NamedTuple):
    """One candidate. `source` is narrowed to its family."""

    source: Source
    recipe: Recipe
    agreement: float
    gap: float
    flatness: float
    exact: bool

    @property
    def score(self) -> float:
        """Higher is better."""
        return self.agreement + _GAP_WEIGHT * self.gap + _FLATNESS_WEIGHT * self.flatness


class _Outcome(NamedTuple):
    labels: Integers
    refine: bool
    last: float  # The Laplacian's k-th eigenvalue,
    beyond: float  # and the next.


def score_family(trial: Trial, source: Source, family: str, coef: Any) -> list[Scored]:
    """Cluster each graph of a family. An affinity that the caller fixed is the only one offered."""
    given, k = trial.given, trial.n_clusters
    probes = affinities(family, trial.size // k)
    extras = [] if given.affinity is None else [given.affinity]
    if not extras and family != "positive" and hasattr(given.representation, "default_affinity"):
        extras = [given.representation.default_affinity()]
    largest = largest_for(probes, coef)
    graphs = [stage.build(largest, n_clusters=k) for stage in probes]
    graphs += [build_graph(stage, coef, trial.rows(source.normalize), k) for stage in extras]
    outcomes = [_cluster(trial, source, family, graph) for graph in graphs]

    agreements = _agreements([outcome.labels for outcome in outcomes]).tolist()
    offered = list(range(0 if given.affinity is None else len(probes), len(graphs)))
    if family == "exact":
        offered = [i for i in offered if outcomes[i].last + 1e-9 < _EXACT * outcomes[i].beyond]
    if not offered:
        return []
    gap = float(np.mean([outcome.beyond - outcome.last for outcome in outcomes[: len(probes)]]))
    flatness = _flatness(
        trial, outcomes[max(offered, key=lambda i: round(agreements[i], 6))].labels
    )
    return [
        Scored(
            source._replace(families=(family,)),
            Recipe(
                source.representation, (probes + extras)[i], source.normalize, outcomes[i].refine
            ),
            agreements[i],
            gap,
            flatness,
            family == "exact",
        )
        for i in offered
    ]


def _cluster(trial: Trial, source: Source, family: str, graph: Matrix) -> _Outcome:
    k, refine = trial.n_clusters, trial.given.refine
    if refine is None:
        refine = family in ("positive", "magnitude") and issparse(graph)
    values, vectors = spectral.embed(graph, k + 1)
    if refine:
        labels = Refiner(graph, trial.layouts[source.normalize]).labels(
            vectors[:, :k], _RESTARTS, 0
        )
    else:
        labels = spectral.assign_labels(vectors[:, :k], k, _RESTARTS, 0)
    return _Outcome(labels, refine, 1 - values[k - 1], 1 - values[k])


def _agreements(partitions: list[Integers]) -> Dense:
    """Each partition's mean normalised mutual information with the others."""

    def entropy(labels: Integers) -> float:
        return float(entr(np.unique(labels, return_counts=True)[1] / len(labels)).sum())

    own, totals = [entropy(labels) for labels in partitions], np.zeros(len(partitions))
    for a, b in combinations(range(len(partitions)), 2):
        joint = entropy(partitions[a].astype(np.int64) * len(partitions[a]) + partitions[b])
        totals[[a, b]] += 2 * (own[a] + own[b] - joint) / max(own[a] + own[b], 1e-12)
    return totals / (len(partitions) - 1)


def _flatness(trial: Trial, labels: Integers) -> float:
    """The log of the clusters' coding rate at a coarse precision over that at a fine one.

    The rate is ``Σ n_c log det(I + Σ_c / ε)``, with Σ_c the second moment of a cluster's unit rows.
    Finer precision costs least where the clusters are wide, but in few dimensions.
    """
    fine = _FINE_IF_THIN if trial.is_thin else _FINE
    precisions = spread(trial.layouts[True].X) * np.array([_COARSE, fine])

    def rates(members: Integers) -> Dense:
        moment = trial.small_gram(members) / len(members)
        systems = np.eye(len(moment)) + moment / precisions[:, None, None]
        logs: Dense = run(lambda: np.linalg.slogdet(systems)[1])
        return len(members) * logs

    totals = 1e-300 + np.sum(
        [rates(np.flatnonzero(labels == c)) for c in np.unique(labels)], axis=0
    )
    return float(np.log(totals[0] / totals[1]))
