"""The properties of the data that decide which candidates are worth trying."""

from functools import cached_property

import numpy as np

from subspan import _core
from subspan._data.arrays import centred, dense, entries, in_safe_range, unit_rows
from subspan._data.frames import are_near
from subspan._data.layout import layout_for
from subspan._data.preparation import SHARED_AXES, Preparation, Preparer
from subspan._data.scaling import ScalingName, deviations, feature_ties
from subspan._fit.flats import MOST_FEATURES
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._types import Dense, Matrix

_FEATURES_TO_GLANCE_AT = 64
_ROUNDING = 1e-10  # As a share of the largest variance.


class Profile:
    """Judged on a few hundred typical rows. Nothing depends on X's type, container or scale.

    `whole_share` is the share of the rows that had no gaps. With `are_axes` the features are
    principal axes, which have one unit however much their deviations differ. Each property is
    worked out when it is first read.
    """

    def __init__(self, preparer: Preparer, whole_share: float, are_axes: bool = False) -> None:
        self._preparer, self._whole_share, self._are_axes = preparer, whole_share, are_axes

    @cached_property
    def _rows(self) -> Matrix:
        """The probe's columns that are in use. It is sparse if its values are mostly zero."""
        return layout_for(self._preparer.probe, may_be_sparse=True).apply(self._preparer.probe)

    @property
    def _is_sparse(self) -> bool:
        return not isinstance(self._rows, np.ndarray)

    @property
    def n_features(self) -> int:
        """About how many columns are in use."""
        count: int = self._rows.shape[1]
        return count

    @property
    def is_table(self) -> bool:
        """Whether the features are few, as in a table of measurements."""
        return self.n_features < constants.FEWEST_COUNT_FEATURES

    @cached_property
    def scalings(self) -> list[ScalingName]:
        """Those that suit the data, the most suitable first."""
        values = entries(unit_rows(self._rows))  # No long row can then set a figure.
        may_be_counts = not self.is_table and np.mean(values < 0) <= 0.001
        if self._is_sparse:
            return ["tfidf", "counts"] if may_be_counts else ["unit", None]
        scales = deviations(self._rows)
        spreads = np.sort(scales)
        spreads = spreads[spreads > 0] if spreads.any() else np.ones(1)
        upper = spreads[(len(spreads) - 1) // 2 :]
        ratio = upper[-1] / upper[0] if self.is_table else np.max(upper[1:] / upper[:-1], initial=1)
        if ratio > constants.UNIT_RATIO and not self._are_axes:
            return ["standardize"]
        magnitudes = np.abs(values[values != 0])
        if (
            may_be_counts
            and np.mean(magnitudes**2) > (constants.HEAVY_TAIL * magnitudes.mean()) ** 2
        ):
            return ["counts", "sqrt"]
        if self._has_noise_features(scales):
            return ["select", None]
        may_have_units = self.is_table and ratio > constants.POSSIBLE_UNIT_RATIO
        return ["unit", None, "standardize"] if may_have_units else ["unit", None]

    def _has_noise_features(self, scales: Dense) -> bool:
        """Whether the features fall into two kinds: correlated with others, and with none."""
        rows, (fewest, most) = dense(self._rows), constants.FEATURES_TO_SELECT_FROM
        if not fewest <= self.n_features <= most or len(rows) < constants.FEWEST_ROWS_TO_SCREEN:
            return False
        # A few features show cheaply that hardly any are noise.
        some = feature_ties(rows, _FEATURES_TO_GLANCE_AT, scales)
        if np.mean(some < constants.NOISE_TIE) < constants.LEAST_NOISE_SHARE:
            return False
        ties = some if len(some) == self.n_features else feature_ties(rows, None, scales)
        n_noise = int(np.count_nonzero(ties < constants.NOISE_TIE))
        n_signal = int(np.count_nonzero(ties > constants.SIGNAL_TIE))
        n_unclear = int(np.count_nonzero(ties >= constants.NOISE_TIE)) - n_signal
        return bool(n_signal >= constants.FEWEST_SIGNALS and n_unclear < min(n_signal, n_noise) / 2)

    def may_be_corrupted(self) -> bool:
        """Whether a low-rank fit leaves much of the rows, and that in few of their entries."""
        if self._is_sparse or self.scalings[0] != "unit" or self.n_features < constants.KERNEL_AXES:
            return False
        rows = dense(centred(unit_rows(self._rows)), np.float64)
        axes = run(lambda: _core.principal_axes(rows, min(*rows.shape, 96) // 4)).axes
        residuals = np.abs(rows - run(lambda: (rows @ axes.T) @ axes))
        sizes = np.sqrt(np.mean(residuals**2, axis=1))
        medians = np.median(residuals, axis=1) / np.maximum(sizes, 1e-300)
        is_much = np.sum(residuals**2) > constants.LEAST_CORRUPTED_SHARE * np.sum(rows**2)
        return bool(is_much and np.median(medians) < constants.MOST_CORRUPTED_MEDIAN)

    def is_symmetric(self) -> bool:
        """Whether x and −x are about equally likely, as in a linear subspace but few real sets."""
        rows = self._preparer.stage_rows(self.directions(), self._rows.shape[0])
        cosines = dense(run(lambda: rows @ rows.T), np.float64)
        np.fill_diagonal(cosines, 0)
        opposed = np.mean(cosines.min(axis=1) + cosines.max(axis=1) < 0)
        cubes = cosines * cosines * cosines
        is_even = cubes.sum() < constants.MOST_SKEW * np.sqrt(2 * np.sum(cubes * cubes))
        return bool(opposed >= constants.LEAST_OPPOSED_SHARE and is_even)

    def axes(self, count: int) -> int | None:
        """A projection to this many axes, or none if the rows have no more features."""
        return count if count < self.n_features else None

    def directions(self, n_axes: int = SHARED_AXES) -> Preparation:
        """Unit rows under the most suitable scaling, as linear fits want them."""
        scaling, count = self.scalings[0], self.axes(n_axes)
        if scaling == "unit" and count is None:
            return Preparation(normalize=True)
        return Preparation(scaling, scaling == "standardize", count, True)

    @cached_property
    def _variances(self) -> tuple[Dense, float] | None:
        """Along the principal axes, the largest first, and the sum of those beyond them."""
        if self._is_sparse or self.scalings[0] != "unit":
            return None
        positions = Preparation(None, True, self.axes(SHARED_AXES))
        located = self._preparer.located(positions, self._rows.shape[0])
        values = in_safe_range(located.values)[0]
        # A few far rows would hold nearly all of the variance themselves.
        is_near = are_near(values, 1.0)
        rows = dense(centred(values[is_near]), np.float64)
        energies = np.linalg.eigvalsh(run(lambda: rows.T @ rows))[::-1][: len(rows) - 1]
        return energies, float(np.sum(np.square(located.remainders[is_near], dtype=float)))

    @cached_property
    def low_rank(self) -> int | None:
        """How many directions hold nearly all of the variance, if a quarter or more are spare."""
        if self._variances is None:
            return None
        energies, beyond = self._variances
        tails = beyond + np.cumsum(energies[::-1])
        rank = int(np.sum(tails > constants.NEGLIGIBLE_ENERGY * (beyond + energies.sum())))
        return rank if rank <= 0.75 * len(energies) else None

    @cached_property
    def flat_axes(self) -> int | None:
        """The few directions in which flats might cross: all, or those above an even noise."""
        if self._whole_share < constants.LEAST_WHOLE_SHARE:
            return None
        if self.n_features <= constants.MOST_FLAT_AXES:
            return self.n_features
        fills_the_space = self.n_features <= MOST_FEATURES and self.low_rank is None
        return self._signal_rank() or (self.n_features if fills_the_space else None)

    def _signal_rank(self) -> int | None:
        if self._variances is None or not self._variances[0].any():
            return None
        energies = np.maximum(self._variances[0], _ROUNDING * self._variances[0].max())
        # The least variances of a square matrix have gaps by chance.
        leading = energies[: min(constants.MOST_FLAT_AXES, len(energies) // 2) + 1]
        gaps = np.flatnonzero(leading[:-1] > constants.FLAT_GAP * leading[1:])
        rank = int(gaps.max(initial=0)) + 1
        is_even = rank > 1 and energies[rank] <= constants.FLAT_GAP * np.median(energies[rank:])
        return rank if is_even else None

    def is_thin(self, n_clusters: int) -> bool:
        """Whether the data is nearly noiseless, with no more directions than rigid motions have."""
        return self.low_rank is not None and self.low_rank <= constants.THIN_DIRECTIONS * n_clusters


def has_unusual_rows(directions: Dense) -> bool:
    """Whether several rows lie in directions that hardly any others share, as a small cluster does.

    A row's leverage, ``xᵀ(XᵀX + I)⁻¹x``, is about its subspace's dimension over its cluster's size.
    """
    moment = directions.T @ directions + np.eye(directions.shape[1])
    leverages = np.einsum("ij,ij->i", directions @ np.linalg.inv(moment), directions)
    count = np.sum(leverages > constants.HIGH_LEVERAGE * np.median(leverages))
    return bool(count >= constants.FEWEST_SEPARATE_NODES)
