"""What a fit that has its samples says of new rows."""

from functools import cached_property

import numpy as np

from subspan._data.completion import Completion, has_gaps
from subspan._data.samples import hashes_with_gaps, summarise
from subspan._hashes import HashIndex
from subspan._model.clusters import Clusters
from subspan._model.compact import tempered
from subspan._model.describe import describe
from subspan._model.model import Model
from subspan._model.new_rows import link_rows, vote
from subspan._select.gaps import fit_completion
from subspan._types import Dense, Integers, Stored

# Where the model and the samples disagree, each is right about as often.
_SHARE_OF_THE_MODEL = 0.45


class Predictor:
    """The fitted samples vote on labels, and a mixture that is fitted on demand gives the rest."""

    def __init__(self, clusters: Clusters) -> None:
        self._clusters = clusters

    def __reduce__(self) -> tuple[type, tuple[Clusters]]:
        """A pickle leaves out what was worked out on demand."""
        return Predictor, (self._clusters,)

    @cached_property
    def model(self) -> Model:
        """The mixture of Gaussians, and all that is read off it."""
        clusters, labels = self._clusters, self._clusters.labels()
        return describe(
            clusters.kept,
            clusters.graph.nodes.preparation,
            clusters.assignment.labels,
            np.bincount(labels[labels >= 0]).astype(float),
            ~clusters.is_set_aside,
            clusters.rivals,
            clusters.marks_outliers,
        )

    @cached_property
    def completion(self) -> Completion:
        """What filled the gaps of X, or else the same, fitted to whole rows."""
        clusters = self._clusters
        return clusters.completion or fit_completion(
            clusters.kept.X, int(clusters.labels().max()) + 1
        )

    def filled(self, X: Stored) -> Stored:
        """X as it would be clustered."""
        return self.completion.fill(X) if self._clusters.completion or has_gaps(X) else X

    def predict(self, X: Stored) -> Integers:
        """A row that the fit saw keeps its label, and any other takes a vote."""
        return self._voted(X, self.filled(X), self._clusters.marks_outliers)

    def predict_proba(self, X: Stored) -> Dense:
        """The model's chances. Where it prefers another cluster than `predict`, the two share."""
        whole = self.filled(X)
        chances = self.model.predict_proba(whole)
        if has_gaps(X):
            chances = tempered(chances, self.model, self.completion, X)
        labels, best = self._voted(X, whole, marks_outliers=False), chances.argmax(axis=1)
        rows = np.flatnonzero((labels != best) & (labels < chances.shape[1]))
        both = chances[rows, labels[rows]] + chances[rows, best[rows]]
        chances[rows, best[rows]] = _SHARE_OF_THE_MODEL * both
        chances[rows, labels[rows]] = np.maximum(
            (1 - _SHARE_OF_THE_MODEL) * both, 1.01 * chances[rows].max(axis=1)
        )
        chances[rows] /= chances[rows].sum(axis=1, keepdims=True)
        return chances

    def _voted(self, X: Stored, whole: Stored, marks_outliers: bool) -> Integers:
        clusters, assignment = self._clusters, self._clusters.assignment
        hashes, _, peaks = summarise(whole)
        places, is_seen = self._seen.find(hashes if whole is X else hashes_with_gaps(X))
        rows = clusters.hashed_rows[places]
        labels = assignment.labels[rows]
        if marks_outliers:
            labels[assignment.is_marked[rows]] = -1
        new = np.flatnonzero(~is_seen)
        if len(new) == 0:
            return labels
        locator, nodes = clusters.locator, clusters.graph.nodes
        values = locator.locate(whole, new).values
        links = link_rows(clusters.voter, locator, nodes, values, np.arange(len(new)))
        labels[new] = vote(links, assignment.node_labels)
        if marks_outliers:
            labels[new[peaks[new] == 0]] = -1
            if clusters.screen is not None:
                labels[new[clusters.screen.is_junk(whole, new)]] = -1
        return labels

    @cached_property
    def _seen(self) -> HashIndex:
        return HashIndex(self._clusters.hashes)
