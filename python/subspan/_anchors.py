"""Carries a clustering from some samples, the anchors, to others."""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from subspan import _core
from subspan._data.arrays import dense, selection
from subspan._data.coefficients import Factored
from subspan._neighbours import NeighbourIndex, nearest_neighbours
from subspan._runtime.threads import progress_bar, run
from subspan._samples import principal_axes
from subspan._types import Dense, Integers, Matrix, Sparse

_NEIGHBORS = 8
_LARGEST_RANK = 512
_NEAREST_RANK = 128
_ROWS_AT_ONCE = 32_768
_ROWS_TO_CHOOSE_ON = 2000
# Ridges, as shares of the anchors' total energy. Faces need a small one, and digits a large one.
_RIDGES = (1e-5, 1e-4, 1e-3, 1e-2, 1.0)
_NEAREST = None  # Euclidean neighbours, which suit affine subspaces and compact clusters.


class Anchors:
    """Links any row to a few anchors: its largest coefficients in a ridge fit on them.

    Of a few ridges, the one is taken under which the anchors best predict each other's labels.
    The searches run in the anchors' leading principal coordinates.
    """

    def __init__(self, rows: Matrix, labels: Integers) -> None:
        self.labels = labels
        axes, values = principal_axes(rows, min(_LARGEST_RANK, *rows.shape))
        scale = float(values[0] * np.linalg.norm(values / values[0])) if values[0] > 0 else 1.0
        self._axes: Dense = axes.T / scale
        self._squares: Dense = (values / scale) ** 2
        # Shuffled, so that the first few are a fair sample.
        self._order = np.random.default_rng(0).permutation(len(labels))
        self._atoms = self._coordinates(rows)[self._order]
        self._ridge = max([*_RIDGES, _NEAREST], key=self._agreement)

    def links(self, X: Matrix) -> Sparse:
        """Weights of shape (len(X), n_anchors). A row sums to one, or has no entries."""
        parts = []
        with progress_bar("Other samples") as report:
            for begin in range(0, X.shape[0], _ROWS_AT_ONCE):
                codes = self._coordinates(X[begin : begin + _ROWS_AT_ONCE])
                parts.append(run(partial(self._search, codes, self._ridge, False)))
                if report:
                    report(begin, X.shape[0])
        links = csr_array(vstack(parts))
        totals: Dense = links.sum(axis=1)
        scales = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)
        return csr_array(diags_array(scales) @ links)

    def _coordinates(self, X: Matrix) -> Dense:
        # BLAS stays on one thread here: its idle workers would spin against the core's.
        return run(lambda: np.ascontiguousarray(dense(X @ self._axes)))

    def _agreement(self, ridge: float | None) -> int:
        links = run(lambda: self._search(self._atoms[:_ROWS_TO_CHOOSE_ON], ridge, True))
        expected = self.labels[self._order[:_ROWS_TO_CHOOSE_ON]]
        return int(np.sum(vote(links, self.labels) == expected))

    def _search(self, codes: Dense, ridge: float | None, skip_own: bool) -> Sparse:
        if ridge is None:
            atoms, queries = (
                np.ascontiguousarray(a[:, :_NEAREST_RANK]) for a in (self._atoms, codes)
            )
            if skip_own:
                nearest = nearest_neighbours(atoms, _NEIGHBORS).indices[: len(queries)]
            else:
                nearest = NeighbourIndex(atoms).query(queries, _NEIGHBORS).indices
            starts = nearest.shape[1] * np.arange(len(queries) + 1, dtype=np.int32)
            entries = np.ones(nearest.size), nearest.ravel(), starts
            found = csr_array(entries, (len(queries), len(atoms)))
        else:
            # Directions far below the ridge add next to nothing.
            rank = max(np.sum(self._squares > 0.01 * min(ridge, self._squares[0])), 1)
            pair = codes[:, :rank], self._atoms[:, :rank] / (self._squares[:rank] + ridge)
            factors: Any = (np.ascontiguousarray(part, np.float32) for part in pair)
            found = _core.top_k(Factored(*factors), _NEIGHBORS, True, skip_own)
        anchors = self._order[found.indices].astype(np.int32)
        # Squares let a sample of a small cluster follow its few strong links.
        return csr_array((found.data**2, anchors, found.indptr), found.shape)


def tally(links: Matrix, labels: Integers) -> Sparse:
    """Each row's weight on each label."""
    return csr_array(links @ selection(labels, labels.max() + 1).T)


def vote(links: Sparse, labels: Integers) -> Integers:
    """The label with the most weight in each row. A row without links gets the commonest."""
    weights = tally(links, labels)
    rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    most = np.zeros(weights.shape[0])
    np.maximum.at(most, rows, weights.data)
    winners = np.full(weights.shape[0], np.bincount(labels).argmax(), labels.dtype)
    is_best = weights.data == most[rows]
    winners[rows[is_best]] = weights.indices[is_best]
    return winners
