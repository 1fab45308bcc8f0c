"""Fits a mixture to labelled points, in the shape that best labels the points that are held out."""

from dataclasses import replace
from itertools import product

import numpy as np

from subspan._data.gaussians import fit_gaussians
from subspan._model.mixture import Mixture, Shape
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._types import Dense, Integers
from subspan.spectral import cuts

_FOLDS, _ENOUGH_HELD_OUT, _MOST_HELD_OUT = 5, 1000, 3000
# A shape's `shared_noise`, `own_noise` and `whitens`. An earlier one wins a tie.
_NOISES = [
    *((shared, 0.0, False) for shared in (0.1, 0.02, 0.5, 0.003, 3.0)),
    *((shared, 1.0, False) for shared in (0.1, 1e-5)),
    *((shared, 0.0, True) for shared in (0.1, 1.0)),
]
# Each shape costs more than the one before, so it must label this much more of the points rightly.
_LEAST_GAIN = 0.002
_SPARE_DIRECTIONS = 2


def folds_of(labels: Integers, enough: int) -> list[Integers]:
    """Fifths of the points, until they have `enough`. Every cluster keeps a point outside each."""
    n = len(labels)
    fold_of = np.empty(n, int)
    fold_of[np.argsort(labels, kind="stable")] = np.arange(n) % _FOLDS
    fold_of[np.bincount(labels)[labels] == 1] = -1
    count = min(-(-enough * _FOLDS // n), _FOLDS)
    folds = (np.flatnonzero(fold_of == fold)[:_MOST_HELD_OUT] for fold in range(count))
    return [fold for fold in folds if len(fold)]


def choose_shape(points: Dense, labels: Integers, sizes: Dense) -> Shape:
    """The points are a sample of clusters of these sizes, in an order that is as good as random."""
    rank = min(constants.CURVED_RANK, points.shape[1])
    part_rows = max(constants.ROWS_PER_DIRECTION * rank, constants.FEWEST_CURVED_ROWS)
    curved = Shape(rank, part_rows, constants.MOST_PARTS, *_NOISES[0])
    flat = curved._replace(rank=min(constants.FLAT_RANK, points.shape[1]), most_parts=1)
    shapes = [flat, curved] if np.bincount(labels).max() >= 2 * part_rows else [flat]
    if np.bincount(labels).min() > 2 * points.shape[1]:  # Enough to tell directions from noise.
        needed = int(fit_mixture(points, labels, sizes, flat).dimensions.max()) + _SPARE_DIRECTIONS
        shapes = [flat._replace(rank=needed), *shapes] if 2 * needed <= flat.rank else shapes
    folds = folds_of(labels, _ENOUGH_HELD_OUT)

    def hits(task: tuple[Shape, Integers]) -> list[int]:
        shape, fold = task
        mixture = fit_mixture(np.delete(points, fold, 0), np.delete(labels, fold), sizes, shape)
        found = (replace(mixture, shape=s).nearest(points[fold]) for s in _with_noises(shape))
        return [int(np.sum(f.log_densities.argmax(axis=1) == labels[fold])) for f in found]

    if not folds:
        return flat
    counts = np.array(map_on_threads(hits, list(product(shapes, folds)), "Model"))
    scores = counts.reshape(len(shapes), len(folds), -1).sum(axis=1) / sum(map(len, folds))
    scores -= _LEAST_GAIN * np.arange(len(shapes))[:, None]
    return [tried for shape in shapes for tried in _with_noises(shape)][int(scores.argmax())]


def _with_noises(shape: Shape) -> list[Shape]:
    return [Shape(shape.rank, shape.part_rows, shape.most_parts, *noise) for noise in _NOISES]


def fit_mixture(points: Dense, labels: Integers, sizes: Dense, shape: Shape) -> Mixture:
    """k-means divides each cluster into its parts."""
    parts, numbers = np.zeros(len(labels), np.int32), np.bincount(labels, minlength=len(sizes))
    counts = np.minimum(numbers // shape.part_rows, shape.most_parts)
    for label in np.flatnonzero(counts > 1):
        members = labels == label
        parts[members] = _divided(points[members], int(counts[label]))
    keys, part_of, n_rows = np.unique(
        labels.astype(np.int64) * shape.most_parts + parts, return_inverse=True, return_counts=True
    )
    clusters = (keys // shape.most_parts).astype(np.int32)
    gaussians = fit_gaussians(points.astype(float), part_of, shape.rank)
    shares = n_rows / numbers[clusters]
    return Mixture(gaussians, shares * sizes[clusters], clusters, len(sizes), shape)


def _divided(points: Dense, count: int) -> Integers:
    return run(lambda: cuts.kmeans(points, count, restarts=1)).labels
