"""Flats that cross, or that each fill most of the space, as thin Gaussians.

No graph tells such flats apart, since a sample's neighbours and coefficients lie on several.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, evenly, in_safe_range
from subspan._fit.steps import Nodes
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._types import Dense, Integers, Matrix

# A Gaussian costs the square of the features for each row, and needs more rows than features.
MOST_FEATURES = 64
_ROWS_AT_ONCE = 8192
# The search ends after this many rounds without a gain, and one more for so many starts of effort.
_LEAST_PATIENCE, _STARTS_PER_ROUND = 3, 4


def check_width(n_features: int) -> None:
    """Refuse prepared rows that are too wide for a full covariance."""
    if n_features > MOST_FEATURES:
        raise ValueError(
            f"cut='flat' takes at most {MOST_FEATURES} features, not {n_features}. Project the "
            "rows with n_components."
        )


def rows_to_search(n_rows: int, n_features: int, n_flats: int) -> int:
    """Enough to pin every flat down. The other rows join their likeliest."""
    wanted = constants.FLAT_ROWS_PER_FEATURE * n_flats * (n_features + 1)
    return min(n_rows, max(constants.FLAT_ROWS, wanted))


@dataclass(frozen=True, eq=False)
class Flats:
    """Gaussians with full covariances, over prepared rows that are divided by `unit`."""

    parts: Sequence[_core.Flat]
    unit: float

    def log_densities(self, rows: Matrix) -> Dense:
        """For each row and flat, with the flat's share, and up to a constant."""
        logs = np.empty((rows.shape[0], len(self.parts)))
        for start in range(0, len(logs), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            # A row that lies this far away is as far from every flat, and must not overflow.
            far = 1e100 * min(self.unit, 1e200)
            points = np.clip(dense(rows[block], np.float64), -far, far) / self.unit
            for column, flat in zip(logs[block].T, self.parts, strict=True):
                misses = points @ flat.axes.T - flat.offsets
                column[:] = flat.constant - np.einsum("ij,ij->i", misses, misses) / 2
        return logs


def _points(nodes: Nodes, chosen: Integers) -> tuple[Dense, float]:
    check_width(nodes.X.shape[1])
    rows, unit = in_safe_range(nodes.X[chosen])
    return dense(rows, np.float64), unit


def fit_flats(nodes: Nodes, labels: Integers) -> Flats:
    """The Gaussian of each label, from 0 to the largest."""
    count = int(labels.max()) + 1
    share = rows_to_search(len(nodes), nodes.X.shape[1], count) / len(nodes)
    members = [nodes.order[labels[nodes.order] == label] for label in range(count)]
    chosen = np.concatenate([evenly(rows, int(np.ceil(share * len(rows)))) for rows in members])
    points, unit = _points(nodes, chosen)
    return Flats(run(lambda: _core.fit_flats(points, labels[chosen])), unit)


class Found(NamedTuple):
    """The flats of a search.

    Attributes
    ----------
    n_flats : int
        It is 0 if the rows were too few for as many flats as were asked for.
    labels : ndarray
        For each node.
    evidence : float
        The mean log density of a row that is left out, beyond that under one Gaussian.
    certainty : float
        The mean chance of such a row's likeliest flat, from 0 for even chances to 1.
    is_clear : bool
        Whether every Gaussian is thin and straight, and the certainty high.
    """

    n_flats: int
    labels: Integers
    evidence: float
    certainty: float
    is_clear: bool


class FlatSearch:
    """Looks for `fewest` to `most` flats among some of the nodes."""

    def __init__(self, nodes: Nodes, fewest: int, most: int) -> None:
        self._nodes, self._fewest, self._most = nodes, fewest, most
        self._chosen = evenly(nodes.order, rows_to_search(len(nodes), nodes.X.shape[1], most))
        self._points, self._unit = _points(nodes, self._chosen)

    def find(self, effort: int, seed: int) -> Found:
        """The best flats of several rounds."""
        found = run(
            lambda: _core.find_flats(
                self._points,
                fewest=self._fewest,
                most=self._most,
                patience=_LEAST_PATIENCE + effort // _STARTS_PER_ROUND,
                gap=constants.FLAT_GAP,
                thickness=constants.MOST_THICKNESS,
                bend=constants.MOST_BEND,
                seed=seed,
            ),
            "Flats",
        )
        labels = np.full(len(self._nodes), -1, np.int32)
        labels[self._chosen] = found.labels
        if len(found.flats) == 0 or not np.isin(range(len(found.flats)), found.labels).all():
            return Found(0, labels, -np.inf, 0.0, False)
        others, flats = np.flatnonzero(labels < 0), Flats(found.flats, self._unit)
        labels[others] = run(lambda: flats.log_densities(self._nodes.X[others])).argmax(axis=1)
        is_clear = found.is_clear and found.certainty >= constants.LEAST_FLAT_CERTAINTY
        return Found(len(found.flats), labels, found.evidence, found.certainty, is_clear)

    def evidence_from(self, labels: Integers) -> float:
        """The evidence of the flats that other labels of the nodes settle on."""
        return run(lambda: _core.flat_evidence(self._points, labels[self._chosen]))
