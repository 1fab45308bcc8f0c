"""Changes of each row's entries that suit a kind of data. None depends on the scale of X."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

import numpy as np
from scipy.sparse import csc_array

from subspan import _core
from subspan._data.arrays import dense, entries, evenly, largest_magnitude, unit_rows
from subspan._data.coefficients import Factored
from subspan._data.layout import column_counts
from subspan._runtime.threads import run
from subspan._types import Dense, Matrix

type ScalingName = Literal["unit", "sqrt", "counts", "tfidf", "standardize", "select"] | None
SCALING_NAMES = (*get_args(get_args(ScalingName.__value__)[0]), None)

# Enough for a median or a standard deviation.
_ROWS_TO_FIT = 1000
_ENTRIES_TO_FIT = 2**21
# Halfway between the ties of noise, at most about 1.05, and those of features that matter.
_CORRELATED = 1.22


class Scaling(Protocol):
    """A map of each row on its own, which leaves zeros as they are."""

    @property
    def keeps_units(self) -> bool:
        """Whether the result is in the units of X, and not of about unit size."""

    @property
    def gives_directions(self) -> bool:
        """Whether the result has unit rows."""

    def apply(self, rows: Matrix) -> Matrix:
        """The scaled rows. The given ones are not changed."""


@dataclass(frozen=True, eq=False)
class NamedScaling:
    """The scalings that a caller can ask for. All but None and "standardize" end in unit rows.

    Attributes
    ----------
    name : str or None
        "sqrt" takes the root of each entry, which evens out the noise of counts. "counts" takes
        ``log(1 + share / knee)`` of its share of its row, and "tfidf" ``log(1 + entry / knee)``.
    knee : float
    divisors : ndarray or None
        Each column is then divided by its own: a deviation for "standardize", the reciprocal of the
        inverse document frequency for "tfidf", and infinity for a feature that "select" leaves out.
    """

    name: ScalingName
    knee: float = 1.0
    divisors: Dense | None = None

    @property
    def keeps_units(self) -> bool:
        return self.name is None

    @property
    def gives_directions(self) -> bool:
        return self.name not in (None, "standardize")

    def apply(self, rows: Matrix) -> Matrix:
        if self.name == "sqrt":
            rows = _on_magnitudes(rows, np.sqrt)
        elif self.name == "counts":
            rows = _on_magnitudes(_shares(rows), lambda v: np.log1p(v / self.knee))
        elif self.name == "tfidf":
            rows = _on_magnitudes(rows, lambda v: np.log1p(_quotient(v, self.knee)))
        if self.divisors is not None:
            rows = _over_columns(rows, self.divisors)
        return unit_rows(rows) if self.gives_directions else rows


UNIT_ROWS = NamedScaling("unit")


def fit_scaling(name: ScalingName, rows: Matrix) -> NamedScaling:
    """The scaling of that name, with its constants taken from some typical rows."""
    if name == "counts":
        return NamedScaling(name, _median_entry(_shares(_few(rows))))
    if name == "tfidf":
        weights = 1 + np.log((1 + rows.shape[0]) / (1 + column_counts(rows)))
        return NamedScaling(name, _median_entry(_few(rows)), 1 / weights)
    if name == "standardize":
        found = deviations(rows)
        spare = found.max() or largest_magnitude(rows) or 1.0
        return NamedScaling(name, divisors=np.where(found > 0, found, spare))
    if name == "select":
        is_kept = feature_ties(dense(_few(rows))) > _CORRELATED
        return NamedScaling(name, divisors=np.where(is_kept | ~is_kept.any(), 1, np.inf))
    return NamedScaling(name)


def deviations(rows: Matrix) -> Dense:
    """Each column's standard deviation, which its few huge entries do not set.

    Entries are first clipped to five times the range of the middle 80%, about the median.
    """
    if not isinstance(rows, np.ndarray):
        used, found = np.unique(rows.indices), np.zeros(rows.shape[1])
        few = csc_array(_few(rows))
        for columns in np.array_split(used, len(used) // 2048 + 1):
            found[columns] = deviations(few[:, columns].toarray())
        return found
    return clipped_moments(dense(_few(rows)))[1]


def clipped_moments(rows: Dense) -> tuple[Dense, Dense]:
    """Each column's mean and deviation, as in `deviations`, of its entries that are not NaN."""
    # NaN is sorted last, and no difference of halves can overflow.
    ordered = np.sort(np.array(rows.T, np.float64, order="C"), axis=1) / 2
    is_gap = np.isnan(ordered)
    counts = np.maximum(ordered.shape[1] - np.count_nonzero(is_gap, axis=1), 1)
    low, middle, high, first, last = (
        ordered[np.arange(len(ordered)), place]
        for place in (counts // 10, counts // 2, counts - 1 - counts // 10, 0, counts - 1)
    )
    widths = np.where(high > low, high - low, last - first)
    scores = _quotient(ordered - middle[:, None], np.where(widths > 0, widths, 1)[:, None])
    np.clip(scores, -5, 5, out=scores)
    scores[is_gap] = 0
    means = scores.sum(axis=1) / counts
    variances = np.maximum(np.einsum("ij,ij->i", scores, scores) / counts - means**2, 0)
    return 2 * (middle + means * widths), 2 * np.sqrt(variances) * widths


def feature_ties(rows: Dense, count: int | None = None, scales: Dense | None = None) -> Dense:
    """For each feature, or `count` of them, the mean of its four largest correlations with others.

    The unit is ``√(2 log d / n)``, which is about the largest that chance gives. A constant feature
    gets NaN. `scales` are the `deviations`, if they are at hand.
    """
    n, d = rows.shape
    scales = deviations(rows) if scales is None else scales
    scores = np.clip(
        _quotient(
            rows - np.median(rows[:: max(n // 15, 1)], axis=0), np.where(scales > 0, scales, 1)
        ),
        -5,
        5,
    )
    columns = dense(unit_rows(np.ascontiguousarray((scores - scores.mean(axis=0)).T, np.float32)))
    chosen = evenly(np.arange(d), count or d)
    largest = run(lambda: _core.top_k(Factored(columns[chosen], columns), 5, True, False))
    # The largest of all is a feature's correlation with itself.
    ties: Dense = (abs(largest).sum(axis=1) - 1) / 4 / np.sqrt(2 * np.log(max(d, 2)) / n)
    return np.where(scales[chosen] > 0, ties, np.nan)


def _few(rows: Matrix) -> Matrix:
    count = min(_ROWS_TO_FIT, max(_ENTRIES_TO_FIT * rows.shape[0] // max(rows.size, 1), 100))
    return rows if count >= rows.shape[0] else rows[evenly(np.arange(rows.shape[0]), count)]


def _median_entry(rows: Matrix) -> float:
    values = entries(rows)
    magnitudes = np.abs(values[values != 0])
    middle = len(magnitudes) // 2
    return float(np.partition(magnitudes, middle)[middle]) if len(magnitudes) else 1.0


def _quotient(values: Dense, divisors: Dense | float) -> Dense:
    """The quotient in the values' type, which stops at the largest that the type holds."""
    with np.errstate(over="ignore"):
        quotient: Dense = np.divide(values, divisors, out=np.empty_like(values))
    largest = np.finfo(values.dtype).max
    return np.clip(quotient, -largest, largest, out=quotient)


def _with_entries(rows: Matrix, values: Dense) -> Matrix:
    if isinstance(rows, np.ndarray):
        return values
    return type(rows)((values, rows.indices, rows.indptr), shape=rows.shape)


def _on_magnitudes(rows: Matrix, function: Callable[[Dense], Dense]) -> Matrix:
    return _with_entries(rows, np.copysign(function(np.abs(entries(rows))), entries(rows)))


def _over_columns(rows: Matrix, divisors: Dense) -> Matrix:
    for_entries = divisors if isinstance(rows, np.ndarray) else divisors[rows.indices]
    return _with_entries(rows, _quotient(entries(rows), for_entries))


def _shares(rows: Matrix) -> Matrix:
    directions = unit_rows(rows)  # Their sums cannot overflow, and are at least 1.
    totals: Dense = np.maximum(
        _with_entries(directions, np.abs(entries(directions))).sum(axis=1), 1
    )
    if isinstance(directions, np.ndarray):
        return _with_entries(directions, directions / totals[:, None])
    return _with_entries(
        directions, directions.data / np.repeat(totals, np.diff(directions.indptr))
    )
