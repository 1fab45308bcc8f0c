"""Low-rank Gaussians, of which both the completion of gaps and the model of clusters are made."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from subspan import _core
from subspan._runtime.threads import run
from subspan._types import Dense, Integers


class Gaussian(NamedTuple):
    """``x = centre + z @ loadings + e``, where z is standard normal and e has variances `noise`."""

    centre: Dense
    loadings: Dense
    noise: Dense


def as_gaussians(records: Iterable[_core.Gaussian]) -> tuple[Gaussian, ...]:
    """The core's results. The loadings are rounded to float32, in which a file holds them."""
    return tuple(
        Gaussian(found.centre, found.loadings.astype(np.float32).astype(float), found.noise)
        for found in records
    )


def fit_gaussians(rows: Dense, labels: Integers, rank: int) -> tuple[Gaussian, ...]:
    """One for each label: the mean, the leading principal directions, and the variance left."""
    count, labels = int(labels.max()) + 1, labels.astype(np.int32)
    return as_gaussians(run(lambda: _core.fit_gaussians(rows, labels, count, rank)))


def absorb(
    gaussians: tuple[Gaussian, ...], counts: Dense, rows: Dense, labels: Integers, rank: int
) -> tuple[tuple[Gaussian, ...], Dense]:
    """Gaussians that stand for `counts` rows, and those counts, with some more rows taken in."""
    found = as_gaussians(run(lambda: _core.absorb(rows, labels, gaussians, counts, rank)))
    return found, counts + np.bincount(labels, minlength=len(counts))
