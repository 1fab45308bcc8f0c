"""Fits a `Model` to the rows that a fit has kept."""

from typing import NamedTuple

import numpy as np

from subspan._data.arrays import safe_lengths
from subspan._data.preparation import SHARED_AXES, Preparation, Preparer
from subspan._data.samples import Samples, map_blocks
from subspan._model.calibration import calibrate, refit_chances
from subspan._model.kept import Kept
from subspan._model.model import Model, Points, Space, distances
from subspan._model.novelty import Signs, fit_novelty
from subspan._model.training import choose_shape, fit_mixture, folds_of
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._select.search import Rivals
from subspan._types import Dense, Flags, Integers

_ENOUGH_HELD_OUT = 400


def describe(
    kept: Kept,
    preparation: Preparation,
    labels: Integers,
    sizes: Dense,
    is_member: Flags,
    rivals: Rivals,
    marks_outliers: bool,
) -> Model:
    """`labels` and `is_member` are of all distinct rows, and `sizes` of the clusters."""
    samples = Samples(kept.X)
    positions = kept.positions[samples.indices]
    members = np.flatnonzero(is_member[positions])
    rows = members[np.argsort(samples.hashes[members])]
    own = labels[positions[rows]]
    space, points = _fit_space(samples, rows, preparation)
    shape = choose_shape(points.values[rows], own, sizes)
    mixture = fit_mixture(points.values[rows], own, sizes, shape)

    # Rows lie closer to axes and Gaussians that they helped to fit than new rows will.
    def answers_on(fold: Integers) -> _HeldOut:
        rest, held_out = np.delete(np.arange(len(rows)), fold), rows[fold]
        others = rest if len(rest) else fold
        space, points = _fit_space(samples, rows[others], preparation)
        mixture = fit_mixture(points.values[rows[others]], own[others], sizes, shape)
        points = points.take(held_out)
        nearest = mixture.nearest(points.values)
        signs = space.signs(mixture, points, nearest.misfits, safe_lengths(samples.read(held_out)))
        return _HeldOut(
            positions[held_out], nearest.log_densities, distances(points, nearest.misfits), *signs
        )

    folds = folds_of(own, _ENOUGH_HELD_OUT) or [np.arange(len(rows))]
    parts = map_on_threads(answers_on, folds, "Calibration")
    held_out = _HeldOut(*(np.concatenate(field) for field in zip(*parts, strict=True)))
    chances = refit_chances(
        rivals, labels, held_out.positions, held_out.log_densities.argmax(axis=1)
    )
    novelty = fit_novelty(Signs(held_out.clusters, held_out.logs), len(sizes))
    limit = np.inf
    if marks_outliers:
        is_junk = ~is_member[positions] & ~samples.is_empty
        junk = points.take(is_junk)
        far = distances(junk, mixture.nearest(junk.values).misfits).min(axis=1)
        limit = _junk_distance(held_out.distances.min(axis=1), far, np.sqrt(space.size))
    return Model(space, mixture, calibrate(held_out.log_densities, chances), novelty, limit)


class _HeldOut(NamedTuple):
    """What a model says of rows that it was fitted without. The last two are `Signs`."""

    positions: Integers
    log_densities: Dense
    distances: Dense
    clusters: Integers
    logs: Dense


def _fit_space(samples: Samples, rows: Integers, preparation: Preparation) -> tuple[Space, Points]:
    """The fit's scaling, on the principal axes of some rows, and the points of all rows."""
    scaling = "unit" if preparation.is_linear and not preparation.scaling else preparation.scaling
    count = max(preparation.n_components or constants.DETAIL_AXES, SHARED_AXES)
    parts = run(lambda: Preparer(samples, np.sort(rows)).fit_principal(scaling, count))
    # Directions from a distant origin differ as positions do, but float32 would round them away.
    normalize = preparation.normalize and (preparation.center or parts[2].has_near_origin)
    space = Space(*parts, preparation.center, normalize)
    blocks = map_blocks(lambda block, _: space.of_rows(block), samples.X, samples.indices, "Model")
    return space, Points(*(np.concatenate(field) for field in zip(*blocks, strict=True)))


def _junk_distance(near: Dense, far: Dense, typical_length: float) -> float:
    """The distance that best parts members from junk. With no junk, it lies beyond all members."""
    values = np.sort(np.concatenate([near, far]))
    beyond = (values[-1] + max(typical_length, 2 * values[-1])) / 2
    limits = np.append((values[:-1] + values[1:]) / 2, beyond)
    missed = np.searchsorted(np.sort(far), limits) / max(len(far), 1)
    wronged = 1 - np.searchsorted(np.sort(near), limits, side="right") / len(near)
    # Junk is the rarer kind, so a share of the members weighs more than the same share of it.
    errors = missed + 5 * wronged
    return float(limits[errors == errors.min()].max())
