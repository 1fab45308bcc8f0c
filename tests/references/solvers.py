"""The methods in straightforward NumPy, for tests and as benchmark baselines.

Each takes and returns matrices with one sample per row, and works on the papers' transposes.
"""

import numpy as np
from scipy.linalg import orth, solve_sylvester


def soft(A, threshold):
    return np.sign(A) * np.maximum(np.abs(A) - threshold, 0)


def shrink_singular_values(A, threshold):
    u, values, vt = np.linalg.svd(A, full_matrices=False)
    kept = values > threshold
    return (u[:, kept] * (values[kept] - threshold)) @ vt[kept]


def laplacian(X, n_neighbors):
    squares = np.sum(X**2, axis=1)
    distances = squares + squares[:, None] - 2 * X @ X.T
    np.fill_diagonal(distances, np.inf)
    edges = np.zeros_like(distances)
    np.put_along_axis(edges, np.argsort(distances, axis=1)[:, :n_neighbors], 1, axis=1)
    edges = np.maximum(edges, edges.T)
    return np.diag(edges.sum(axis=1)) - edges


def weighted_ridge(X, weights, lam):
    """Each sample's ridge fit on the others, with its own weights on the features."""
    C = np.zeros((len(X), len(X)))
    for i, row_weights in enumerate(np.broadcast_to(weights, X.shape)):
        others = np.arange(len(X)) != i
        weighted = X[others] * row_weights
        system = weighted @ X[others].T + lam * np.eye(len(X) - 1)
        C[i, others] = np.linalg.solve(system, weighted @ X[i])
    return C


def smr(X, lam, n_neighbors, epsilon):
    gram, smoothness = lam * X @ X.T, laplacian(X, n_neighbors) / 18 + epsilon * np.eye(len(X))
    return solve_sylvester(gram, smoothness, gram).T


def ssc(X, alpha, outliers=False, affine=False, max_iter=None, tol=2e-4):
    """The published ADMM, on the whole dictionary. Returns C and the number of iterations."""
    n, d = X.shape
    atoms = np.vstack([X, np.eye(d) * np.abs(X).sum(axis=1).max() / alpha]) if outliers else X
    is_other, is_sample = 1 - np.eye(n, len(atoms)), 1.0 * (np.arange(len(atoms)) < n)
    weight = 1 / np.abs(X @ atoms.T * is_other).max(axis=1).min()
    system = weight * atoms @ atoms.T + np.eye(len(atoms)) + affine * np.outer(is_sample, is_sample)
    inverse = np.linalg.inv(system)
    C, copy_dual, fit_dual, sum_dual = 0 * is_other, 0 * is_other, 0 * X, np.zeros(n)
    count, error = 0, np.inf
    while count < (max_iter or (149 if outliers else 199)) and error > tol:
        pull = weight * (X + fit_dual) @ atoms.T + affine * np.outer(1 - sum_dual, is_sample)
        Z = (pull + C - copy_dual) @ inverse * is_other
        C = soft(Z + copy_dual, 1 / alpha)
        copy_dual += Z - C
        sum_dual += Z @ is_sample - 1
        count, error = count + 1, max(np.abs(Z - C).max(), affine * np.abs(Z @ is_sample - 1).max())
        if outliers:
            misfit, clean = X - Z @ atoms, X - Z[:, n:] @ atoms[n:]
            fit_dual += misfit
            error = max(error, *np.linalg.norm(misfit, axis=1) / np.linalg.norm(clean, axis=1))
    return C[:, :n], count


def lrrsc(X, lam, dictionary=None):
    """The published inexact ALM, with a symmetric eigendecomposition for its threshold step."""
    X, n = X.T, len(X)
    A = X if dictionary is None else dictionary.T
    inverse = np.linalg.inv(A.T @ A + np.eye(n))
    C, copy_dual, errors, fit_dual = np.zeros((n, n)), np.zeros((n, n)), 0 * X, 0 * X
    for mu in np.minimum(1e-2 * 1.1 ** np.arange(500), 1e10):
        target = C + copy_dual / mu
        values, vectors = np.linalg.eigh((target + target.T) / 2)
        J = (vectors * soft(values, 1 / mu)) @ vectors.T
        C = inverse @ (A.T @ (X - errors + fit_dual / mu) + J - copy_dual / mu)
        residual = X - A @ C
        errors = residual + fit_dual / mu
        errors *= np.maximum(1 - lam / mu / np.linalg.norm(errors, axis=0).clip(1e-300), 0)
        if max(np.abs(residual - errors).max(), np.abs(C - J).max()) < 1e-6:
            break
        fit_dual += mu * (residual - errors)
        copy_dual += mu * (C - J)
    return J


