"""How much each view counts, without labels."""

from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import centred, dense, for_core, in_safe_range
from subspan._data.layout import layout_for
from subspan._data.preparation import Locator
from subspan._neighbours import nearest_neighbours
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._select.junk import shuffled_along
from subspan._types import Dense, Flags, Integers, Matrix
from subspan.spectral import cuts

_FEWEST_ROWS, _FEWEST_PAIRS = 12, 40
# Evidence counts from this many standard errors on.
_SIGNIFICANT = 3.5
# Chance hardly ever raises the variance along the leading axis by this factor.
_SIGNIFICANT_SPIKE = 1.2


class _Neighbourhoods:
    """One view's nearest pairs of samples, and its closeness between any two.

    Closeness is a Gaussian kernel plus a share for being in one community of the nearest pairs. The
    first sees fine agreement, and the second sees views that agree on nothing but the clusters. The
    means of its rows and columns are taken off, so it is zero by chance.
    """

    def __init__(self, block: Dense, is_present: Flags) -> None:
        self._is_present, self._places = is_present, np.cumsum(is_present) - 1
        points, n = block[is_present], int(is_present.sum())
        nearest = nearest_neighbours(points, min(constants.VIEW_NEIGHBORS, n // 4)).indices
        starts = nearest.shape[1] * np.arange(n + 1)
        ties = for_core(
            csr_array((np.ones(nearest.size), np.sort(nearest).ravel(), starts), (n, n))
        )
        graph = csr_array(run(lambda: _core.sm(ties)))
        pairs = np.array(graph.nonzero())
        self.pairs: Integers = np.flatnonzero(is_present)[pairs[:, pairs[0] < pairs[1]]]

        groups, products = run(lambda: (cuts.communities(graph), points @ points.T))
        squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
        closeness = np.zeros((n, n), np.float32)
        kernel = np.exp(np.maximum(squares, 0) / -(0.5 * abs(squares.mean()) + 1e-30))
        for part in kernel, (groups[:, None] == groups).astype(np.float32):
            np.fill_diagonal(part, 0)
            closeness += part / (part.std() + 1e-12)
        means = closeness.sum(axis=1) / (n - 1)
        closeness -= means + (means - means.mean())[:, None]
        np.fill_diagonal(closeness, 0)
        self._closeness, self.deviation = closeness, float(closeness.std()) + 1e-12
        self.own = max(float(self.closeness(self.pairs).mean()), self.deviation)

    def closeness(self, pairs: Integers) -> Dense:
        """Of those pairs that this view has."""
        first, second = self._places[pairs[:, self._is_present[pairs].all(axis=0)]]
        found: Dense = self._closeness[first, second]
        return found


def learn_weights(
    blocks: Sequence[Dense], are_present: Sequence[Flags], has_structure: Callable[[int], bool]
) -> Dense:
    """Weigh each view by how near its pairs of neighbours are in the others. The sum is one.

    A view's agreement with another is the mean closeness of its pairs there, over that of the
    other's own pairs. Where chance would explain all of its agreements, a view is dropped unless it
    has structure of its own. Its agreement is then the largest that would not be significant.
    """
    count = len(blocks)
    if count == 1:
        return np.ones(1)
    large = [view for view in range(count) if are_present[view].sum() >= _FEWEST_ROWS]
    found = map_on_threads(lambda v: _Neighbourhoods(blocks[v], are_present[v]), large, "Weights")
    shares, errors = np.zeros((count, count)), np.full((count, count), np.inf)
    for (v, view), (u, other) in permutations(zip(large, found, strict=True), 2):
        if len(closeness := other.closeness(view.pairs)) >= _FEWEST_PAIRS:
            deviation = max(other.deviation, float(closeness.std()))
            shares[v, u] = closeness.mean() / other.own
            errors[v, u] = deviation / np.sqrt(len(closeness)) / other.own
    is_real = (shares / errors + (shares / errors).T) / 2 > _SIGNIFICANT
    is_borne_out = (is_real & (shares > 0)).any(axis=1)
    is_kept = np.array([is_borne_out[view] or has_structure(view) for view in range(count)])
    weights = (is_kept | ~is_kept.any()).astype(float)
    if is_borne_out.any():
        bounds = np.where(is_borne_out[:, None], shares, _SIGNIFICANT * errors)
        is_measured = np.isfinite(errors) & is_borne_out
        totals = np.maximum(bounds, 0).sum(axis=1, where=is_measured)
        agreements = totals / np.maximum(is_measured.sum(axis=1), 1)
        # A view that shares too few samples to be measured is taken to be typical.
        typical = agreements[is_borne_out].mean()
        is_known = is_measured.any(axis=1)
        agreements = np.where(is_borne_out, agreements, np.minimum(agreements, typical))
        weights *= np.where(is_known, agreements, typical) ** constants.WEIGHT_POWER
    normalised: Dense = weights / weights.sum()
    return normalised


def differ_from_shuffled(rows: Matrix, locator: Locator) -> bool:
    """Whether rows have nearer neighbours, or a stronger axis, than with each feature shuffled."""
    if rows.shape[0] < _FEWEST_ROWS:
        return True  # Nothing can show that so few are noise.
    distances, spikes = [], []
    for version in rows, shuffled_along(rows, axis=0):
        stored = for_core(csr_array(version))
        scaled = in_safe_range(locator.scaling.apply(locator.layout.apply(stored)))[0]
        points = centred(layout_for(scaled, may_be_sparse=True).apply(scaled))
        distances.append(np.sqrt(nearest_neighbours(points, 3).squared_distances).mean(axis=1))
        spikes.append(_leading_variance(points))
    real, shuffled = np.minimum(distances, np.quantile(distances, 0.9))
    error = np.sqrt((real.var() + shuffled.var()) / len(real))
    is_nearer = shuffled.mean() - real.mean() > _SIGNIFICANT * error
    return bool(is_nearer or spikes[0] > _SIGNIFICANT_SPIKE * spikes[1])


def _leading_variance(points: Matrix) -> float:
    centre = np.asarray(points.mean(axis=0), float)
    axes = run(lambda: _core.leading_axes(points, 1.0, centre, np.inf, 16))
    scores = dense(points @ axes.T, np.float64)
    return float(np.linalg.norm(scores - scores.mean(axis=0), 2) ** 2) if len(axes) else 0.0
