"""The affinities in plain NumPy. Row i of C represents sample i."""

import numpy as np


def unit(M):
    lengths = np.linalg.norm(M, axis=1, keepdims=True)
    return M / np.where(lengths > 1e-9 * lengths.max(), lengths, np.inf)


def top_k(C, k, positive=False):
    keys = np.maximum(C, 0) if positive else np.abs(C)
    np.fill_diagonal(keys, 0)
    columns = np.argpartition(keys, -k, axis=1)[:, -k:]
    kept = np.zeros_like(C)
    is_real = np.take_along_axis(keys, columns, 1) > 0
    np.put_along_axis(kept, columns, np.take_along_axis(C, columns, 1) * is_real, 1)
    return kept


def sm(C):
    magnitudes = np.abs(C)
    return (magnitudes + magnitudes.T) / 2


def l1_share(C, rho):
    magnitudes = np.abs(C)
    falling = -np.sort(-magnitudes, axis=1)
    sums = np.cumsum(falling, axis=1)
    last = np.argmax(sums >= rho * sums[:, -1:], axis=1)[:, None]
    magnitudes *= magnitudes >= np.take_along_axis(falling, last, 1)
    magnitudes /= np.where(falling[:, :1] > 0, falling[:, :1], 1)
    return magnitudes + magnitudes.T


def power(M, exponent, clip=False):
    products = M @ M.T
    return (np.maximum(products, 0) if clip else np.abs(products)) ** exponent


def svdm(C, alpha, rank=None, side="u", clip=False):
    u, values, _ = np.linalg.svd(C.T if side == "u" else C)
    count = np.sum(values[:rank] > 1e-4 * values[0])
    return power(unit(u[:, :count] * np.sqrt(values[:count])), 2 * alpha, clip)


def ipm(C, alpha, X=None, clip=False):
    scaled = unit(C) if X is None else C / np.linalg.norm(X, axis=1, keepdims=True)
    return power(scaled, alpha, clip)
