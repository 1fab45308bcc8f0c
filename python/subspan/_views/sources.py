"""Reads the views sample by sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan._data.arrays import evenly
from subspan._data.samples import Summaries, summarise
from subspan._types import Integers, Stored
from subspan._views.absent import Block
from subspan._views.checks import Views
from subspan._views.coordinates import ViewMap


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


def sources_of(views: Views) -> dict[int, Source]:
    """By their positions, the views that have any sample."""
    sources = {}
    for index, (X, present) in enumerate(views.each):
        if X is not None:
            rows = np.full(views.n_samples, -1)
            rows[present] = np.arange(len(present))
            sources[index] = Source(X, rows, summarise(X))
    return sources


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
