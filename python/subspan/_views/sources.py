"""Reads the views sample by sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan._data.arrays import evenly
from subspan._data.completion import Completion, has_gaps
from subspan._data.samples import Summaries, hashes_with_gaps, summarise
from subspan._select.gaps import fit_completion
from subspan._select.members import Members
from subspan._types import Integers, Matrix, Stored
from subspan._views.absent import Block
from subspan._views.checks import View
from subspan._views.coordinates import ViewMap

_ROWS_TO_LEARN_GAPS_FROM = 1000


class Source(NamedTuple):
    """A view that is being read. `rows` has each sample's row of X, or -1 if it is absent."""

    X: Stored
    rows: Integers
    summaries: Summaries

    def block(self, view_map: ViewMap, samples: Integers) -> Block:
        """The coordinates of some samples, in any order."""
        rows = self.rows[samples]
        is_present = rows >= 0
        if view_map.ignores_empty_rows:
            is_present &= self.summaries.peaks[rows] > 0
        values = np.zeros((len(samples), len(view_map.gains)), np.float32)
        if is_present.any():
            places = np.flatnonzero(is_present)[np.argsort(rows[is_present])]
            values[places] = view_map.coordinates(self.X, rows[places])
        return Block(values, is_present)


def source_of(view: View, whole: Stored, n_samples: int) -> Source:
    """`whole` is the view with its gaps filled. A row's hash is still that with its gaps."""
    rows, summaries = np.full(n_samples, -1), summarise(whole)
    rows[view.present] = np.arange(len(view.present))
    if view.X is not None and has_gaps(view.X):
        summaries = summaries._replace(hashes=hashes_with_gaps(view.X))
    return Source(whole, rows, summaries)


class Filler:
    """Fills the gaps of a view's new rows. If the fit had none, it learns how when first asked."""

    def __init__(self, members: Members) -> None:
        self._known: Completion | Matrix = (
            members.completion or members.preparer.typical_rows(_ROWS_TO_LEARN_GAPS_FROM).copy()
        )

    def fill(self, X: Stored) -> Stored:
        """X as it is joined."""
        if has_gaps(X) and not isinstance(self._known, Completion):
            self._known = fit_completion(self._known, None)
        return self._known.fill(X) if isinstance(self._known, Completion) else X


def sample_hashes(sources: Sequence[Source | None], n_samples: int) -> NDArray[np.uint64]:
    """For each sample, a hash of its values in all of these views."""
    hashes = np.zeros(n_samples, np.uint64)
    for source in sources:
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        if source is not None:
            hashes += source.summaries.hashes[source.rows] * (source.rows >= 0)
    return hashes


def typical_samples(sources: Sequence[Source], count: int) -> Integers:
    """At most `count` distinct samples, whatever the order of the samples or of the views."""
    keys = np.zeros(len(sources[0].rows))
    for _, rows, summaries in sources:
        ranks = np.unique(summaries.keys, return_inverse=True)[1]
        keys += np.sqrt(ranks[rows] + 1.0) * (rows >= 0)  # Sums of roots seldom tie.
    distinct = np.unique(sample_hashes(sources, len(keys)), return_index=True)[1]
    return evenly(distinct[np.argsort(keys[distinct], kind="stable")], count)
