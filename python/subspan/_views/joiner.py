"""The fitted map from several views to one matrix."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from subspan._data.arrays import dense, unit_rows
from subspan._data.overlap import warn_of_separate_groups
from subspan._data.scaling import ScalingName
from subspan._fit.request import open_request
from subspan._hashes import HashIndex
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._select.members import Members, find_members
from subspan._types import Dense, Flags, Integers
from subspan._views.absent import Block, filled
from subspan._views.axes import joint_axes, shared_axes
from subspan._views.checks import Views
from subspan._views.coordinates import fit_view_map
from subspan._views.junk import are_junk
from subspan._views.sources import Filler, Source, sample_hashes, source_of, typical_samples
from subspan._views.weights import differ_from_shuffled, learn_weights

_ROWS_AT_ONCE, _ROWS_TO_WEIGH, _ROWS_TO_SHUFFLE = 4096, 1000, 500


class Joiner:
    """Maps each view to coordinates, weighs them, fills those that are absent, and projects all.

    It treats each sample on its own, and holds no reference to the views. With `empties_junk`, a
    sample that the views' own screens take for junk gets a row of zeros.

    Attributes
    ----------
    weights : ndarray
        For each view. They sum to one.
    is_text : bool
        Whether every view with a weight above zero holds sparse counts, as of words.
    """

    def __init__(
        self,
        views: Views,
        scalings: Sequence[ScalingName | Literal["auto"]],
        weights: Dense | None,
        empties_junk: bool,
    ) -> None:
        request = replace(open_request(), screen=empties_junk, outliers=empties_junk)
        members = {
            index: find_members(view.X, request)
            for index, view in enumerate(views.items)
            if view.X is not None and (weights is None or weights[index] > 0)
        }
        sources = {
            index: source_of(views.items[index], found.preparer.samples.X, views.n_samples)
            for index, found in members.items()
        }
        are_present = [source.rows >= 0 for source in sources.values()]
        if are_present:
            warn_of_separate_groups(np.column_stack(are_present), "view")
        maps = {index: fit_view_map(found, scalings[index]) for index, found in members.items()}
        self._maps = {index: view_map for index, view_map in maps.items() if view_map}
        if not self._maps:
            raise ValueError(
                f"No view that counts has two different rows among n_samples={views.n_samples}."
            )
        self.weights: Dense = np.zeros(len(views.items))
        if weights is None:
            self._learn_weights(sources, members)
        else:
            self.weights[[*self._maps]] = weights[[*self._maps]] / weights[[*self._maps]].sum()

        self.is_text = all(members[index].profile.scalings[0] == "tfidf" for index in self._maps)

        typical = typical_samples([sources[index] for index in self._maps], constants.TRIAL_ROWS)
        blocks = self._weighted_blocks(sources, typical)
        sparse = [block.values for index, block in blocks.items() if self._maps[index].is_sparse]
        self._shared_axes = shared_axes(sparse) if sparse else None
        self._donors = self._parts(blocks)
        self._axes = joint_axes(filled(self._donors, self._donors))
        hashes, first, positions = self._distinct(sources, views.n_samples)
        self._seen = HashIndex(hashes)
        self._rows, self._positions = self._joined(sources, first), positions
        self._fillers = {index: Filler(members[index]) for index in self._maps}
        self._screens = {index: members[index].screen for index in self._maps}

        def was_set_aside(index: int, rows: Integers) -> Flags:
            preparer = members[index].preparer
            return preparer.is_set_aside()[preparer.samples.positions[rows]]

        counted = {index: sources[index] for index in self._maps}
        self._rows[are_junk(counted, self.weights, first, was_set_aside)] = 0

    @property
    def fitted_rows(self) -> Dense:
        """The joined coordinates of the samples of the fit."""
        return self._rows[self._positions]

    def join(self, views: Views) -> Dense:
        """The joined coordinates. A sample that the fit saw gets the same, to the last bit."""
        sources = {
            index: source_of(view, self._fillers[index].fill(view.X), views.n_samples)
            for index, view in enumerate(views.items)
            if view.X is not None and index in self._maps
        }

        def fails_screen(index: int, rows: Integers) -> Flags:
            screen = self._screens[index]
            return screen.is_junk(sources[index].X, rows) if screen else np.zeros(len(rows), bool)

        hashes, first, positions = self._distinct(sources, views.n_samples)
        places, is_seen = self._seen.find(hashes)
        rows, new = self._rows[places], np.flatnonzero(~is_seen)
        if len(new):
            rows[new] = self._joined(sources, first[new])
            rows[new[are_junk(sources, self.weights, first[new], fails_screen)]] = 0
        return rows[positions]

    def _learn_weights(self, sources: dict[int, Source], members: dict[int, Members]) -> None:
        """If a view gets no weight, the others are weighed again as if it had not been given."""
        maps, indices = self._maps, [*self._maps]
        samples = typical_samples([sources[index] for index in indices], _ROWS_TO_WEIGH)
        blocks = [sources[index].block(maps[index], samples) for index in indices]

        def has_structure(place: int) -> bool:
            rows = members[indices[place]].preparer.typical_rows(_ROWS_TO_SHUFFLE)
            return differ_from_shuffled(rows, maps[indices[place]].locator)

        points = [
            dense(unit_rows(block.values)) if maps[index].is_sparse else block.values
            for index, block in zip(indices, blocks, strict=True)
        ]
        are_present = [block.is_present for block in blocks]
        self.weights[indices] = learn_weights(points, are_present, has_structure)
        self._maps = {index: maps[index] for index in indices if self.weights[index] > 0}
        if len(self._maps) < len(maps):
            self._learn_weights(sources, members)

    def _distinct(
        self, sources: dict[int, Source], n_samples: int
    ) -> tuple[NDArray[np.uint64], Integers, Integers]:
        """The sorted hashes of the samples, one sample with each, and each sample's place."""
        hashes = sample_hashes([sources.get(index) for index in self._maps], n_samples)
        return np.unique(hashes, return_index=True, return_inverse=True)

    def _joined(self, sources: dict[int, Source], samples: Integers) -> Dense:
        rows, order = np.empty((len(samples), self._axes.shape[1]), np.float32), np.argsort(samples)

        def fill(places: Integers) -> None:
            parts = self._parts(self._weighted_blocks(sources, samples[places]))
            rows[places] = run(lambda: filled(parts, self._donors) @ self._axes)

        map_on_threads(fill, np.array_split(order, -(-len(order) // _ROWS_AT_ONCE)), "Joining")
        return rows

    def _weighted_blocks(self, sources: dict[int, Source], samples: Integers) -> dict[int, Block]:
        blocks, n = {}, len(samples)
        for index, view_map in self._maps.items():
            if index in sources:
                values, is_present = sources[index].block(view_map, samples)
                blocks[index] = Block(values * np.float32(self.weights[index] ** 0.5), is_present)
            else:
                values = np.zeros((n, len(view_map.gains)), np.float32)
                blocks[index] = Block(values, np.zeros(n, bool))
        return blocks

    def _parts(self, blocks: dict[int, Block]) -> list[Block]:
        """Each dense view, and one block for all the sparse views together."""
        sparse = [index for index in blocks if self._maps[index].is_sparse]
        parts = [block for index, block in blocks.items() if index not in sparse]
        if (axes := self._shared_axes) is not None:
            shared = run(lambda: np.hstack([blocks[index].values for index in sparse]) @ axes)
            values = dense(unit_rows(shared)) * np.float32(self.weights[sparse].sum() ** 0.5)
            is_present: Flags = np.any([blocks[index].is_present for index in sparse], axis=0)
            parts.append(Block(values, is_present))
        return parts
