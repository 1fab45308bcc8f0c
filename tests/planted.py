"""Seeded data with known clusters, and the accuracy of a fit on it."""

import numpy as np
from scipy.sparse import csr_array

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy


def subspaces(n=400, d=30, **options):
    """Five noisy subspaces of four dimensions."""
    return make_subspaces(n, d, 5, 4, **{"noise": 0.1, "random_state": 0, **options})


def documents(n=400, n_columns=1000):
    """Counts of 20 words from one of five topics and 10 common ones, spread over the columns."""
    rng, y = np.random.default_rng(0), np.arange(n) % 5
    own, common = (
        150 * y[:, None] + rng.integers(150, size=(n, 20)),
        rng.integers(750, 800, (n, 10)),
    )
    columns = np.c_[own, common].ravel() * (n_columns // 1000)
    return csr_array((np.ones(30 * n), (np.repeat(np.arange(n), 30), columns)), (n, n_columns)), y


def fitted(X, n_clusters=5, **options):
    return SubspaceClustering(n_clusters, **{"random_state": 0, **options}).fit(X)


def accuracy(X, y, **options):
    """On the rows whose true label is not -1."""
    labels = fitted(X, y.max() + 1, **options).labels_
    return clustering_accuracy(y[y >= 0], labels[y >= 0])
