"""What a finished fit can say beyond its labels. Each answer is worked out when first read."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from subspan import _core
from subspan._anchors import Anchors, tally, vote
from subspan._data.arrays import dense, in_safe_range, selection, spread
from subspan._data.checks import check_matrix
from subspan._geometry import Subspace, fit_subspace
from subspan._pipeline import Labelling, Pipeline
from subspan._runtime.threads import run
from subspan._samples import Samples, preprocess
from subspan._types import Dense, Integers, Matrix
from subspan.metrics import cluster_quality

_MOST_ANCHORS = 20_000


class Clusters:
    """The distinct rows, preprocessed, with their graph and labels."""

    def __init__(self, samples: Samples, pipeline: Pipeline, labelling: Labelling) -> None:
        self._normalize, self._axes = bool(pipeline.recipe.normalize), samples.axes
        rows = samples.rows(self._normalize)
        self._rows = rows if self._normalize else rows.copy()  # They may be the caller's.
        self.positions, self.subset, self.graph = samples.positions, pipeline.subset, pipeline.graph
        self._labels, self._anchors, self._links = labelling

    def whole_graph(self) -> Matrix:
        """A repeated row has its twin's edges, and one outside the subset its links."""
        graph = self.graph
        if self._links is not None:
            place = selection(self.subset, len(self._labels))
            outer = (self._links - place) @ place.T
            graph = csr_array(place @ csr_array(graph) @ place.T + outer + outer.T)
        if len(self._labels) == len(self.positions):
            return graph
        return check_matrix(graph, "the affinity")[self.positions][:, self.positions]

    def predict(self, X: Matrix) -> Integers:
        """A row that the fit saw keeps its label, and any other takes its anchors' vote."""
        rows, known = preprocess(X, self._axes, self._normalize), self._rows
        if self._anchors is None:
            n = len(self._labels)
            kept = np.sort(np.random.default_rng(0).permutation(n)[:_MOST_ANCHORS])
            self._anchors = Anchors(known[kept], self._labels[kept])
        labels = vote(self._anchors.links(rows), self._anchors.labels)
        own = np.arange(len(self._labels)) if self._links is None else self.subset
        if isinstance(known, np.ndarray) and isinstance(rows, np.ndarray):
            both: Matrix = np.vstack([known[own], rows])
        else:
            both = check_matrix(vstack([csr_array(known[own]), csr_array(rows)]), "X")
        first = run(lambda: _core.first_copies(both))[len(own) :]
        labels[first < len(own)] = self._labels[own[first[first < len(own)]]]
        return labels

    @cached_property
    def confidence(self) -> Dense:
        """For each distinct row."""
        graph = check_matrix(self.graph, "the affinity")
        labels = self._labels[self.subset]
        own_weight = diags_array(graph.diagonal()) @ selection(labels, labels.max() + 1).T
        weights = csr_array(tally(graph, labels) - own_weight)
        if self._links is not None:
            place = selection(self.subset, len(self._labels))
            weights = csr_array(tally(self._links - place, labels) + place @ weights)
        is_own = selection(self._labels, weights.shape[1]).T
        own = np.maximum(weights.multiply(is_own).sum(axis=1), 0)
        rival = np.maximum(csr_array(weights - weights.multiply(is_own)).max(axis=1).toarray(), 0)
        margin: Dense = np.maximum(own - rival.ravel(), 0) / np.maximum(own + rival.ravel(), 1e-300)
        return margin

    @cached_property
    def subspaces(self) -> list[Subspace]:
        """In the features of X, with residuals relative to the typical distance between samples."""
        rows, unit = in_safe_range(self._rows)
        scale, found = np.sqrt(spread(rows)), []
        for label in range(self._labels.max() + 1):
            centre, basis, residuals = fit_subspace(
                rows[self._labels == label], not self._normalize
            )
            if self._axes is not None:
                centre, basis = centre @ self._axes, dense(basis @ self._axes)
            found.append(Subspace(unit * centre, basis, residuals / scale))
        return found

    @cached_property
    def outlier_scores(self) -> Dense:
        """For each distinct row."""
        scores = np.empty(len(self._labels))
        for label, subspace in enumerate(self.subspaces):
            scores[self._labels == label] = subspace.residuals
        return scores

    @cached_property
    def quality(self) -> float:
        """See `subspan.metrics.cluster_quality`."""
        return cluster_quality(self._rows, self._labels)
