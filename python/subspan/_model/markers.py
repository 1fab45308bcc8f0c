"""The features that mark each cluster, read off the mixture."""

import numpy as np

from subspan._model.model import Model
from subspan._runtime.threads import run
from subspan._types import Dense, Integers

# Clusters lie around the origin if the squares of their means are below this share of the rows'.
_LEAST_MEAN_SHARE = 0.05


def top_features(model: Model, count: int, n_features: int) -> list[Integers]:
    """For each cluster, the scaled features whose mean is highest above that in the other clusters.

    If the clusters are subspaces around the origin, all means are near zero. The root mean square
    then takes the mean's place.
    """
    space, mixture = model.space, model.mixture
    axes = space.frame.axes.astype(float)
    sizes = np.bincount(mixture.clusters, mixture.counts, mixture.n_clusters)[:, None]
    weights = (np.arange(mixture.n_clusters)[:, None] == mixture.clusters) * mixture.counts
    centres = np.array([gaussian.centre for gaussian in mixture.gaussians])
    means = weights @ centres / np.maximum(sizes, 1e-300)
    variances = np.array([np.sum(gaussian.loadings**2) for gaussian in mixture.gaussians])
    energy = mixture.counts @ (variances + np.sum(centres**2, axis=1))
    is_around_origin = np.sum(sizes * means**2) < _LEAST_MEAN_SHARE * energy
    is_around_origin &= float(space.frame.origin @ space.frame.origin) < space.frame.variances.sum()

    def in_features() -> Dense:
        if not is_around_origin:
            return np.asarray(means @ axes.T)
        squares = [np.sum((np.vstack(g[:2]) @ axes.T) ** 2, axis=0) for g in mixture.gaussians]
        return np.asarray(np.sqrt(weights @ np.array(squares) / np.maximum(sizes, 1e-300)))

    own = run(in_features)
    others = (np.sum(sizes * own, axis=0) - sizes * own) / np.maximum(sizes.sum() - sizes, 1e-9)
    used = space.layout.features(None, n_features)
    spare = np.setdiff1d(np.arange(min(n_features, len(used) + count)), used)
    ranks = np.argsort(others - own, axis=1, kind="stable")[:, :count]
    return [np.concatenate([used[rank], spare])[:count] for rank in ranks]
