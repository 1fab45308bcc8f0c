"""Clusters as low-rank Gaussians: one for a flat cluster, and several parts for a curved one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from subspan import _core
from subspan._data.gaussians import Gaussian, absorb
from subspan._runtime.threads import run
from subspan._types import Dense, Integers

# A direction with less variance than this share of the noise changes next to nothing.
_LEAST_VARIANCE = 0.1
# As shares of a point's mean square. No noise is below the first, which is the rounding of the
# coordinates. Below the second, float32 would lose a misfit in the difference of its terms.
_LEAST_NOISE, _LEAST_FLOAT32_NOISE = 1e-11, 3e-5
# On so few axes the product is a small part of the work, and float32 would save nothing.
_FEW_AXES = 16
# As a share of the mean variance. It keeps whitening from blowing the weakest axes up.
_WHITENING_FLOOR = 0.3
# A part with fewer rows than directions leaves no variance, and then has this `shared_noise`.
_LEAST_SHARED = 0.003
# A direction is no noise if it has either multiple of the median or of the least variance.
_ABOVE_MEDIAN, _ABOVE_LEAST = 4, 50


class Nearest(NamedTuple):
    """For each point and cluster, and in `parts` for each point.

    Attributes
    ----------
    log_densities : ndarray
        Under the cluster's likeliest part, with that part's prior.
    misfits : ndarray
        The squared distance to the cluster's nearest part. It counts in full across the part's
        directions, and hardly at all along them.
    parts : ndarray
        The likeliest part of all.
    """

    log_densities: Dense
    misfits: Dense
    parts: Integers


class Packed(NamedTuple):
    """The parts as `cpp/mixture/nearest.hpp` describes them."""

    vectors: Dense
    offsets: Dense
    starts: Integers
    clusters: Integers
    constants: Dense
    precisions: Dense


class Shape(NamedTuple):
    """What is chosen for a mixture as a whole.

    Attributes
    ----------
    rank : int
        The most directions of a part.
    part_rows, most_parts : int
        A cluster has a part for about every `part_rows` rows, up to `most_parts`.
    shared_noise, own_noise : float
        A part's noise is the first times the mean variance within all parts, plus the second times
        the variance that its own directions leave.
    whitens : bool
        Whether that noise is larger along the axes on which all parts vary. A cluster of a few
        faces so learns from the others what light does.
    """

    rank: int
    part_rows: int
    most_parts: int
    shared_noise: float
    own_noise: float
    whitens: bool = False


@dataclass(frozen=True, eq=False)
class Mixture:
    """Each part has a Gaussian, the number of rows that it stands for, and its cluster."""

    gaussians: tuple[Gaussian, ...]
    counts: Dense
    clusters: Integers
    n_clusters: int
    shape: Shape

    def nearest(self, points: Dense) -> Nearest:
        """A cluster with no part has no density, and is infinitely far."""
        packed = self.packed
        points = np.ascontiguousarray(points, packed.vectors.dtype)
        if self._gains is not None:
            points = points * self._gains.astype(points.dtype)
        found = run(lambda: _core.nearest_parts(points, packed, self.n_clusters))
        return Nearest(found.log_densities, found.misfits, found.parts)

    @property
    def dimensions(self) -> Integers:
        """For each part, the number of directions that stand above its noise."""
        dimensions: Integers = np.diff(self._flats.starts) - 1
        return dimensions

    @property
    def spread(self) -> float:
        """The root mean square distance of the mixture's points from their mean."""
        centres, shares = (
            np.array([g.centre for g in self.gaussians]),
            self.counts / self.counts.sum(),
        )
        between = shares @ np.sum((centres - shares @ centres) ** 2, axis=1)
        return float(np.sqrt(self._inner_variances.sum() + between))

    def least_misfits(self, points: Dense) -> Dense:
        """Each point's, under the parts' own noise and not that which best tells them apart."""
        misfits: Dense = self._with_own_noise.nearest(points).misfits.min(axis=1)
        return misfits

    @cached_property
    def _with_own_noise(self) -> Mixture:
        return replace(
            self,
            shape=self.shape._replace(shared_noise=_LEAST_SHARED, own_noise=1.0, whitens=False),
        )

    def squared_distances(self, points: Dense) -> Dense:
        """From each point to the nearest of each cluster's affine subspaces."""
        found = run(lambda: _core.nearest_parts(points.astype(float), self._flats, self.n_clusters))
        return found.misfits

    def absorbed(self, points: Dense, parts: Integers) -> Mixture:
        """With each point taken into its part."""
        gaussians, counts = absorb(
            self.gaussians, self.counts, points.astype(float), parts, self.shape.rank
        )
        return replace(self, gaussians=gaussians, counts=counts)

    def sharpened(self) -> Mixture:
        """The mixture that gives new rows to the parts. It is this one unless the noise is large.

        A noise above the parts' own variance hides their directions. The rows would then go by the
        centres alone, and would repeat the errors of the first labels however many they were.
        """
        if self.shape.shared_noise <= 1:
            return self
        return replace(self, shape=self.shape._replace(shared_noise=1.0))

    def split(self) -> Mixture:
        """With each part that has enough rows for two halved along its first direction."""
        gaussians, counts, clusters = [*self.gaussians], [*self.counts], [*self.clusters]
        for part in np.argsort(-self.counts, kind="stable"):
            centre, loadings, noise = gaussians[part]
            has_room = clusters.count(clusters[part]) < self.shape.most_parts
            if has_room and counts[part] >= 2 * self.shape.part_rows and len(loadings):
                # The halves of a normal distribution have means ±0.8, and the deviation 0.6.
                narrower = np.vstack([0.6 * loadings[:1], loadings[1:]]).astype(np.float32)
                gaussians[part], other = (
                    Gaussian(centre + step * loadings[0], narrower.astype(float), noise)
                    for step in (0.8, -0.8)
                )
                counts[part] /= 2
                gaussians.append(other)
                counts.append(counts[part])
                clusters.append(clusters[part])
        arrays = np.array(counts), np.array(clusters, np.int32)
        return Mixture(tuple(gaussians), *arrays, self.n_clusters, self.shape)

    @cached_property
    def _inner_variances(self) -> Dense:
        """The mean variance within the parts, along each axis."""
        by_part = [
            np.sum(gaussian.loadings**2, axis=0) + gaussian.noise for gaussian in self.gaussians
        ]
        variances: Dense = self.counts @ np.array(by_part) / self.counts.sum()
        return variances

    @cached_property
    def _gains(self) -> Dense | None:
        """A factor for each axis that makes the noise the same along all. The variance is kept."""
        inner = self._inner_variances
        if not (self.shape.whitens and inner.any()):
            return None
        squares = 1 / (inner / inner.mean() + _WHITENING_FLOOR)
        gains: Dense = np.sqrt(squares * inner.sum() / (squares @ inner))
        return gains

    @cached_property
    def packed(self) -> Packed:
        """The noise of each part follows from the shape."""
        gaussians, gains = self.gaussians, self._gains
        if gains is not None:
            gaussians = run(lambda: tuple(_scaled(g, gains) for g in self.gaussians))
        d, inner = len(self._inner_variances), self._inner_variances.mean()
        shares = self.counts / self.counts.sum()
        size = inner + shares @ np.array([g.centre @ g.centre for g in gaussians]) / d or 1.0
        left = np.array([gaussian.noise.mean() for gaussian in gaussians])
        noises = self.shape.shared_noise * inner + self.shape.own_noise * left
        noises = np.maximum(noises, _LEAST_NOISE * size)
        blocks, constants = [], np.log(shares) - d * np.log(2 * np.pi * noises) / 2
        for part, ((centre, loadings, _), noise) in enumerate(zip(gaussians, noises, strict=True)):
            variances = np.einsum("ij,ij->i", loadings, loadings)
            is_kept = variances > _LEAST_VARIANCE * noise
            totals = variances[is_kept] + noise
            constants[part] -= np.log(totals / noise).sum() / 2
            blocks.append(np.vstack([centre, loadings[is_kept] / np.sqrt(totals)[:, None]]))
        is_coarse = d > _FEW_AXES and noises.min() > _LEAST_FLOAT32_NOISE * size
        return self._pack(blocks, np.float32 if is_coarse else np.float64, constants, 1 / noises)

    @cached_property
    def _flats(self) -> Packed:
        """Each part as its centre and the unit directions that stand above its noise."""
        blocks = []
        for (centre, loadings, noise), count in zip(self.gaussians, self.counts, strict=True):
            variances, d = np.einsum("ij,ij->i", loadings, loadings), len(centre)
            n_others = max(int(min(count - 1, d)) - len(variances), 0)
            spectrum = np.append(variances, np.full(n_others, noise.sum() / max(n_others, 1)))
            limit = _ABOVE_MEDIAN * np.median(spectrum) if len(spectrum) else 0
            if count > 2 * d:  # The median is no noise if a subspace fills half of the space.
                limit = min(limit, _ABOVE_LEAST * spectrum.min())
            is_kept = variances > max(limit, _LEAST_NOISE * variances.sum())
            directions = loadings[is_kept] / np.sqrt(variances[is_kept])[:, None]
            blocks.append(np.vstack([centre, directions]))
        return self._pack(blocks, np.float64, np.zeros(len(blocks)), np.ones(len(blocks)))

    def _pack(
        self,
        blocks: list[Dense],
        dtype: type[np.floating[Any]],
        constants: Dense,
        precisions: Dense,
    ) -> Packed:
        offsets = np.concatenate([block @ block[0] for block in blocks])
        starts = np.cumsum([0, *map(len, blocks)], dtype=np.int32)
        vectors = np.vstack(blocks, dtype=dtype)
        return Packed(vectors, offsets, starts, self.clusters, constants, precisions)


def _scaled(gaussian: Gaussian, gains: Dense) -> Gaussian:
    """The Gaussian of points times the gains, with loadings that are orthogonal again."""
    loadings = gaussian.loadings * gains
    turn = np.linalg.eigh(loadings @ loadings.T)[1]
    return Gaussian(gaussian.centre * gains, turn.T @ loadings, gaussian.noise * gains**2)
