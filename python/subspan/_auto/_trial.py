"""The rows on which candidates are tried, and what the candidates share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from subspan import _core
from subspan._arrays import centred, check_coefficients, in_safe_range, spread
from subspan._auto._candidates import LARGEST_DENSE_KERNEL, Source, sources
from subspan._partition import Layout
from subspan._runtime import map_on_threads, run
from subspan._samples import Samples
from subspan._stages import Recipe, coefficients_of
from subspan._types import Dense, Integers

_Result = TypeVar("_Result")

_ROWS = 2500
_ROWS_PER_CLUSTER = 30
_RANK_PROBE = 400
_NEGLIGIBLE_ENERGY = 1e-4


class Trial:
    """At most a few thousand rows, spread evenly over the samples, with their Gram matrices."""

    def __init__(self, samples: Samples, given: Recipe, n_clusters: int, most: int) -> None:
        wanted = min(max(_ROWS, _ROWS_PER_CLUSTER * n_clusters), LARGEST_DENSE_KERNEL)
        self.size = min(max(wanted, 2 * n_clusters), most)
        self.given, self._samples = given, samples
        self.subset = _spread_over(samples.order, self.size)
        self.layouts = {normalize: self._layout(normalize) for normalize in (True, False)}
        self.is_low_rank = self._is_low_rank()

    def _layout(self, normalize: bool) -> Layout:
        rows, _ = in_safe_range(self._samples.rows(normalize, self.subset))
        keys = self._samples.keys[self.subset]
        # Only a linear fit that the caller has denied unit rows needs the origin.
        X = rows if normalize or self.given.normalize is False else centred(rows)
        return Layout(X, normalize, keys, run(lambda: _core.gram(X)))

    def gram(self, normalize: bool, members: Integers) -> Dense:
        """The inner products of some rows."""
        gram = self.layouts[normalize].gram
        assert gram is not None
        return gram[np.ix_(members, members)]

    def _is_low_rank(self) -> bool:
        """Whether a quarter of the directions, or more, hold next to no energy."""
        layout = self.layouts[False]
        probe = _spread_over(np.argsort(layout.keys), _RANK_PROBE)
        gram = self.gram(False, probe)
        gram -= gram.mean(axis=0)
        energy = run(lambda: np.linalg.eigvalsh(gram - gram.mean(axis=1, keepdims=True)))
        rank = np.sum(np.cumsum(energy) > _NEGLIGIBLE_ENERGY * energy.sum())
        return bool(rank <= 0.75 * min(len(probe) - 1, layout.X.shape[1]))

    def spread(self) -> float:
        """The mean squared distance between the unit rows."""
        return spread(self.layouts[True].X)

    def each_source(
        self, judge: Callable[[Source, Any], _Result], label: str, only: list[Source] | None = None
    ) -> list[_Result]:
        """Call judge(source, coefficients) for each representation to try."""
        found = only or sources(self.given, self.is_low_rank)
        return map_on_threads(lambda source: judge(source, self._solve(source)), found, label)

    def rows(self, normalize: bool) -> Any:
        """The rows as the estimator would pass them to a stage."""
        return self._samples.rows(normalize, self.subset)

    def _solve(self, source: Source) -> Any:
        if self.given.representation is None:
            X, _, _, gram = self.layouts[source.normalize]
            return source.representation._solve_with_gram(X, gram)
        fitted = self._samples.fitted(source.representation, source.normalize, self.subset)
        return check_coefficients(coefficients_of(fitted, self.size))


def _spread_over(order: Integers, count: int) -> Integers:
    return np.sort(order[np.linspace(0, len(order) - 1, min(count, len(order)), dtype=int)])
