"""Carries a clustering from a subset of the samples, the anchors, to all the others."""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack
from sklearn.utils.extmath import randomized_svd

from subspan import _core
from subspan._arrays import dense, in_safe_range, row_lengths, typical_length
from subspan._factored import Factored
from subspan._runtime import progress_bar, run
from subspan._types import Dense, Integers, Matrix, Sparse

_NEIGHBORS = 8
_LARGEST_RANK = 256
_ROWS_AT_ONCE = 32_768
# Ridges, as shares of the anchors' total energy. Faces need a small one, and digits a large one.
_RIDGES = (1e-4, 1e-2, 1.0)
_NEAREST = None  # Euclidean neighbours, which suit affine subspaces and compact clusters.


def link_to_anchors(X: Matrix, anchors: Integers, labels: Integers) -> Sparse:
    """Give each row of X a few anchors, with weights that sum to one. An anchor gets itself.

    The weights are a row's largest coefficients in a ridge fit on the anchors. Of a few ridges,
    the one is taken under which the anchors best predict each other's labels.
    """
    X, _ = in_safe_range(X)
    search = _AnchorSearch(X[anchors])

    def agreement(ridge: float | None) -> float:
        return float(np.mean(vote(search.links(X[anchors], ridge, True), labels) == labels))

    best = max([*_RIDGES, _NEAREST], key=agreement)
    parts = []
    with progress_bar("Other samples") as report:
        for begin in range(0, X.shape[0], _ROWS_AT_ONCE):
            parts.append(search.links(X[begin : begin + _ROWS_AT_ONCE], best, False))
            if report:
                report(begin, X.shape[0])
    links = csr_array(vstack(parts))
    totals: Dense = links.sum(axis=1)
    scales = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)
    scales[anchors] = 0
    return csr_array(diags_array(scales) @ links + selection(anchors, X.shape[0]))


def vote(links: Sparse, labels: Integers) -> Integers:
    """The label with the most weight in each row. A row without links gets the commonest."""
    sizes = np.bincount(labels)
    tally = csr_array(links @ selection(labels, len(sizes)).T)
    rows = np.repeat(np.arange(tally.shape[0]), np.diff(tally.indptr))
    most = np.zeros(tally.shape[0])
    np.maximum.at(most, rows, tally.data)
    winners = np.full(tally.shape[0], sizes.argmax(), labels.dtype)
    is_best = tally.data == most[rows]
    winners[rows[is_best]] = tally.indices[is_best]
    return winners


def selection(indices: Integers, n: int) -> Sparse:
    """The 0/1 matrix with n rows whose column j marks row ``indices[j]``."""
    columns = np.arange(len(indices), dtype=np.int32)
    return csr_array(
        (np.ones(len(indices)), (indices.astype(np.int32), columns)), (n, len(indices))
    )


class _AnchorSearch:
    """Top-k searches among the anchors, in their leading principal coordinates."""

    def __init__(self, anchors: Matrix) -> None:
        rank = min(_LARGEST_RANK, *anchors.shape)
        _, values, axes = randomized_svd(anchors, rank, n_iter=2, random_state=0)
        scale = typical_length(anchors) * np.sqrt(anchors.shape[0])
        self._axes: Dense = axes.T / scale
        self._squares: Dense = (values / scale) ** 2
        self._coordinates = dense(anchors @ self._axes)

    def links(self, X: Matrix, ridge: float | None, skip_own: bool) -> Sparse:
        # BLAS stays on one thread here: its idle workers would spin against the core's.
        return run(partial(self._links, X, ridge, skip_own))

    def _links(self, X: Matrix, ridge: float | None, skip_own: bool) -> Sparse:
        codes, atoms = dense(X @ self._axes), self._coordinates
        if ridge is not None:
            return abs(_top(codes, atoms / (self._squares + ridge), True, skip_own))
        # The nearest anchor a has the largest x·a − ‖a‖²/2, and a constant makes that positive.
        centre = atoms.mean(axis=0)
        codes, atoms = codes - centre, atoms - centre
        squares = row_lengths(atoms) ** 2
        codes = np.column_stack([codes, np.ones(len(codes)), row_lengths(codes) ** 2])
        atoms = np.column_stack([atoms, squares.max() - squares / 2, np.ones(len(atoms))])
        return csr_array(_top(codes, atoms, False, skip_own).sign())


def _top(codes: Dense, atoms: Dense, by_magnitude: bool, skip_own: bool) -> Sparse:
    factors: Any = (np.ascontiguousarray(part, np.float32) for part in (codes, atoms))
    return _core.top_k(Factored(*factors), _NEIGHBORS, by_magnitude, skip_own)
