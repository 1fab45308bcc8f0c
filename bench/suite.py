"""Problems for judging the default. Its rule was tuned on `development` and never on `held_out`."""

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale
from tests.references.data import folder, load

from subspan.datasets import load_mat, make_subspaces

SIX = ["yaleb10", "ar20", "usps1000", "coil20", "orl", "yaleb"]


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


def genes(rng, seed):
    """Simulated expression: under 100 samples, with class shifts on a few of 2,000 genes, beneath
    shared nuisance factors."""
    k, d = rng.integers(2, 7), 2000
    sizes = np.maximum((rng.dirichlet(np.full(k, 4)) * rng.integers(45, 100)).astype(int), 5)
    y = np.repeat(np.arange(k), sizes)
    X = rng.uniform(1.1, 1.6) * (rng.normal(size=(k, d)) * (rng.random((k, d)) < 0.08))[y]
    X += (
        0.45 * rng.normal(size=(len(y), 6)) @ (rng.normal(size=(6, d)) * (rng.random((6, d)) < 0.2))
    )
    X += rng.normal(size=X.shape) * rng.lognormal(0, 0.15, (len(y), 1))
    return X * rng.lognormal(0, 0.4, d) + rng.normal(7, 2, d), y


def speech(rng, seed):
    """Simulated spoken letters: 20 speakers say each twice, in 300 correlated, bounded features."""
    k = int(rng.choice([6, 12, 20]))
    y, speakers = np.repeat(np.arange(k), 40), np.tile(np.arange(40) // 2, k)
    latent = 0.75 * rng.normal(size=(k, 60))[y] + 0.55 * rng.normal(size=(20, 60))[speakers]
    latent += 0.75 * rng.normal(size=latent.shape)
    X = latent @ (rng.normal(size=(60, 300)) / np.sqrt(np.arange(1, 61))[:, None])
    X = np.tanh(0.3 * (X + rng.normal(size=300) + 1.3 * rng.normal(size=X.shape)))
    kept = rng.random(len(y)) < (rng.uniform(0.3, 1, k)[y] if seed % 2 else 1)
    return X[kept], y[kept]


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
    "Simulated genes": genes,
    "Simulated speech": speech,
    "Linear subspaces": linear,
    "Affine subspaces": affine,
    "Gaussian blobs": blobs,
}


def draw(families, seeds):
    return {
        name: [make(np.random.default_rng([seed, len(name)]), seed) for seed in seeds]
        for name, make in families.items()
    }


def development():
    """Draws from the classes and the generators that the rule was tuned on, besides the six."""
    families = {
        "Yale B, subjects 1-20": subsets("yaleb", range(20), [2, 3, 5, 8, 12], [64, 64, 40], 0.3),
        "AR, subjects 1-50": subsets("ar", range(50), [4, 8, 12, 25], [26], 0.5),
        "ORL, subjects 1-20": subsets("orl", range(20), [5, 10, 15, 20], [10], 0.5),
        "COIL-20 subsets": subsets("coil20", range(20), [4, 7, 10], [72], 0.4),
        "USPS subsets": subsets("usps", range(10), [3, 5, 7, 10], [60, 120], 0.15),
        "MNIST subsets": subsets("mnist", range(10), [3, 4, 6, 8], [80, 150], 0.2),
    }
    return draw(families | SIMULATED, range(6)) | {"salinas_a": [load("salinas_a")]}


def held_out():
    """Real data that no tuning saw, and fresh draws of the simulated kinds."""
    georgia, digits = load_mat(folder() / "mat/GT.mat"), datasets.load_digits(return_X_y=True)
    families = {
        "AR, subjects 51-100": subsets("ar", range(50, 100), [5, 10, 20, 30], [26], 0.5),
        "Georgia Tech subsets": subsets(georgia, range(1, 51), [5, 10, 20], [15], 0.5),
        "scikit-learn's digits, subsets": subsets(digits, range(10), [3, 5, 8], [170], 0.15),
    }
    news = [
        load_mat(folder() / "mat/3-sources.mat", view) for view in ("bbc", "guardian", "reuters")
    ]
    tables = [datasets.load_wine(return_X_y=True), datasets.load_breast_cancer(return_X_y=True)]
    return draw(families | SIMULATED, range(1000, 1006)) | {
        "Georgia Tech faces": [georgia],
        "scikit-learn's digits": [digits],
        "3-sources word counts": [(X.toarray(), y) for X, y in news],
        "Iris, and scaled wine and cancer": [
            datasets.load_iris(return_X_y=True),
            *((scale(X), y) for X, y in tables),
        ],
    }
