"""The methods' objectives, with one sample per row."""

import numpy as np


def coherences(X):
    products = np.abs(X @ X.T)
    np.fill_diagonal(products, 0)
    return products.max(axis=1)


def ssc_weights(X, alpha_noise, alpha_outliers):
    noise = alpha_noise / coherences(X).min() if alpha_noise else np.inf
    return noise, alpha_outliers / np.abs(X).sum(axis=1).max() if alpha_outliers else np.inf


def ssc(X, C, alpha_noise=None, alpha_outliers=None, ridge=0):
    noise, outliers = ssc_weights(X, alpha_noise, alpha_outliers)
    errors = np.abs(X - C @ X)
    small = np.minimum(errors, outliers / noise)
    value = np.abs(C).sum() + ridge / 2 * np.sum(C * C)
    value += noise / 2 * np.sum(small**2) if alpha_noise else 0
    return value + (outliers * np.sum(errors - small) if alpha_outliers else 0)


def ensc(X, C, gamma, l1_ratio, coherence=None):
    """C may be sparse."""
    weights = gamma * l1_ratio / (coherences(X) if coherence is None else coherence)
    fit = weights @ np.sum((X - C @ X) ** 2, axis=1) / 2
    return l1_ratio * abs(C).sum() + (1 - l1_ratio) / 2 * (C * C).sum() + fit


def lrr(X, C, lam, dictionary=None):
    errors = X - C @ (X if dictionary is None else dictionary)
    return np.linalg.norm(C, "nuc") + lam * np.linalg.norm(errors, axis=1).sum()


def latlrr(X, C, latent, lam):
    projection = np.linalg.lstsq(X, latent, rcond=1e-6)[0]
    ranks = np.linalg.norm(C, "nuc") + np.linalg.norm(projection, "nuc")
    return ranks + lam * np.abs(X - C @ X - latent).sum()


def fscnn(X, C, selected, lam):
    return np.sum((X - C @ X)[:, selected] ** 2) / 2 + lam * np.linalg.norm(C, "nuc")


def l0_ssc(X, C, errors, lam):
    count = np.count_nonzero(C) + np.count_nonzero(errors)
    return np.sum((X - C @ X - errors) ** 2) + lam * count
