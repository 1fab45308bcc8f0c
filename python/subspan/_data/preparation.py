"""The one owner of what happens to a row before a stage sees it, in a fit and in `predict`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from subspan._data.arrays import dense, stacked, take_rows, unit_rows
from subspan._data.frames import OWN_FEATURES, PrincipalFrame, fit_plain_frame, fit_principal_frame
from subspan._data.layout import SPARSE_SHARE, Layout, column_counts, layout_for
from subspan._data.samples import Samples, Subset, block_size, map_blocks, read
from subspan._data.scaling import UNIT_ROWS, NamedScaling, Scaling, ScalingName, fit_scaling
from subspan._protocols import Frame, Located
from subspan._runtime.threads import run
from subspan._types import Flags, Integers, Matrix, Stored

# Projections to at most this many axes share one decomposition.
SHARED_AXES = 128
# A preparation is fitted on rows with about this many entries, within these numbers of rows.
_ENTRIES_TO_FIT, _ROWS_TO_FIT = 3_000_000, (4000, 30_000)
_ROWS_FOR_EXACT_AXES = 20_000
_ROWS_TO_PROBE = 256


@dataclass(frozen=True)
class Preparation:
    """Scale the entries, centre, project, and scale to unit length, in that order."""

    scaling: ScalingName = None
    center: bool = False
    n_components: int | None = None
    normalize: bool = False

    @property
    def has_principal_frame(self) -> bool:
        """A projection of the rows as they are, without centring, is exact, as in the papers."""
        return self.n_components is not None and (self.center or self.scaling is not None)

    @property
    def is_linear(self) -> bool:
        """Whether the rows are directions from the origin, so that x and −x are one point."""
        return self.normalize and not self.center

    @property
    def is_unit_only(self) -> bool:
        """Whether the rows are only scaled to unit length."""
        is_plain = self.scaling in (None, "unit") and not self.center and self.n_components is None
        return is_plain and (self.normalize or self.scaling == "unit")

    @cached_property
    def shared(self) -> Preparation:
        """The preparation that has the same coordinates as this one, and does least with them."""
        if self.has_principal_frame:
            return Preparation(self.scaling, True, max(self.n_components or 0, SHARED_AXES))
        if self.is_unit_only:
            return Preparation("unit")
        return replace(self, normalize=False)


@dataclass(frozen=True, eq=False)
class Locator:
    """A fitted map from rows of X to coordinates, which treats each row on its own."""

    layout: Layout
    scaling: Scaling
    frame: Frame

    def locate(self, X: Stored, rows: Integers) -> Located:
        """The coordinates of some rising rows of X."""

        first = self._of_block(read(X, rows[:1])) if len(rows) > block_size(X) else None
        if first is None or not isinstance(first.values, np.ndarray):
            parts = map_blocks(lambda block, _: self._of_block(block), X, rows, "Preparing")
            values = stacked([part.values for part in parts])
            return Located(values, np.concatenate([part.remainders for part in parts]))
        # Each block is written in place, so the coordinates are never held twice.
        whole = np.empty((len(rows), first.values.shape[1]), first.values.dtype)
        remainders = np.empty(len(rows), np.float32)

        def fill(block: Matrix, place: slice) -> None:
            found = self._of_block(block)
            whole[place], remainders[place] = dense(found.values), found.remainders

        map_blocks(fill, X, rows, "Preparing")
        return Located(whole, remainders)

    def _of_block(self, block: Matrix) -> Located:
        return self.frame.locate(self.scaling.apply(self.layout.apply(block)))

    def stage_rows(self, values: Matrix, preparation: Preparation) -> Matrix:
        """Coordinates as a representation gets them."""
        rows = self.frame.stage_rows(values, preparation.center, preparation.n_components)
        return unit_rows(rows) if preparation.normalize and not preparation.is_unit_only else rows


class Preparer:
    """Fits preparations to the samples, and remembers the work that they share.

    Attributes
    ----------
    samples : Samples
    members : ndarray
        The distinct rows that a fit may rest on. The others only receive a label.
    doubtful : ndarray or None
        Those of the others that are neither junk nor empty, but whose gaps were filled badly.
    """

    def __init__(
        self, samples: Samples, members: Integers, doubtful: Integers | None = None
    ) -> None:
        self.samples, self.members, self.doubtful = samples, members, doubtful
        self._subsets: dict[int, Subset] = {}
        self._locators: dict[Preparation, Locator] = {}
        self._located: dict[tuple[Preparation, int | None], Located] = {}

    def is_set_aside(self) -> Flags:
        """For each distinct row, whether it was left out as junk or as empty."""
        flags = np.ones(len(self.samples), bool)
        flags[self.members] = False
        if self.doubtful is not None:
            flags[self.doubtful] = False
        return flags

    def subset(self, size: int) -> Subset:
        """At most `size` of the members."""
        size = min(size, len(self.members))
        if size not in self._subsets:
            self._subsets[size] = self.samples.subset(self.members, size)
        return self._subsets[size]

    def typical_rows(self, size: int) -> Matrix:
        """At most `size` of the members as they are in X, in an order that their values set."""
        subset = self.subset(size)
        return self.samples.read(subset.rows[subset.order])

    @cached_property
    def probe(self) -> Matrix:
        """A few typical rows, which tell what kind of data this is."""
        return self.typical_rows(_ROWS_TO_PROBE)

    def locator(self, preparation: Preparation) -> Locator:
        """The fitted part of a preparation."""
        if preparation.shared not in self._locators:
            self._locators[preparation.shared] = run(lambda: self._fit(preparation.shared))
        return self._locators[preparation.shared]

    def located(self, preparation: Preparation, size: int) -> Located:
        """The coordinates of ``subset(size)``."""
        rows = self.subset(size).rows
        if len(rows) == len(self.members):
            values, remainders = self.all_located(preparation)
            return Located(take_rows(values, rows), remainders[rows])
        return self._remembered(preparation, size, rows)

    def all_located(self, preparation: Preparation) -> Located:
        """The coordinates of every distinct row, members or not."""
        return self._remembered(preparation, None, np.arange(len(self.samples)))

    def stage_rows(self, preparation: Preparation, size: int) -> Matrix:
        """The rows of ``subset(size)`` as a representation gets them."""
        values = self.located(preparation, size).values
        return self.locator(preparation).stage_rows(values, preparation)

    def _remembered(self, preparation: Preparation, size: int | None, rows: Integers) -> Located:
        key = preparation.shared, size
        if key not in self._located:
            indices = self.samples.indices[rows]
            self._located[key] = self.locator(preparation).locate(self.samples.X, indices)
        return self._located[key]

    @cached_property
    def _rows_to_fit(self) -> int:
        if len(self.members) <= _ROWS_TO_FIT[0]:
            return len(self.members)
        counts = column_counts(self.probe)
        entries, width = counts.sum() / self.probe.shape[0], np.count_nonzero(counts)
        cost = entries if entries < SPARSE_SHARE * width else width
        return int(np.clip(_ENTRIES_TO_FIT / max(cost, 1), *_ROWS_TO_FIT))

    def _fit(self, shared: Preparation) -> Locator:
        if shared.is_unit_only:  # There is nothing to fit, and no row is far.
            return Locator(Layout(), UNIT_ROWS, OWN_FEATURES)
        if shared.has_principal_frame:
            return Locator(*self.fit_principal(shared.scaling, shared.n_components or 0))
        is_exact = shared.n_components is not None
        rows = self.typical_rows(_ROWS_FOR_EXACT_AXES if is_exact else self._rows_to_fit)
        layout = layout_for(rows, may_be_sparse=False) if shared.center else Layout()
        scaling, rows, unit = self._scaled(shared.scaling, layout.apply(rows))
        return Locator(layout, scaling, fit_plain_frame(rows, unit, shared.n_components))

    def fit_principal(
        self, name: ScalingName, count: int
    ) -> tuple[Layout, NamedScaling, PrincipalFrame]:
        """The parts of a locator on at most `count` principal axes of the scaled rows."""
        rows = self.typical_rows(self._rows_to_fit)
        layout = layout_for(rows, may_be_sparse=True)
        scaling, rows, unit = self._scaled(name, layout.apply(rows))
        return layout, scaling, fit_principal_frame(rows, unit, count)

    def _scaled(self, name: ScalingName, rows: Matrix) -> tuple[NamedScaling, Matrix, float]:
        scaling = fit_scaling(name, rows)
        return scaling, scaling.apply(rows), self.samples.unit if scaling.keeps_units else 1.0
