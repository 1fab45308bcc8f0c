"""Fills gaps from low-rank Gaussians, with less trust in what the observed entries barely show.

A Gaussian takes all that its loadings leave for independent noise. In real data that is correlated
between nearby features. Scattered gaps average it out. But a block of gaps can hide nearly all of a
direction, and its code is then read from a few entries at the block's edge, and is far too large.
"""

import numpy as np

from subspan import _core
from subspan._data.gaussians import Gaussian
from subspan._runtime.threads import run
from subspan._types import Dense, Integers

DAMPING = 3.0
# A row is damped if that changes its fill by over this many times as much, in the mean square, as
# it would if its gaps were scattered.
_LEAST_CHANGE = 4


def complete_damped(
    scores: Dense, gaussians: tuple[Gaussian, ...], parts: Integers, damping: float
) -> Dense:
    """Each row's conditional mean under the Gaussian of its part, damped where it is unstable.

    A direction is about halved if the share of it that is observed is `damping` times the noise's
    share of the variance. So the fills of noiseless data stay as they are.
    """
    is_gap, d = np.isnan(scores), scores.shape[1]
    n_gaps = is_gap.sum(axis=1)
    damped, usual = list(gaussians), np.zeros(len(scores))
    for part in np.unique(parts):
        centre, loadings, noise = gaussians[part]
        ridge = damping * noise.sum() / (noise.sum() + np.sum(loadings**2))
        strengths = np.sum(loadings**2 / noise, axis=1)
        # This adds ridge × strength to the precision of each code, which is 1 + seen × strength.
        damped[part] = Gaussian(centre, loadings / np.sqrt(1 + ridge * strengths)[:, None], noise)
        seen = (1 - n_gaps[parts == part, None] / d) * strengths
        losses = seen / (1 + seen) - seen / (1 + seen + ridge * strengths)
        usual[parts == part] = np.sum(losses**2 * strengths, axis=1) / d

    plain, change = run(lambda: [_core.complete(scores, g, parts) for g in (gaussians, damped)])
    change -= plain
    precisions = 1 / np.array([gaussian.noise for gaussian in gaussians])
    found = np.einsum("ij,ij,ij->i", change, change, precisions[parts]) / np.maximum(n_gaps, 1)
    weights = np.maximum(found - _LEAST_CHANGE * usual, 0) / np.maximum(found, 1e-300)
    filled: Dense = plain + weights[:, None] * change
    return filled
