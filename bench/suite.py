"""Small problems for judging the default, beside the real sets of bench/fields.py."""

import numpy as np
from scipy.sparse import issparse
from sklearn import datasets
from sklearn.preprocessing import scale
from tests.references.data import folder, load

from subspan.datasets import load_mat, make_subspaces

SIX = ["yaleb10", "ar20", "usps1000", "coil20", "orl", "yaleb"]


def dense_float32(X):
    return (X.toarray() if issparse(X) else X).astype(np.float32)


def classes_of(X, y, classes, sizes, seed):
    rng, sizes = np.random.default_rng(seed), np.broadcast_to(sizes, len(classes))
    pairs = zip(classes, sizes, strict=True)
    rows = np.concatenate([rng.permutation(np.flatnonzero(y == c))[:size] for c, size in pairs])
    return X[rows], y[rows]


def subsets(data, pool, counts, sizes, least_share):
    """Random classes of a data set. Odd seeds give unbalanced ones."""

    def make(rng, seed):
        size, k = rng.choice(sizes), int(rng.choice(counts))
        classes = rng.choice(pool, k, replace=False)
        shares = rng.uniform(least_share**0.5, 1, k) ** 2 if seed % 2 else np.ones(k)
        X, y = load(data) if isinstance(data, str) else data
        return classes_of(X, y, classes, np.maximum((size * shares).astype(int), 4), seed)

    return make


def linear(rng, seed):
    k, d = rng.integers(2, 9), int(rng.choice([12, 30, 100]))
    sizes, dims = rng.integers(20, 130, k), rng.integers(1, min(d // 2, 9), k)
    noise = rng.choice([0.03, 0.15, 0.3, 0.45])
    return make_subspaces(sizes, d, dim=dims, noise=noise, random_state=seed)


def affine(rng, seed):
    sizes, d = rng.integers(30, 130, rng.integers(2, 7)), int(rng.choice([8, 30]))
    shape = {"offset": rng.choice([0.5, 2]), "noise": rng.choice([0.03, 0.2])}
    return make_subspaces(sizes, d, dim=int(rng.integers(2, 4)), **shape, random_state=seed)


def blobs(rng, seed):
    sizes, d = rng.integers(30, 130, rng.integers(2, 7)), int(rng.choice([2, 4, 10]))
    X, y = datasets.make_blobs(sizes.tolist(), d, cluster_std=0.5 * d**0.7, random_state=seed)
    return X - X.mean(axis=0) * (seed % 2), y


SIMULATED = {
    "Linear subspaces": linear,
    "Affine subspaces": affine,
    "Gaussian blobs": blobs,
}


def draw(families, seeds):
    """For each family, one problem for each seed."""
    return {
        name: [make(np.random.default_rng([seed, len(name)]), seed) for seed in seeds]
        for name, make in families.items()
    }


def families():
    """Random subsets of real image sets, planted clusters, and small tables."""
    files = folder() / "mat"
    georgia, digits = load_mat(files / "GT.mat"), datasets.load_digits(return_X_y=True)
    drawn = {
        "Yale B subsets": subsets("yaleb", range(38), [2, 3, 5, 8, 12], [64, 64, 40], 0.3),
        "AR subsets": subsets("ar", range(50, 100), [5, 10, 20, 30], [26], 0.5),
        "Georgia Tech subsets": subsets(georgia, range(1, 51), [5, 10, 20], [15], 0.5),
        "COIL-20 subsets": subsets("coil20", range(20), [4, 7, 10], [72], 0.4),
        "MNIST subsets": subsets("mnist", range(10), [3, 4, 6, 8], [80, 150], 0.2),
        "scikit-learn's digits, subsets": subsets(digits, range(10), [3, 5, 8], [170], 0.15),
    }
    tables = [datasets.load_wine(return_X_y=True), datasets.load_breast_cancer(return_X_y=True)]
    return draw(drawn | SIMULATED, range(1000, 1006)) | {
        "Iris, and scaled wine and cancer": [
            datasets.load_iris(return_X_y=True),
            *((scale(X), y) for X, y in tables),
        ],
        "Wine and cancer as stored": tables,
    }
