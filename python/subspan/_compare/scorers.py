"""Turns the labels of several runs into a row's figures."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from subspan._compare.comparison import STATISTICS
from subspan._fit.workspace import Workspace
from subspan._select.profile import Profile
from subspan._select.quality import QualityGraphs
from subspan._types import Integers
from subspan.metrics import clustering_accuracy

_AGAINST_LABELS = {
    "accuracy": clustering_accuracy,
    "nmi": normalized_mutual_info_score,
    "ari": adjusted_rand_score,
}


class Accuracy:
    """Scores the labels of all rows against their true classes."""

    metrics = tuple(_AGAINST_LABELS)

    def __init__(self, truth: Integers) -> None:
        self._truth = truth

    def scores(self, labels: Integers) -> list[float]:
        return [score(self._truth, labels) for score in _AGAINST_LABELS.values()]


class Quality:
    """Scores the labels of all rows without true classes."""

    metrics = ("quality",)

    def __init__(self, workspace: Workspace, profile: Profile) -> None:
        self._graphs = QualityGraphs(workspace, profile)
        self._distinct = workspace.preparer.samples.indices

    def scores(self, labels: Integers) -> list[float]:
        return [self._graphs.quality(labels[self._distinct])]


type Scorer = Accuracy | Quality


def figures(scorer: Scorer, runs: Sequence[Integers]) -> dict[str, float]:
    """Each metric's statistics over the runs, and their stability. Without a run, all are NaN."""
    scores = np.array([*map(scorer.scores, runs)] or [[np.nan] * len(scorer.metrics)])
    agreements = [adjusted_rand_score(a, b) for a, b in pairwise(runs)]
    return {
        f"{metric}_{name}": float(statistic(values))
        for metric, values in zip(scorer.metrics, scores.T, strict=True)
        for name, statistic in STATISTICS.items()
    } | {"stability": float(np.mean(agreements)) if agreements else np.nan}