def latlrr(X, lam):
    """The published inexact ALM, with both dictionaries reduced. Returns C and XL."""
    X = X.T
    rows, columns = orth(X.T), orth(X)
    A, B = X @ rows, columns.T @ X
    rank = len(B)
    left, right = np.linalg.inv(A.T @ A + np.eye(rank)), np.linalg.inv(B @ B.T + np.eye(rank))
    Z, L, errors = 0 * B, 0 * A, 0 * X
    fit_dual, z_dual, l_dual = 0 * X, 0 * B, 0 * A
    for mu in np.minimum(1e-2 * 1.1 ** np.arange(500), 1e6):
        J = shrink_singular_values(Z + z_dual / mu, 1 / mu)
        S = shrink_singular_values(L + l_dual / mu, 1 / mu)
        target = X - errors + fit_dual / mu
        Z = left @ (A.T @ (target - L @ B) + J - z_dual / mu)
        L = ((target - A @ Z) @ B.T + S - l_dual / mu) @ right
        residual = X - A @ Z - L @ B
        errors = soft(residual + fit_dual / mu, lam / mu)
        gaps = residual - errors, Z - J, L - S
        if max(np.abs(gap).max() for gap in gaps) < 1e-6:
            break
        for dual, gap in zip((fit_dual, z_dual, l_dual), gaps, strict=True):
            dual += mu * gap
    return (rows @ Z).T, (L @ B).T


def fscnn(X, lam, count):
    """ADMM, with the selection updated in every iteration. Returns C and the selection."""
    X, n = X.T, len(X)
    selected, J, dual = np.arange(len(X)), np.zeros((n, n)), np.zeros((n, n))
    for mu in 1e-2 * 1.1 ** np.arange(300):
        gram = X[selected].T @ X[selected]
        C = np.linalg.solve(gram + mu * np.eye(n), gram + mu * J - dual)
        previous, J = J, shrink_singular_values(C + dual / mu, lam / mu)
        selected = np.sort(np.argsort(np.sum((X - X @ C) ** 2, axis=1))[:count])
        dual += mu * (C - J)
        if max(np.abs(C - J).max(), np.abs(J - previous).max()) < 1e-5:
            break
    return J.T, selected


def lrsc(X, tau, alpha, gamma=np.inf, tol=1e-4):
    """Polynomial thresholding, alternating with the shrinkage of gross errors."""

    def cost(a):
        return 1 - 1 / (2 * tau * a**2) if tau * a**2 > 1 else tau * a**2 / 2

    def threshold(sigma):
        roots = np.roots([1, -sigma, 0, 0, 1 / (alpha * tau)])
        candidates = [alpha * sigma / (alpha + tau), *roots[np.abs(roots.imag) < 1e-9].real]
        return min(candidates, key=lambda a: cost(a) + alpha / 2 * (sigma - a) ** 2)

    errors, previous = 0 * X, np.inf
    for _ in range(500):
        u, values, vt = np.linalg.svd(X - errors, full_matrices=False)
        kept = np.array([threshold(sigma) for sigma in values])
        if gamma == np.inf:
            break
        residual = X - (u * kept) @ vt
        errors = soft(residual, gamma / alpha)
        objective = sum(map(cost, kept)) + alpha / 2 * np.sum((residual - errors) ** 2)
        objective += gamma * np.abs(errors).sum()
        if previous - objective <= tol * objective:
            break
        previous = objective
    return (u * np.maximum(1 - 1 / (tau * kept**2).clip(1e-300), 0)) @ u.T


