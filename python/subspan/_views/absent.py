"""Coordinates for a sample in the views that lack it."""

from typing import NamedTuple

import numpy as np

from subspan import _core
from subspan._data.coefficients import Factored
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._types import Dense, Flags, Sparse


class Block(NamedTuple):
    """Some samples' coordinates in one view, in float32. They are zero where a sample is absent."""

    values: Dense
    is_present: Flags


def filled(blocks: list[Block], donors: list[Block]) -> Dense:
    """The blocks side by side, where an absent row is the mean of the nearest donors that have it.

    Nearness is measured in the views that the sample has. One that has none stays at zero.
    """
    is_anywhere, parts = np.any([block.is_present for block in blocks], axis=0), []
    for view, ((values, is_present), donor) in enumerate(zip(blocks, donors, strict=True)):
        needs = is_anywhere & ~is_present
        parts.append(values.copy() if needs.any() else values)
        if needs.any() and donor.is_present.any():
            others = [other for other in range(len(blocks)) if other != view]
            # Over the views that x has, −‖x − y‖² / 2 is Σ (x·y − ‖y‖² / 2) and a constant.
            left = [term[needs] for other in others for term in blocks[other]]
            right = [term[donor.is_present] for other in others for term in _terms(donors[other])]
            parts[-1][needs] = _nearest(left, right) @ donor.values[donor.is_present]
    return np.hstack(parts)


def _terms(donor: Block) -> tuple[Dense, Dense]:
    """y and ``−‖y‖² / 2``, which is raised by 1 because the core keeps only positive products.

    A donor that lacks the view is taken to be at a typical distance in it.
    """
    squares = np.sum(donor.values**2, axis=1)
    squares[~donor.is_present] = squares.sum() / max(int(donor.is_present.sum()), 1)
    return donor.values, 1 - squares / 2


def _nearest(left: list[Dense | Flags], right: list[Dense]) -> Sparse:
    products = Factored(np.column_stack(left), np.column_stack(right))
    links = run(lambda: _core.top_k(products, constants.DONORS, False, False))
    counts = np.diff(links.indptr)
    links.data[:] = 1 / np.repeat(counts, counts)
    return links
