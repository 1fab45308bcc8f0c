"""Fills the gaps of rows, which are NaN."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from subspan import _core
from subspan._data.arrays import dense, entries, evenly, for_core, take_columns
from subspan._data.damping import DAMPING, complete_damped
from subspan._data.gaussians import Gaussian, absorb
from subspan._data.samples import map_blocks, read
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix, Sparse, Stored

# In deviations. An entry beyond this says no more about the others than one at it.
_LARGEST_SCORE = 1e4
# A row with a score beyond this has no say in the Gaussians.
FAR_SCORE = 100
_ROWS_TO_ABSORB = 1000
_LIKELY_FILLS = 6


def has_gaps(X: Stored) -> bool:
    """Whether any entry is NaN."""
    values = entries(X)
    return values.dtype.kind == "f" and math.isnan(values.min(initial=0))


def imputed_type(X: Stored) -> np.dtype[Any]:
    """The narrowest floating type that holds the entries."""
    return np.result_type(X.dtype, np.float32).newbyteorder("=")


def without_gaps(rows: Matrix) -> Matrix:
    """A copy with zeros in the gaps."""
    if isinstance(rows, np.ndarray):
        zeroed: Dense = np.nan_to_num(rows)
        return zeroed
    copy = rows.copy()
    np.nan_to_num(copy.data, copy=False)
    copy.eliminate_zeros()
    return copy


@dataclass(frozen=True, eq=False)
class Standardizer:
    """Turns the features that vary into scores of about unit size, and back.

    Attributes
    ----------
    columns, centres, scales : ndarray
        The features that are not always zero. One that is constant has the scale 0.
    takes_roots : bool
        Whether the square roots are scored, which evens out the noise of counts.
    is_non_negative : bool
        Whether no entry was negative. No filled one is then.
    """

    columns: Integers
    centres: Dense
    scales: Dense
    takes_roots: bool
    is_non_negative: bool

    def scores(self, rows: Matrix) -> Dense:
        """In float64, with the same gaps."""
        varies = self.scales > 0
        values = dense(take_columns(rows, self.columns[varies]), np.float64)
        if self.takes_roots:
            values = np.sqrt(np.maximum(values, 0))
        with np.errstate(over="ignore"):
            scores: Dense = (values - self.centres[varies]) / self.scales[varies]
        return np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE, out=scores)

    def rows(self, scores: Dense, like: Dense) -> Dense:
        """The rows that have these scores, with the shape and type of others."""
        varies, largest = self.scales > 0, np.finfo(like.dtype).max
        with np.errstate(over="ignore"):
            values = np.tile(self.centres, (len(scores), 1))
            values[:, slice(None) if varies.all() else varies] += scores * self.scales[varies]
            np.clip(values, 0 if self.is_non_negative else -largest, largest, out=values)
            values = np.minimum(values**2, largest) if self.takes_roots else values
        if len(self.columns) == like.shape[1]:
            return values.astype(like.dtype, copy=False)
        rows = np.zeros_like(like)
        rows[:, self.columns] = values
        return rows


@dataclass(frozen=True, eq=False)
class Completion:
    """A mixture of Gaussians over the scores. Each row is filled on its own, by its likeliest.

    Attributes
    ----------
    standardizer : Standardizer
    gaussians : tuple of Gaussian
    counts : ndarray
        The rows that each was fitted to.
    unseen : ndarray
        The features in which the fit had nothing but gaps.
    damping : float
        See `complete_damped`. Only `impute` is damped.
    """

    standardizer: Standardizer
    gaussians: tuple[Gaussian, ...]
    counts: Dense
    unseen: Integers
    damping: float = DAMPING

    def impute(self, X: Stored) -> Matrix:
        """A copy of X with its gaps filled. A row that is all gaps gets the features' centres."""
        if isinstance(X, np.ndarray):
            return self._of_dense(X, for_clustering=False)
        return self._of_sparse(X, for_clustering=False)

    def fill(self, X: Stored) -> Stored:
        """X as it is clustered: a row that is all gaps is empty, and so is an unseen feature."""
        if not has_gaps(X) and not len(self.unseen):
            return X
        if isinstance(X, np.ndarray):
            return self._of_dense(X, for_clustering=True)
        filled = csr_array(self._of_sparse(X, for_clustering=True))
        is_blank = np.bincount(X.tocoo().row[np.isnan(X.data)], minlength=X.shape[0]) == X.shape[1]
        filled.data[np.repeat(is_blank, np.diff(filled.indptr))] = 0
        filled.data[np.isin(filled.indices, self.unseen)] = 0
        filled.eliminate_zeros()
        return for_core(filled)

    def likely_fills(self, rows: Matrix) -> Iterator[tuple[Dense, Dense]]:
        """The fills of each row's likeliest few Gaussians, with weights that sum to one."""
        given, scores = dense(rows), self.standardizer.scores(rows)
        logs = run(lambda: _core.observed_log_densities(scores, self.gaussians))
        logs += np.log(self.counts)
        ranked = np.argsort(-logs, axis=1)[:, :_LIKELY_FILLS].astype(np.int32)
        weights = softmax(np.take_along_axis(logs, ranked, axis=1), axis=1)
        for parts, weight in zip(np.ascontiguousarray(ranked.T), weights.T, strict=True):
            found = run(partial(_core.complete, scores, self.gaussians, parts))
            filled = np.where(np.isnan(given), self.standardizer.rows(found, like=given), given)
            filled[:, self.unseen] = 0
            yield weight, filled

    def updated(self, X: Stored) -> Completion:
        """With some of the rows of X that have no gap taken in."""
        if not self.gaussians:
            return self
        scores = self.standardizer.scores(read(X, evenly(np.arange(X.shape[0]), _ROWS_TO_ABSORB)))
        scores = scores[np.abs(scores).max(axis=1) < FAR_SCORE]
        rank = max(len(gaussian.loadings) for gaussian in self.gaussians)
        gaussians, counts = absorb(
            self.gaussians, self.counts, scores, self._parts_of(scores), rank
        )
        return replace(self, gaussians=gaussians, counts=counts)

    def _of_sparse(self, X: Sparse, for_clustering: bool) -> Matrix:
        copy = X.copy()

        def gaps_of(block: Matrix, _: slice) -> Dense:
            rows = dense(block)
            return self._of_dense(rows, for_clustering)[np.isnan(rows)]

        if len(self.standardizer.columns):
            found = map_blocks(gaps_of, X, np.arange(X.shape[0]), "Filling")
            copy.data[np.isnan(copy.data)] = np.concatenate(found)
        return without_gaps(copy)

    def _of_dense(self, X: Stored, for_clustering: bool) -> Dense:
        dtype = imputed_type(X)
        require_memory(dtype.itemsize * X.size, "A filled copy of X", X.shape[0], "Pass fewer.")
        filled = np.empty(X.shape, dtype)

        def on_block(block: Matrix, place: slice) -> None:
            rows = filled[place]
            rows[:] = dense(block)
            is_gap = np.isnan(rows)
            some = np.flatnonzero(is_gap.any(axis=1))
            if len(some):
                guesses = self._guesses(rows[some], for_clustering)
                rows[some] = np.where(is_gap[some], guesses, rows[some])
            if for_clustering:
                rows[is_gap.all(axis=1)], rows[:, self.unseen] = 0, 0

        map_blocks(on_block, X, np.arange(X.shape[0]), "Filling")
        return filled

    def _guesses(self, rows: Dense, for_clustering: bool) -> Dense:
        scores = self.standardizer.scores(rows)
        is_blank = np.isnan(scores).all(axis=1)
        if self.gaussians:
            # A damped fill is nearer to the truth, but it takes the row off its cluster's subspace.
            parts = self._parts_of(scores)
            if for_clustering:
                scores = run(lambda: _core.complete(scores, self.gaussians, parts))
            else:
                scores = complete_damped(scores, self.gaussians, parts, self.damping)
        scores[is_blank] = 0
        return self.standardizer.rows(scores, like=rows)

    def _parts_of(self, scores: Dense) -> Integers:
        return run(lambda: _core.likeliest(scores, self.gaussians, self.counts))
