"""Scores each candidate by how stable, how well separated and how flat its clusters are."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import entr

from subspan import spectral
from subspan._auto._candidates import Source, affinities
from subspan._auto._trial import Trial
from subspan._partition import Refiner
from subspan._runtime import run
from subspan._stages import Recipe, build_graph
from subspan._table import Table
from subspan._types import Dense, Integers
from subspan.affinity._base import largest_for

# The weights and precisions were fitted on the development suite of bench/auto.py.
_GAP_WEIGHT = 1.2
_FLATNESS_WEIGHT = 2.0
_COARSE, _FINE = 0.1, 0.002
_RESTARTS = 4


def choose(trial: Trial, n_clusters: int) -> tuple[Recipe, Table]:
    """The best candidate, and all of them from best to worst."""

    def judge(source: Source, coef: Any) -> list[dict[str, Any]]:
        return [row for f in source.families for row in _family(trial, source, coef, f, n_clusters)]

    rows = [row for found in trial.each_source(judge, "Candidates") for row in found]
    # An earlier candidate wins ties, so rounding does not choose between equal ones.
    table = Table(sorted(rows, key=lambda row: -round(row["score"], 4)))
    return Recipe(*(table[0][name] for name in Recipe._fields)), table


def _family(
    trial: Trial, source: Source, coef: Any, family: str, k: int
) -> Iterator[dict[str, Any]]:
    given, X = trial.given, trial.rows(source.normalize)
    probes = affinities(family, trial.size // k)
    largest = largest_for(probes, coef)
    graphs = [stage.build(largest, n_clusters=k) for stage in probes]
    extras = [] if given.affinity is None else [given.affinity]
    if not extras and family != "positive" and hasattr(given.representation, "default_affinity"):
        extras = [given.representation.default_affinity()]
    graphs += [build_graph(stage, coef, X, k) for stage in extras]
    stages = probes + extras

    refines, gaps, partitions = [], [], []
    for graph in graphs:
        refine = family != "wide" and issparse(graph) if given.refine is None else given.refine
        values, vectors = spectral.embed(graph, k + 1)
        if refine:
            refiner = Refiner(graph, trial.layouts[source.normalize])
            partitions.append(refiner.labels(vectors[:, :k], _RESTARTS, 0))
        else:
            partitions.append(spectral.assign_labels(vectors[:, :k], k, _RESTARTS, 0))
        refines.append(refine)
        gaps.append(values[k - 1] - values[k])

    agreements = _agreements(partitions)
    offered = range(0 if given.affinity is None else len(probes), len(stages))
    gap = float(np.mean(gaps[: len(probes)]))
    flatness = _flatness(trial, partitions[max(offered, key=lambda i: round(agreements[i], 6))])
    for i in offered:
        yield {
            **Recipe(source.representation, stages[i], source.normalize, refines[i])._asdict(),
            "agreement": float(agreements[i]),
            "gap": gap,
            "flatness": flatness,
            "score": float(agreements[i] + _GAP_WEIGHT * gap + _FLATNESS_WEIGHT * flatness),
        }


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
    X, rates = trial.layouts[True].X, np.full(2, 1e-300)
    precisions = trial.spread() * np.array([_COARSE, _FINE])

    def add(members: Integers) -> None:
        is_tall = isinstance(X, np.ndarray) and len(members) > X.shape[1]
        rows = X[members].astype(float) if is_tall else None
        moment = (trial.gram(True, members) if rows is None else rows.T @ rows) / len(members)
        for index, precision in enumerate(precisions):
            system = np.eye(len(moment)) + moment / precision
            rates[index] += len(members) * np.linalg.slogdet(system)[1]

    run(lambda: [add(np.flatnonzero(labels == label)) for label in np.unique(labels)])
    return float(np.log(rates[0] / rates[1]))