def cil2(X, lam, form, tol=2e-3):
    """Iteratively reweighted ridge regression. Returns C and the weights."""
    weights = np.ones(X.shape if form == "entry" else X.shape[1])
    for _ in range(1000):
        if form == "entry":
            C = weighted_ridge(X, weights, lam)
        else:
            inverse = np.linalg.inv((X * weights) @ X.T + lam * np.eye(len(X)))
            C = np.eye(len(X)) - inverse / np.diag(inverse)[:, None]
        squares = (X - C @ X) ** 2
        squares = squares if form == "entry" else squares.sum(axis=0)
        previous, weights = weights, np.exp(-squares / squares.mean())
        if np.sqrt(np.mean((weights - previous) ** 2)) <= tol:
            break
    return C, weights


def omp(X, n_nonzero):
    """For unit rows."""
    C = np.zeros((len(X), len(X)))
    for i, x in enumerate(X):
        support, residual = [], x
        for _ in range(n_nonzero):
            correlations = np.abs(X @ residual)
            correlations[i] = 0
            support.append(correlations.argmax())
            C[i, support] = np.linalg.lstsq(X[support].T, x)[0]
            residual = x - C[i, support] @ X[support]
    return C


def l0_ssc(X, lam, lam_start, step, iterations=100, start_iterations=300):
    """Hard thresholding from an ℓ1 start by FISTA, for unit rows. Returns C and the errors."""
    n = len(X)

    def gradient(codes):
        residual = codes[:, :n] @ X + codes[:, n:] - X
        slope = 2 * np.hstack([residual @ X.T, residual])
        np.fill_diagonal(slope, 0)
        return slope

    rate = 1 / (2 * np.linalg.norm(X, 2) ** 2 + 2)
    codes = ahead = np.zeros((n, n + X.shape[1]))
    for k in range(start_iterations):
        previous, codes = codes, soft(ahead - rate * gradient(ahead), rate * lam_start)
        ahead = codes + k / (k + 3) * (codes - previous)
    for _ in range(iterations):
        codes = codes - step * gradient(codes)
        codes[codes**2 <= 2 * lam * step] = 0
    return codes[:, :n], codes[:, n:]


def scufs(X, gamma, iterations, beta=0, fixed=None):
    """SC-UFS step by step, with Woodbury's identity if d > n. Returns R, XL and L's norms."""
    scale = np.sqrt(np.mean(np.sum(X**2, axis=1)))
    smoothness = np.eye(len(X))
    if beta:
        graph = laplacian(X, 3)
        smoothness += beta * graph / np.diag(graph).mean()
    X = X.T / scale
    d, n = X.shape

    def solve_r(A, target, ridge):
        if beta:
            return solve_sylvester(A.T @ A, ridge * smoothness, A.T @ target)
        return np.linalg.solve(A.T @ A + ridge * np.eye(n), A.T @ target)

    def size(R):
        return np.sum(R * (R @ smoothness if beta else R))

    A, R = X, solve_r(X, X, 2 / gamma)
    lam, residual = 2 * size(R) / d, X - X @ R
    R = np.eye(n) if fixed == "R" else R
    norms, dual, mu = np.ones(d), 0 * X, gamma
    for iteration in range(iterations):
        weights = np.exp(-(residual**2) / (2 * np.mean(residual**2)))
        errors = (mu * residual + dual) / (mu + gamma * weights)
        dual += mu * (residual - errors)
        mu = min(1.2 * mu, 1000 * gamma) if iteration else mu
        target = X - errors + dual / mu
        if fixed != "L":
            B, freedom = X @ R, 2 * np.maximum(norms, 1e-8 * norms.max())
            if d > n:  # L = target @ F
                weighted = B.T * freedom
                F = np.linalg.solve(weighted @ B + 2 * lam / mu * np.eye(n), weighted)
                norms = np.sqrt(np.sum(F * (target.T @ target @ F), axis=0).clip(0))
                A = target @ (F @ X)
            else:
                L = np.linalg.solve(B @ B.T + np.diag(2 * lam / mu / freedom), B @ target.T).T
                norms, A = np.linalg.norm(L, axis=0), L @ X
        if fixed != "R":
            R = solve_r(A, target, 2 / mu)
        residual = X - A @ R
        if fixed is None:
            factor = np.cbrt(2 * size(R) / (lam * norms.sum()))
            R, A, norms = R / factor, A * factor, norms * factor
    return R.T, scale * A.T, norms
