"""Turns log densities into the chances that a refit would put a row in each cluster."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import expit

from subspan._select.search import Rivals
from subspan._types import Dense, Integers

# Clusters beyond the likeliest few add nothing to the fit.
_RUNNERS_UP = 8


class Calibration(NamedTuple):
    """A cluster that is g below the best log density weighs ``exp(−(g / scale)^power)``.

    A share `doubt` of the whole is spread evenly, as a refit may find other clusters. Neither step
    changes which cluster is likeliest.
    """

    scale: float
    power: float
    doubt: float

    def probabilities(self, log_densities: Dense) -> Dense:
        """Each row sums to one."""
        gaps = log_densities.max(axis=1, keepdims=True) - log_densities
        weights = np.exp(-((gaps / self.scale) ** self.power))
        shares = weights / weights.sum(axis=1, keepdims=True)
        chances: Dense = (1 - self.doubt) * shares + self.doubt / log_densities.shape[1]
        return chances


def calibrate(log_densities: Dense, chances: Dense) -> Calibration:
    """`chances` are those that a refit gives each held-out row its likeliest cluster."""
    n, k = log_densities.shape
    ordered = -np.sort(-log_densities, axis=1)[:, : _RUNNERS_UP + 1]
    gaps = np.clip(ordered[:, :1] - ordered[:, 1:], 1e-12, 1e30)
    if k == 1:
        return Calibration(1.0, 1.0, 0.0)
    typical = float(np.median(gaps[:, 0]))
    logs = np.log(gaps / typical)
    # With no errors among n rows, the next has about the chance 1 / (n + 2) to be one.
    chances = (n * chances + 0.5) / (n + 1)

    def loss(values: Dense) -> float:
        log_scale, power, doubt = values[0], values[1], expit(values[2])
        others = np.exp(-np.exp(power * (logs - log_scale))).sum(axis=1)
        best = (1 - doubt) / (1 + others) + doubt / k
        return -float(np.mean(chances * np.log(best) + (1 - chances) * np.log1p(-best)))

    bounds = (-12, 4), (0.2, 1), (-12, 1)
    found = minimize(loss, [-1.5, 0.7, -3], method="L-BFGS-B", bounds=bounds, tol=1e-6).x
    return Calibration(typical * float(np.exp(found[0])), float(found[1]), float(expit(found[2])))


def refit_chances(rivals: Rivals, labels: Integers, rows: Integers, guesses: Integers) -> Dense:
    """For some distinct rows, the chance that a refit gives each the cluster that is guessed.

    `labels` are the fit's, of all distinct rows. A refit is like one of the search's best
    candidates. A row that those did not label loses as much as the others do in the mean.
    """
    is_own: Dense = (labels[rows] == guesses).astype(float)
    if not len(rivals.weights):
        return is_own
    own = labels[rivals.rows]
    matched = np.array([_matching(rival, own)[rival] for rival in rivals.labels])
    places = np.minimum(np.searchsorted(rivals.rows, rows), len(rivals.rows) - 1)
    steadiness = float(rivals.weights @ np.mean(matched == own, axis=1))
    by_rivals = rivals.weights @ (matched[:, places] == guesses)
    chances: Dense = np.where(rivals.rows[places] == rows, by_rivals, steadiness * is_own)
    return chances


def _matching(labels: Integers, target: Integers) -> Integers:
    count = int(max(labels.max(), target.max())) + 1
    table = np.bincount(labels.astype(np.int64) * count + target, minlength=count**2)
    return linear_sum_assignment(table.reshape(count, count), maximize=True)[1]
