"""The rows on which candidates are tried, and what the candidates share."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from subspan import _core
from subspan._auto._candidates import LARGEST_DENSE_KERNEL, Source, within
from subspan._data.arrays import centred, dense, in_safe_range
from subspan._data.checks import check_coefficients
from subspan._partition import Layout
from subspan._runtime.threads import map_on_threads, run
from subspan._samples import Samples
from subspan._stages import Recipe, coefficients_of
from subspan._types import Dense, Integers, Matrix

_Result = TypeVar("_Result")

_ROWS = 1500
_ROWS_PER_CLUSTER = 30
_THIN = 4
_RANK_PROBE = 400
_NEGLIGIBLE_ENERGY = 1e-4


def _usual_size(n_clusters: int, n: int) -> int:
    """How many of n rows a trial needs."""
    wanted = min(max(_ROWS, _ROWS_PER_CLUSTER * n_clusters), LARGEST_DENSE_KERNEL)
    return min(max(wanted, 2 * n_clusters), n)


class Trial:
    """Some rows, spread evenly over the samples. Up to a few thousand have their Gram matrices."""

    def __init__(
        self, samples: Samples, given: Recipe, n_clusters: int, most: int, is_full: bool = False
    ) -> None:
        self.samples, self.given, self.n_clusters = samples, given, n_clusters
        self.size = most if is_full else _usual_size(n_clusters, most)
        self.subset = _spread_over(samples.order, self.size)
        self.layouts = {normalize: self._layout(normalize) for normalize in (True, False)}

    def _layout(self, normalize: bool) -> Layout:
        rows, _ = in_safe_range(self.rows(normalize))
        # Only a linear fit that the caller has denied unit rows needs the origin.
        X = rows if normalize or self.given.normalize is False else centred(rows)
        is_shared = self.given.representation is None and self.size <= LARGEST_DENSE_KERNEL
        gram = run(lambda: _core.gram(X)) if is_shared else None
        return Layout(X, normalize, self.samples.keys[self.subset], gram)

    def rows(self, normalize: bool) -> Matrix:
        """The rows as the estimator would pass them to a stage."""
        return self.samples.rows(normalize, self.subset)

    def small_gram(self, members: Integers) -> Dense:
        """The smaller of ``A @ A.T`` and ``A.T @ A``, for some unit rows A."""
        X, _, _, gram = self.layouts[True]
        if len(members) > X.shape[1]:
            return run(lambda: _core.gram(np.ascontiguousarray(dense(X[members]).T)))
        return (
            run(lambda: _core.gram(X[members])) if gram is None else gram[np.ix_(members, members)]
        )

    @cached_property
    def low_rank(self) -> int | None:
        """How many directions hold nearly all of the variance, if a quarter or more are spare."""
        X, _, keys, _ = self.layouts[False]
        gram = run(lambda: _core.gram(X[_spread_over(np.argsort(keys), _RANK_PROBE)]))
        gram -= gram.mean(axis=0)
        energy = run(lambda: np.linalg.eigvalsh(gram - gram.mean(axis=1, keepdims=True)))
        rank = np.sum(np.cumsum(energy) > _NEGLIGIBLE_ENERGY * energy.sum())
        return int(rank) if rank <= 0.75 * min(len(gram) - 1, X.shape[1]) else None

    @property
    def is_thin(self) -> bool:
        """Whether the data is nearly noiseless, with no more directions than rigid motions have."""
        return self.low_rank is not None and self.low_rank <= _THIN * self.n_clusters

    def each(
        self, sources: list[Source], judge: Callable[[Source, Any], _Result], label: str
    ) -> list[_Result]:
        """Call judge(source, coefficients) for each source that the caller's settings leave."""
        allowed = within(self.given, sources, self.is_thin)
        return map_on_threads(lambda source: judge(source, self._solve(source)), allowed, label)

    def _solve(self, source: Source) -> Any:
        X, _, _, gram = self.layouts[source.normalize]
        if gram is not None:
            return source.representation._solve_with_gram(X, gram)
        if self.given.representation is None:
            return clone(source.representation).fit(X).compact_coef_
        fitted = self.samples.fitted(source.representation, source.normalize, self.subset)
        return check_coefficients(coefficients_of(fitted.stage, self.size))


def _spread_over(order: Integers, count: int) -> Integers:
    return np.sort(order[np.linspace(0, len(order) - 1, min(count, len(order)), dtype=int)])
