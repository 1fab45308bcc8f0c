"""How unlike the fitted rows a row is. A log density would be ruled by its misfit alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subspan._select import constants
from subspan._types import Dense, Integers

# A cluster's own figures are drawn to those of all, as if by this many rows.
_PRIOR_ROWS = 10
# A sign that never varies among the fitted rows, as a log, must still move by this much to count.
_LEAST_DEVIATION = 0.01
_LARGEST_SCORE = 4


class Signs(NamedTuple):
    """For each row, the cluster that it fits best, and four logs.

    They are of its least misfit, of the squared remainder beyond the axes, of its misfit over that
    in the second best cluster, and of its length in X.
    """

    clusters: Integers
    logs: Dense


def signs_of(
    least: Dense, misfits: Dense, remainders: Dense, lengths: Dense, floor: float
) -> Signs:
    """`least` is `Mixture.least_misfits`. A square below `floor` is only rounding."""
    two = np.partition(misfits, 1, axis=1)[:, :2] if misfits.shape[1] > 1 else misfits[:, [0, 0]]
    best, second = (np.minimum(two, 1e30) + floor).T
    values = least + floor, np.square(remainders, dtype=float) + floor, best / second, lengths
    return Signs(misfits.argmin(axis=1), np.log(np.clip(np.column_stack(values), 1e-308, 1e308)))


@dataclass(frozen=True, eq=False)
class Novelty:
    """The means and deviations of the signs among healthy rows, for each cluster."""

    means: Dense
    deviations: Dense

    def scores(self, signs: Signs) -> Dense:
        """At most 0, and lower the more the signs stand above their means."""
        scores = (signs.logs - self.means[signs.clusters]) / self.deviations[signs.clusters]
        scores[:, -1] = np.abs(scores[:, -1])  # Too short is as odd as too long.
        excess = np.logaddexp(0, 3 * (scores - np.array(constants.NOVELTY_STARTS))) / 3
        lowered: Dense = -np.sqrt(np.sum(excess**2, axis=1))
        return lowered


def fit_novelty(signs: Signs, n_clusters: int) -> Novelty:
    """From rows that the mixture was not fitted to. The few odd ones among them are clipped."""
    low, middle, high = np.quantile(signs.logs, [0.1, 0.5, 0.9], axis=0)
    reach = _LARGEST_SCORE * (high - low) / 2
    logs = np.clip(signs.logs - middle, -reach, reach)
    weights = _PRIOR_ROWS + np.bincount(signs.clusters, minlength=n_clusters)[:, None]

    def by_cluster(values: Dense) -> Dense:
        sums = np.tile(_PRIOR_ROWS * values.mean(axis=0), (n_clusters, 1))
        np.add.at(sums, signs.clusters, values)
        means: Dense = sums / weights
        return means

    means = by_cluster(logs)
    variances = (by_cluster((logs - means[signs.clusters]) ** 2) + logs.var(axis=0)) / 2
    return Novelty(middle + means, np.maximum(np.sqrt(variances), _LEAST_DEVIATION))
