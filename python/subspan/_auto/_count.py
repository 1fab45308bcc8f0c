"""Estimates the number of clusters from the gaps between eigenvalues."""

from typing import Any

import numpy as np

from subspan import spectral
from subspan._auto._candidates import COUNT_SOURCES, Source, affinities
from subspan._auto._trial import Trial
from subspan._table import Table
from subspan._types import Dense
from subspan.affinity._base import largest_for

# Added to the eigenvalue that a gap is relative to, so that gaps between near-zeros do not count.
_FLOOR = 0.02
_LEAST_SIZE = 5


def estimate_count(trial: Trial) -> tuple[int, Table]:
    """The likeliest number of clusters up to the trial's, and the evidence for each number."""
    if trial.size < 3:
        return 1, Table()
    most = max(min(trial.n_clusters, trial.size // _LEAST_SIZE), 2)

    def relative_gaps(family: str, coef: Any) -> Dense:
        probes = affinities(family, max(trial.size // most, 8))
        largest = largest_for(probes, coef)
        graphs = [stage.build(largest, n_clusters=most) for stage in probes]
        values = np.maximum(1 - np.array([spectral.embed(g, most + 1).values for g in graphs]), 0)
        gaps: Dense = np.mean(np.diff(values) / (values[:, 1:] + _FLOOR), axis=0)
        return gaps

    def judge(source: Source, coef: Any) -> Dense:
        return relative_gaps(source.families[0], coef)

    # The first few gaps are large in any graph, as its lowest eigenvalues rise from zero.
    counts = np.arange(2, most + 1)
    gaps = np.max(trial.each(COUNT_SOURCES, judge, "Number of clusters"), axis=0)[1:]
    scores = gaps * counts**0.25
    rows = zip(counts.tolist(), gaps.tolist(), scores.tolist(), strict=True)
    table = Table({"n_clusters": k, "gap": gap, "score": score} for k, gap, score in rows)
    return int(counts[scores.argmax()]), table
