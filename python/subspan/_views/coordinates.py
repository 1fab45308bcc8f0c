"""One view's rows as coordinates of about unit length, whatever its scale and width."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from subspan._data.arrays import dense, entries, row_lengths, unit_rows
from subspan._data.frames import fit_principal_frame
from subspan._data.layout import layout_for
from subspan._data.preparation import SHARED_AXES, Locator, Preparation
from subspan._data.scaling import ScalingName, fit_scaling
from subspan._select import constants
from subspan._select.members import Members
from subspan._types import Dense, Integers, Matrix, Stored


class _Roots:
    """The square root of each entry, which evens out the noise of histograms."""

    keeps_units, gives_directions = True, False

    def apply(self, rows: Matrix) -> Matrix:
        roots = rows.copy()
        np.copysign(np.sqrt(np.abs(entries(rows))), entries(rows), out=entries(roots))
        return roots


@dataclass(frozen=True, eq=False)
class ViewMap:
    """A fitted map, which treats each row on its own.

    Attributes
    ----------
    locator : Locator
        To the view's principal axes.
    gains : ndarray
        A factor for each axis.
    is_sparse : bool
        Whether the rows are mostly zeros, as in text.
    gives_directions : bool
        Whether the coordinates are last scaled to unit length.
    """

    locator: Locator
    gains: Dense
    is_sparse: bool
    gives_directions: bool

    def coordinates(self, X: Stored, rows: Integers) -> Dense:
        """Of some rising rows, in float32."""
        values = dense(self.locator.locate(X, rows).values) * self.gains
        return dense(unit_rows(values)) if self.gives_directions else values

    @property
    def ignores_empty_rows(self) -> bool:
        """An empty row has no direction, so it then says no more than an absent one."""
        return self.is_sparse or self.locator.scaling.gives_directions


def fit_view_map(members: Members, scaling: ScalingName | Literal["auto"]) -> ViewMap | None:
    """The map of a view, unless its rows are all alike."""
    preparer = members.preparer
    if len(preparer.samples) < 2:
        return None
    locator = _fit_locator(members, scaling)
    rows = preparer.samples.indices[preparer.subset(constants.TRIAL_ROWS).rows]
    values = dense(locator.locate(preparer.samples.X, rows).values, np.float64)
    lengths = row_lengths(values)
    values *= np.minimum(4 * np.quantile(lengths, 0.75) / np.maximum(lengths, 1e-300), 1)[:, None]
    variances, is_sparse = np.mean(values**2, axis=0), bool(locator.layout.as_sparse)
    if not variances.any():
        variances += 1
    gains = np.ones(len(variances)) if is_sparse else _gains(variances / variances.max())
    gains /= np.sqrt(gains**2 @ variances)
    is_wide = members.profile.n_features > constants.MOST_FEATURES_OF_POSITIONS
    return ViewMap(locator, gains.astype(np.float32), is_sparse, is_wide and not is_sparse)


def _fit_locator(members: Members, scaling: ScalingName | Literal["auto"]) -> Locator:
    """Where the default would try unit rows, entries are kept, or rooted if none is negative."""
    preparer, profile = members.preparer, members.profile
    name = profile.scalings[0] if scaling == "auto" else scaling
    if scaling != "auto" or name != "unit" or layout_for(preparer.probe, True).as_sparse:
        return preparer.locator(Preparation(name, True, SHARED_AXES))
    rows = preparer.typical_rows(constants.TRIAL_ROWS)
    layout = layout_for(rows, may_be_sparse=False)
    is_histogram = (
        profile.n_features > constants.MOST_FEATURES_OF_BOXES and entries(rows).min() >= 0
    )
    chosen = _Roots() if is_histogram else fit_scaling(None, rows)
    scaled = dense(chosen.apply(layout.apply(rows)))
    # In a unit that follows the view's scale exactly, that scale does not even change the rounding.
    unit = float(np.quantile(np.abs(scaled).max(axis=1), 0.75, method="lower")) or 1.0
    return Locator(layout, chosen, fit_principal_frame(scaled, unit, SHARED_AXES))


def _gains(variances: Dense) -> Dense:
    """Whiten in part, so that a few strong axes do not drown the rest, but leave noise weak.

    An axis with the variance v gets ``v^−(WHITENING / 2) √(v / (v + noise))``.
    """
    if len(variances) <= constants.MOST_FEATURES_OF_POSITIONS:
        return np.ones(len(variances))
    noise = constants.NOISE_MULTIPLE * np.quantile(variances, constants.NOISE_QUANTILE)
    gains: Dense = (variances + constants.LEAST_WHITENED_VARIANCE) ** (-constants.WHITENING / 2)
    return gains * np.sqrt(variances / (variances + noise + 1e-9))
