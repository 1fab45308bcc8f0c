"""Reads the number of clusters off the resolutions at which modularity merges them."""

import numpy as np
from scipy.special import ndtr

from subspan._runtime.threads import run
from subspan._select import constants
from subspan._types import Dense, Integers, Sparse
from subspan.spectral import cuts

_HIGHEST_RESOLUTION = 50
_ROUNDING = 1e-3


class ResolutionScale:
    """Scores some rising numbers of clusters, in graphs of about `size` nodes.

    The resolutions that it takes are an array over families, their graphs, and numbers of clusters.
    """

    def __init__(self, counts: Integers, size: int) -> None:
        self._counts, self._size = counts, size

    def resolutions(self, graph: Sparse, repeats: Dense) -> Dense:
        """Entry c is the resolution above which there are more than c clusters, strays apart."""
        most = int(self._counts[-1])
        is_counted = repeats > max(constants.COUNTED_COPIES * repeats.sum(), 2 * np.median(repeats))
        weights = np.where(is_counted, repeats, np.median(repeats))
        _, resolutions, shares = run(
            lambda: cuts.merge_communities(graph, most + most // 8 + 1, 1, counts=weights)
        )
        fewest = max(min(constants.STRAY_SHARE, 0.6 / most), 3.5 / len(repeats))
        is_stray = (shares < fewest) & (resolutions < constants.STRAY_RESOLUTION)
        kept = np.append(resolutions[~is_stray], np.full(is_stray.sum(), np.inf))[: most + 1]
        kept[0] = 0
        return np.minimum(kept, _HIGHEST_RESOLUTION)

    def exact_parts(self, resolutions: Dense) -> Dense:
        """1 for the number of parts that only rounding ties together."""
        is_last = (resolutions[self._counts - 1] < _ROUNDING) & (
            resolutions[self._counts] > 30 * _ROUNDING
        )
        return is_last.astype(float)

    def gaps(self, resolutions: Dense) -> Dense:
        """The mean over a family's graphs, for the family in which that is largest."""
        upper, lower = resolutions[..., self._counts], resolutions[..., self._counts - 1]
        ratios = (upper + constants.RESOLUTION_FLOOR) / (lower + constants.RESOLUTION_FLOOR)
        gaps: Dense = (np.log(ratios) * (upper < _HIGHEST_RESOLUTION)).mean(axis=1).max(axis=0)
        return gaps

    def chances(self, resolutions: Dense, usual: float) -> Dense:
        """The chance that a resolution near the usual one gives each number of clusters."""
        counts = self._counts
        centres = np.log(usual) + constants.GROWTH_WITH_CLUSTERS * np.log(counts / 10)
        centres += constants.GROWTH_WITH_ROWS * np.log(self._size / 1000)

        def below(bounds: Dense) -> Dense:
            shares: Dense = ndtr((np.log(bounds + 1e-9) - centres) / constants.RESOLUTION_DEVIATION)
            return shares

        lower, upper = below(resolutions[..., counts - 1]), below(resolutions[..., counts])
        chances: Dense = (upper - lower).mean(axis=(0, 1))
        return chances

    def plainness(self, resolutions: Dense) -> Dense:
        """How far each gap exceeds the least that is convincing. See `constants.PLAIN_RATIO`."""
        least = constants.PLAIN_RATIO * (self._counts / 4) ** constants.PLAIN_GROWTH
        excess: Dense = self.gaps(resolutions) - np.log(
            np.maximum(least, constants.LEAST_PLAIN_RATIO)
        )
        return excess

    def centrality(self, resolutions: Dense) -> Dense:
        """Minus the factor, as a log, by which each number is expected to be off.

        Where clusters overlap, a peak of the chances is an accident, and their median is safer.
        """
        scores: Dense = -self._log_factors() @ self.chances(resolutions, constants.RESOLUTION)
        return scores

    def in_detail(self, resolutions: Dense) -> Dense:
        """The smoothed chances of clusters that differ in detail, which merge in a narrow range."""
        nearness = np.exp(-0.5 * (self._log_factors() / constants.COUNT_DEVIATION) ** 2)
        scores: Dense = nearness @ self.chances(resolutions, constants.DETAIL_RESOLUTION)
        return scores

    def _log_factors(self) -> Dense:
        factors: Dense = np.abs(np.log(self._counts[:, None] / self._counts))
        return factors
