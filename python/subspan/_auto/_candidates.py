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

    A family is "positive" or "magnitude", for narrow graphs of the largest coefficients, or "wide".
    """

    representation: Any
    normalize: bool
    families: tuple[str, ...]


_ALWAYS = [
    # Planted subspaces.
    Source(LSR(1.0, relative=True), True, ("magnitude",)),
    # Clusters that differ in fine detail, beneath a larger variation that they share, as faces do.
    Source(LSR(0.02, relative=True), True, ("magnitude", "positive")),
    Source(LSR(0.15, relative=True), True, ("positive",)),
    # Noisy clusters that differ in their leading directions.
    Source(LSR(10.0, relative=True), True, ("positive",)),
    # Curved clusters.
    Source(KernelLSR(0.03, width=2.0), True, ("positive",)),
    Source(KernelLSR(), True, ("positive",)),
    # Clusters that differ in position, which unit rows would hide.
    Source(KernelLSR(width=1.5), False, ("positive",)),
    Source(LSR(0.05, affine=True, relative=True), False, ("positive",)),
]
# Those whose graphs judge the quality of any labels.
REFERENCES = [_ALWAYS[index] for index in (0, 1, 2, 5, 6)]
# Nearly noiseless subspaces, such as motion. A close fit is block-diagonal there, while a narrow
# graph would fall apart within a subspace.
_IF_LOW_RANK = [
    Source(LSR(1e-6, zero_diagonal=False, relative=True), True, ("wide",)),
    Source(LSR(5e-4, zero_diagonal=False, affine=True, relative=True), False, ("wide",)),
]


def sources(given: Recipe, is_low_rank: bool) -> list[Source]:
    """The representations to try, within what the caller has fixed."""
    if given.representation is not None:
        families = ("wide",) * is_low_rank + ("magnitude", "positive")
        return [Source(given.representation, bool(given.normalize), families)]
    found = _IF_LOW_RANK * is_low_rank + _ALWAYS
    return [s if given.normalize is None else s._replace(normalize=given.normalize) for s in found]


def affinities(family: str, cluster_size: int) -> list[Any]:
    """A family's graphs. They differ in reach, so they agree only on clusters that are there."""
    if family == "wide":
        return [SVDM(clip=True, n_neighbors=count) for count in (15, 30, 60)]
    positive = family == "positive"
    return [
        *(SSM(k, positive, "l1") for k in (4, 7)),
        *(SNN(min(k, cluster_size), count, positive) for k, count in ((8, 12), (15, 5), (30, 7))),
    ]


def scaled_up(representation: Any, tried_on: int, X: Matrix, n: int) -> Any:
    """A representation that was chosen on `tried_on` rows of X, made ready for n of them."""
    stage = clone(representation)
    if isinstance(stage, LSR) and stage.lam and n != tried_on:
        stage.lam = float(f"{stage.lam * n / tried_on:.2g}")  # The Gram matrix grows with n.
    if isinstance(stage, KernelLSR) and n > LARGEST_DENSE_KERNEL and isinstance(X, np.ndarray):
        stage.n_neighbors = _KERNEL_NEIGHBORS
    return stage
