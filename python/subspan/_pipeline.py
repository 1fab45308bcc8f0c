"""One pass through the stages: from samples to a graph, and from that to labels under any seed."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.base import clone

from subspan import spectral
from subspan._anchors import Anchors, vote
from subspan._auto import Trial, choose, estimate_count
from subspan._data.arrays import selection
from subspan._data.labels import by_first_appearance
from subspan._partition import Layout, Refiner
from subspan._samples import Samples
from subspan._stages import Recipe, build_graph, check_stages, coefficients_of
from subspan._table import Table
from subspan._types import Integers, Sparse
from subspan.affinity import SSM
from subspan.representation import LSR, KernelLSR

_ANCHORS = 10_000
_ANCHORS_PER_CLUSTER = 100


class Labelling(NamedTuple):
    """Labels of the distinct rows and, if the stages saw a subset, how they were carried over."""

    labels: Integers
    anchors: Anchors | None
    links: "Sparse | None"


class Pipeline:
    """Makes the open choices, and runs the stages up to the eigenvectors.

    `options` is the estimator, whose parameters have been checked.
    """

    def __init__(self, samples: Samples, given: Recipe, options: Any, seed: int) -> None:
        self._samples, self._options = samples, options
        self.candidates, self.count_evidence = Table(), Table()
        self.n_clusters: int = options.max_clusters if self._is_counting else options.n_clusters
        self.n_clusters = min(self.n_clusters, len(samples))
        check_stages(given, self._size(given), samples.raw.shape[1])
        self.recipe = self._complete(given)
        size = self._size(given, self.recipe.representation)
        check_stages(self.recipe, size, samples.raw.shape[1])

        self.subset: Integers = np.arange(size)
        if size < len(samples):
            self.subset = np.sort(np.random.default_rng(seed).choice(samples.order, size, False))
        representation, affinity, normalize, refine = self.recipe
        X = samples.rows(bool(normalize), self.subset)
        self.representation, self.seconds = samples.fitted(
            representation, bool(normalize), self.subset
        )
        self.affinity = clone(affinity, safe=False)
        coef = coefficients_of(self.representation, size)
        self.graph = build_graph(self.affinity, coef, X, self.n_clusters)
        self.vectors = spectral.embed(self.graph, self.n_clusters, options.self_loops).vectors
        self._refiner = None
        if refine:
            layout = Layout(X, bool(normalize), samples.keys[self.subset])
            self._refiner = Refiner(self.graph, layout)

    @property
    def _is_counting(self) -> bool:
        return isinstance(self._options.n_clusters, str)

    def _size(self, given: Recipe, chosen: Any = None) -> int:
        """How many rows the stages see."""
        n, limit = len(self._samples), self._options.max_samples
        if limit == "auto":
            if given.representation is not None:
                return n
            X, is_kernel = self._samples.raw, isinstance(chosen, KernelLSR)
            is_local = is_kernel and isinstance(X, np.ndarray)
            # A few samples pin a subspace down, while a curved cluster gains from more.
            limit = max(_ANCHORS * (2 if is_local else 1), _ANCHORS_PER_CLUSTER * self.n_clusters)
            needs_square_matrix = not is_local and (is_kernel or X.shape[1] > _ANCHORS)
            return min(n, limit) if needs_square_matrix or n > 2 * limit else n
        if limit is not None and limit < self.n_clusters and not self._is_counting:
            raise ValueError(f"max_samples={limit} is fewer than n_clusters={self.n_clusters}.")
        return min(n, limit or n)

    def _complete(self, given: Recipe) -> Recipe:
        if given.normalize is None and given.representation is not None:
            prefers_unit_rows = getattr(given.representation, "prefers_unit_rows", lambda: True)
            given = given._replace(normalize=prefers_unit_rows())
        is_fixed = given.representation is not None and given.affinity is not None
        most = self._size(given)
        if self._is_counting:
            trial = Trial(self._samples, given, self.n_clusters, most)
            self.n_clusters, self.count_evidence = estimate_count(trial)
        if is_fixed or self.n_clusters in (1, most):  # Every candidate would give the same labels.
            stage = LSR() if given.representation is None else given.representation
            own = getattr(stage, "default_affinity", SSM)
            affinity = own() if given.affinity is None else given.affinity
            return Recipe(stage, affinity, given.normalize is not False, bool(given.refine))
        trial = Trial(self._samples, given, self.n_clusters, most)
        recipe, self.candidates = choose(trial, partial(self._size, given))
        return recipe

    def label(self, seed: int) -> Labelling:
        """Cluster the eigenvectors."""
        if self.n_clusters == len(self.subset):
            labels: Integers = np.arange(self.n_clusters, dtype=np.int32)
        elif self._refiner:
            labels = self._refiner.labels(self.vectors, self._options.n_init, seed)
        else:
            labels = spectral.assign_labels(
                self.vectors, self.n_clusters, self._options.n_init, seed
            )
        n = len(self._samples)
        if len(self.subset) == n:
            return Labelling(labels, None, None)
        X = self._samples.rows(bool(self.recipe.normalize))
        anchors, is_other = Anchors(X[self.subset], labels), np.ones(n)
        is_other[self.subset] = 0
        links = csr_array(diags_array(is_other) @ anchors.links(X) + selection(self.subset, n))
        labels = by_first_appearance(vote(links, labels))
        anchors.labels = labels[self.subset]
        return Labelling(labels, anchors, links)
