"""Flats that cross, and the slow formulas of their mixture."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, multivariate_t


def crossing_flats(sizes, n_features, dims, noise=0.01, offset=0.0, seed=0):
    """Normal samples on random flats, in float32 and in a random order."""
    rng, parts = np.random.default_rng(seed), []
    for size, dim in zip(sizes, np.broadcast_to(dims, len(sizes)), strict=True):
        basis = np.linalg.qr(rng.normal(size=(n_features, dim)))[0]
        parts.append(rng.normal(size=(size, dim)) @ basis.T + offset * rng.normal(size=n_features))
    y, X = np.repeat(np.arange(len(sizes)), sizes), np.vstack(parts)
    order = rng.permutation(len(y))
    return (X + noise * rng.normal(size=X.shape))[order].astype(np.float32), y[order]


def log_densities(X, y, rows):
    """Of some rows, under each class's own Gaussian and with its share."""
    X = X.astype(float)
    classes = [X[y == label] for label in range(y.max() + 1)]
    floor = 1e-8 * np.atleast_2d(np.cov(X.T, bias=True))
    return np.transpose(
        [
            np.log(len(Z) / len(X))
            + multivariate_normal(Z.mean(axis=0), np.cov(Z.T, bias=True) + floor).logpdf(rows)
            for Z in classes
        ]
    )


def best_accuracy(X, y):
    """That of the true classes' own Gaussians. Samples at a crossing keep it below 1."""
    return np.mean(log_densities(X, y, X).argmax(axis=1) == y)


def left_out_evidence(X, y):
    """The mean log of Student's density of each row under all others, beyond one Gaussian's."""
    (n, d), totals = X.shape, []
    for i, x in enumerate(X):
        logs = []
        for label in range(y.max() + 1):
            Z = X[(y == label) & (np.arange(n) != i)]
            m = len(Z)
            shape = np.cov(Z.T, bias=True) * (m + 1) / (m + 1 - d)
            density = multivariate_t(Z.mean(axis=0), shape, df=m + 1 - d).logpdf(x)
            logs.append(np.log(m / n) + density)
        totals.append(logsumexp(logs))
    whole = multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True)).logpdf(X)
    return np.mean(totals - whole)
