"""Samples from random subspaces."""

from collections.abc import Sequence

import numpy as np

from subspan._data.parameters import (
    COUNT,
    FLAG,
    FRACTION,
    NON_NEGATIVE,
    NONE,
    WHOLE,
    check,
    draw_seed,
    number,
)
from subspan._types import Dense, Integers, Seed

_ANGLE = number("a number of degrees above 0 and at most 90", lambda value: 0 < value <= 90)


def make_subspaces(
    n_samples: int | Sequence[int] = 500,
    n_features: int = 30,
    n_subspaces: int | None = None,
    dim: int | Sequence[int] = 4,
    *,
    angle: float | None = None,
    noise: float = 0.0,
    corruption: float = 0.0,
    n_outliers: int = 0,
    offset: float = 0.0,
    shuffle: bool = True,
    random_state: Seed = None,
) -> tuple[Dense, Integers]:
    """Draw samples from the unit spheres of random subspaces.

    A line's unit sphere is only two points, so its samples have lengths from 0.5 to 1.5.

    Parameters
    ----------
    n_samples : int or sequence of int, default 500
        The total, which is shared evenly, or the number in each subspace.
    n_features : int, default 30
    n_subspaces : int, optional
        The length of `n_samples` or `dim` if either is a sequence, and otherwise 5.
    dim : int or sequence of int, default 4
        The dimension of all subspaces, or of each.
    angle : float, optional
        Makes every principal angle between two subspaces this many degrees. The default draws
        them independently.
    noise : float, default 0
        The root mean square length of the Gaussian noise on each sample.
    corruption : float, default 0
        The share of entries that are replaced by uniform values within X's range.
    n_outliers : int, default 0
        Further samples, in random directions, with the label -1.
    offset : float, default 0
        Moves each subspace this far in a random direction, which makes it affine.
    shuffle : bool, default True
    random_state : int, RandomState or Generator, optional

    Returns
    -------
    X : ndarray of shape (n_samples + n_outliers, n_features)
    y : ndarray of shape (n_samples + n_outliers,)
    """
    n_features = check("n_features", n_features, COUNT)
    n_subspaces = check("n_subspaces", n_subspaces, COUNT | NONE)
    angle = check("angle", angle, _ANGLE | NONE)
    noise = check("noise", noise, NON_NEGATIVE)
    corruption = check("corruption", corruption, FRACTION)
    n_outliers = check("n_outliers", n_outliers, WHOLE)
    offset = check("offset", offset, NON_NEGATIVE)
    shuffle = check("shuffle", shuffle, FLAG)
    sizes, dims = _sizes_and_dims(n_samples, dim, n_subspaces)
    rng = np.random.default_rng(draw_seed(random_state))

    y = np.repeat([*range(len(sizes)), -1], [*sizes, n_outliers])
    if shuffle:
        rng.shuffle(y)
    X = np.empty((len(y), n_features))
    for label, basis in enumerate(_bases(rng, n_features, dims, angle)):
        centre = offset * _directions(rng, 1, n_features)
        coordinates = _directions(rng, sizes[label], len(basis))
        if len(basis) == 1:
            coordinates *= rng.uniform(0.5, 1.5, coordinates.shape)
        X[y == label] = coordinates @ basis + centre
    X[y == -1] = _directions(rng, n_outliers, n_features)
    if noise > 0:
        X += rng.normal(scale=noise / np.sqrt(n_features), size=X.shape)
    if corruption > 0:
        hit = rng.choice(X.size, round(corruption * X.size), replace=False)
        X.flat[hit] = rng.uniform(X.min(), X.max(), len(hit))
    return X, y


def _sizes_and_dims(
    n_samples: int | Sequence[int], dim: int | Sequence[int], n_subspaces: int | None
) -> tuple[list[int], list[int]]:
    given = {"n_samples": np.asarray(n_samples, object), "dim": np.asarray(dim, object)}
    count = n_subspaces or next((array.size for array in given.values() if array.ndim), 5)

    def for_each_subspace(name: str) -> list[int]:
        array = given[name]
        if array.shape not in [(), (count,)] or array.size == 0:
            raise ValueError(f"{name} must be one number, or one for each of {count} subspaces.")
        return [check(name, value, COUNT) for value in np.broadcast_to(array, count)]

    sizes, dims = for_each_subspace("n_samples"), for_each_subspace("dim")
    if given["n_samples"].ndim == 0:
        share, extra = divmod(sizes[0], count)
        if share == 0:
            raise ValueError(f"n_samples={n_samples} is fewer than the {count} subspaces.")
        sizes = [share + 1] * extra + [share] * (count - extra)
    return sizes, dims


def _directions(rng: np.random.Generator, count: int, length: int) -> Dense:
    vectors = rng.standard_normal((count, length))
    unit: Dense = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit


def _bases(rng: np.random.Generator, d: int, dims: list[int], angle: float | None) -> list[Dense]:
    def orthonormal(count: int) -> Dense:
        if count > d:
            cause = "dim needs" if angle is None else "angle, with these dimensions, needs"
            raise ValueError(f"{cause} n_features of at least {count}, not {d}.")
        return np.linalg.qr(rng.standard_normal((d, count)))[0].T

    if angle is None:
        return [orthonormal(dim) for dim in dims]
    # Each basis mixes a shared part, of weight √cos(angle), with a part orthogonal to all others.
    shared = 0 if angle == 90 else max(dims)
    common, *own = np.split(orthonormal(shared + sum(dims)), np.cumsum([shared, *dims[:-1]]))
    if angle == 90:
        return own
    cosine = np.cos(np.radians(angle))
    return [np.sqrt(cosine) * common[: len(part)] + np.sqrt(1 - cosine) * part for part in own]
