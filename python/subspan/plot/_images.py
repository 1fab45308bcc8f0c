"""Figures for samples that are images, flattened row by row."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from subspan._data import large
from subspan._data.arrays import dense, evenly, unit_rows
from subspan._data.checks import check_stored
from subspan._data.parameters import COUNT, check
from subspan._data.samples import read
from subspan._types import Dense, Integers, MatrixLike
from subspan.plot._shared import axes_or_new, check_labels, plain, stage_attribute

_MEMBERS_COMPARED = 2000
_WEIGHTS_SHOWN = 24
_WEIGHTS_IN_A_ROW = 8


def clusters(
    X: MatrixLike,
    labels: ArrayLike,
    image_shape: tuple[int, int],
    count: int = 10,
    order: str = "C",
    ax: Axes | None = None,
) -> Axes:
    """A row of samples for each cluster, the most typical first, each at full contrast.

    The most typical are those that correlate best with the cluster's mean image. Missing pixels
    are left blank.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, height * width)
        It may be a memory map or a Dask array.
    labels : array-like of shape (n_samples,)
    image_shape : (int, int)
        The height and width.
    count : int, default 10
        The most images in a row.
    order : {"C", "F"}, default "C"
        "F" is for images that MATLAB flattened, column by column.
    ax : Axes, optional
    """
    check("count", count, COUNT)
    is_large = large.is_outside_memory(X)
    samples = large.with_known_shape(X) if is_large else check_stored(X, allow_missing=True)
    groups = check_labels(labels, samples.shape[0])
    names, rows = np.unique(groups), []
    compared = [
        evenly(np.flatnonzero(groups == name), max(_MEMBERS_COMPARED, count)) for name in names
    ]
    if is_large:  # One pass reads the members that are compared, and no others.
        wanted = np.sort(np.concatenate(compared))
        samples = check_stored(large.read_rows(samples, wanted), allow_missing=True)
        compared = [np.searchsorted(wanted, members) for members in compared]
    for members in compared:
        chosen = _most_typical(dense(read(samples, members), np.float64), count)
        chosen -= np.fmin.reduce(chosen, axis=1, keepdims=True)
        rows.append(chosen / np.fmax.reduce(chosen, axis=1, keepdims=True, initial=1e-300))
    ax = draw_tiles(rows, image_shape, order, "gray", None, ax)
    ax.set_yticks((np.arange(len(names)) + 0.5) * (image_shape[0] + 1) - 1, map(plain, names))
    ax.set_ylabel("Cluster")
    return ax


def _most_typical(images: Dense, count: int) -> Dense:
    known = np.ma.masked_invalid(images)
    directions = dense(unit_rows((known - known.mean(axis=1, keepdims=True)).filled(0)))
    order: Integers = np.argsort(-directions @ directions.mean(axis=0), kind="stable")
    return images[order[:count]]


def weights(
    model: Any,
    image_shape: tuple[int, int],
    samples: ArrayLike | None = None,
    order: str = "C",
    ax: Axes | None = None,
) -> Axes:
    """Correntropy weights, which are dark where a pixel was taken for corrupted.

    Parameters
    ----------
    model : fitted SCUFS or CIL2, or a SubspaceClustering with one
    image_shape : (int, int)
        The height and width.
    samples : array-like of int, optional
        Rows of ``weights_``. The default is the 24 with the least weight.
    order : {"C", "F"}, default "C"
        "F" is for images that MATLAB flattened, column by column.
    ax : Axes, optional
    """
    values = np.atleast_2d(stage_attribute(model, "weights_", "a fitted SCUFS or CIL2"))
    chosen = values.sum(axis=1).argsort()[:_WEIGHTS_SHOWN] if samples is None else np.ravel(samples)
    if len(chosen) == 0 or chosen.dtype.kind not in "iu" or np.abs(chosen).max() >= len(values):
        raise ValueError(f"samples must be some indices below {len(values)}, not {samples!r}.")
    rows = np.split(values[chosen], range(_WEIGHTS_IN_A_ROW, len(chosen), _WEIGHTS_IN_A_ROW))
    return draw_tiles(rows, image_shape, order, "magma", "Weight", ax)


def draw_tiles(
    rows: Sequence[Dense],
    shape: tuple[int, int],
    order: Any,
    colours: str,
    scale: str | None,
    ax: Axes | None,
) -> Axes:
    """Draw rows of flat images as one picture, a pixel apart, with a colour bar named `scale`."""
    is_pair = np.shape(shape) == (2,) and np.asarray(shape).dtype.kind in "iu"
    if not is_pair or min(shape) < 1 or math.prod(shape) != rows[0].shape[1]:
        raise ValueError(
            f"image_shape={shape!r} does not hold {rows[0].shape[1]} features. It must be the "
            "height and the width, as integers."
        )
    height, width = shape
    tiles = np.full((len(rows), height + 1, max(map(len, rows)), width + 1), np.nan)
    for line, images in zip(tiles, rows, strict=True):
        for column, image in enumerate(images):
            line[:-1, column, :-1] = image.reshape(shape, order=order)
    picture = tiles.reshape(len(rows) * (height + 1), -1)[:-1, :-1]
    inches = min(4 / max(shape), 7 / picture.shape[1], 14 / picture.shape[0])
    ax = axes_or_new(ax, (1.2 + inches * picture.shape[1], 0.4 + inches * picture.shape[0]))
    drawn = ax.imshow(picture, colours)
    if scale:
        ax.figure.colorbar(drawn, ax=ax, label=scale)
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax
