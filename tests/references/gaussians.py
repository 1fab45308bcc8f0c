"""Low-rank Gaussians with gaps, by dense matrices and a loop over the rows."""

import numpy as np
from numpy.linalg import inv, solve
from scipy.stats import multivariate_normal


def covariance(gaussian):
    return gaussian.loadings.T @ gaussian.loadings + np.diag(gaussian.noise)


def observed_log_density(x, gaussian):
    seen = ~np.isnan(x)
    marginal = covariance(gaussian)[np.ix_(seen, seen)]
    return multivariate_normal.logpdf(x[seen], gaussian.centre[seen], marginal)


def conditional_mean(x, gaussian):
    seen, whole = ~np.isnan(x), covariance(gaussian)
    weights = solve(whole[np.ix_(seen, seen)], x[seen] - gaussian.centre[seen])
    return np.where(seen, x, gaussian.centre + whole[:, seen] @ weights)


def variational_fit(X, start, guide, pooling, n_steps):
    """The centre and low-rank covariance. A feature has the row (w, centre), a sample (z, 1)."""
    (n, d), r, seen = X.shape, len(start.loadings), ~np.isnan(X)
    rows, noise = np.column_stack([start.loadings.T, start.centre]), start.noise.copy()
    row_moments = np.einsum("ja,jb->jab", rows, rows)
    codes, code_moments = np.ones((n, r + 1)), np.empty((n, r + 1, r + 1))
    code_mean, code_covariance = np.zeros(r), np.eye(r)
    for step in range(n_steps):
        row_means = guide.T @ guide @ rows
        row_covariance = row_moments.mean(axis=0) - row_means.T @ row_means / d
        row_covariance += (step == 0) * noise.mean() * np.eye(r + 1)
        for i, has in enumerate(seen):
            sums = np.tensordot(1 / noise[has], row_moments[has], 1)
            doubt = inv(inv(code_covariance) + sums[:r, :r])
            target = (X[i, has] / noise[has]) @ rows[has, :r] - sums[:r, r]
            codes[i, :r] = doubt @ (target + solve(code_covariance, code_mean))
            code_moments[i] = np.outer(codes[i], codes[i]) + np.pad(doubt, (0, 1))
        code_mean = codes[:, :r].mean(axis=0)
        code_covariance = code_moments.mean(axis=0)[:r, :r] - np.outer(code_mean, code_mean)
        errors = np.empty(d)
        for j, has in enumerate(seen.T):
            sums, target = code_moments[has].sum(axis=0), X[has, j] @ codes[has]
            doubt = inv(inv(row_covariance) + sums / noise[j])
            rows[j] = doubt @ (target / noise[j] + solve(row_covariance, row_means[j]))
            row_moments[j] = np.outer(rows[j], rows[j]) + doubt
            errors[j] = (
                np.sum(X[has, j] ** 2) - 2 * rows[j] @ target + np.sum(row_moments[j] * sums)
            )
        noise = (errors + pooling * errors.sum() / seen.sum()) / (seen.sum(axis=0) + pooling)
    loadings = rows[:, :r]
    return rows[:, r] + loadings @ code_mean, loadings @ code_covariance @ loadings.T
