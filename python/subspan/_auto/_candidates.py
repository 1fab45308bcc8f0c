"""What the search tries."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from subspan._stages import Recipe
from subspan._types import Matrix
from subspan.affinity import SNN, SSM, SVDM
from subspan.representation import LSR, KernelLSR

LARGEST_DENSE_KERNEL = 4000
_KERNEL_NEIGHBORS = 60


class Source(NamedTuple):
    """A representation, and the families of graphs to draw from it.

    "positive" and "magnitude" are narrow graphs of the largest coefficients, whose labels are
    refined. "wide" and "exact" are wider ones, whose labels are not.
    """

    representation: Any
    normalize: bool
    families: tuple[str, ...]


_PLANTED = Source(LSR(1.0, relative=True), True, ("magnitude",))
# Clusters that differ in fine detail, beneath a larger variation that they share, as faces do.
_FINE = Source(LSR(0.02, relative=True), True, ("magnitude", "positive"))
_MEDIUM = Source(LSR(0.15, relative=True), True, ("positive",))
# Noisy clusters that differ in their leading directions.
_COARSE = Source(LSR(10.0, relative=True), True, ("positive",))
_CURVED = Source(KernelLSR(), True, ("positive",))
# Clusters that differ in position, which unit rows would hide.
_COMPACT = Source(KernelLSR(width=1.5), False, ("positive",))
_AFFINE = Source(LSR(0.05, affine=True, relative=True), False, ("positive",))
# Nearly noiseless subspaces, such as motion, within which a narrow graph would fall apart.
_IF_THIN = Source(LSR(5e-4, zero_diagonal=False, affine=True, relative=True), False, ("wide",))
# On noiseless independent subspaces, the closest fit is block-diagonal.
_CLOSEST = Source(LSR(1e-7, zero_diagonal=False, relative=True), True, ("exact",))
_CHEAP_SIZE = 600


QUALITY_SOURCES = [_PLANTED, _FINE, _MEDIUM, _CURVED, _COMPACT]
COUNT_SOURCES = [_PLANTED, _FINE, _COMPACT]


def search_sources(is_low_rank: bool, is_thin: bool, n: int, d: int) -> list[Source]:
    """The representations to choose from."""
    may_be_exact = is_low_rank or d < n <= _CHEAP_SIZE or 4 * d < n
    always = [_PLANTED, _FINE, _MEDIUM, _COARSE, _CURVED, _COMPACT, _AFFINE]
    return always + [_IF_THIN] * is_thin + [_CLOSEST] * may_be_exact


def within(given: Recipe, sources: list[Source], is_thin: bool) -> list[Source]:
    """The sources, under what the caller has fixed."""
    if given.representation is not None:
        families = ("wide",) * is_thin + ("magnitude", "positive")
        return [Source(given.representation, bool(given.normalize), families)]
    if given.normalize is None:
        return sources
    return [source._replace(normalize=given.normalize) for source in sources]


def affinities(family: str, cluster_size: int) -> list[Any]:
    """A family's graphs. They differ in reach, so they agree only on clusters that are there."""
    if family == "wide":
        return [SVDM(clip=True, n_neighbors=count) for count in (15, 30, 60)]
    if family == "exact":
        return [SSM(k, norm="l1") for k in (30, 60)]
    positive = family == "positive"
    return [
        *(SSM(k, positive, "l1") for k in (4, 7)),
        *(SNN(min(k, cluster_size), count, positive) for k, count in ((8, 12), (15, 5), (30, 7))),
    ]


def scaled_up(representation: Any, tried_on: int, n: int, X: Matrix) -> Any:
    """A representation that was chosen on `tried_on` rows of X, made ready for n of them."""
    stage = clone(representation)
    if isinstance(stage, LSR) and stage.lam and n != tried_on:
        stage.lam = float(f"{stage.lam * n / tried_on:.2g}")  # The Gram matrix grows with n.
    if isinstance(stage, KernelLSR) and n > LARGEST_DENSE_KERNEL and isinstance(X, np.ndarray):
        stage.n_neighbors = _KERNEL_NEIGHBORS
    return stage
