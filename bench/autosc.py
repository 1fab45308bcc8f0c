"""AutoSC's rule (Fan et al.) in NumPy, with every second top-k value."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from tests.references.affinities import unit


def autosc(X, k, sparse_solver=False):
    """The labels. The sparse eigensolver is faster, but can miss copies of an eigenvalue."""
    X, n = unit(X.astype(float)), len(X)
    gram = X @ X.T
    distances = np.sqrt(np.maximum(2 - 2 * gram, 0))
    best = -np.inf, None
    for kernel in gram, np.exp(-((distances / distances.mean()) ** 2) / 2):
        values, vectors = np.linalg.eigh(kernel)
        values = np.maximum(values, 0)
        for lam in 0.01, 0.1, 1:
            scaled = vectors * np.sqrt(values / (values + lam))
            C = np.abs(scaled @ scaled.T)
            np.fill_diagonal(C, 0)
            largest = np.argpartition(-C, range(15), axis=1)
            for top in range(5, 16, 2):
                kept = np.take_along_axis(C, largest[:, :top], axis=1)
                kept /= np.maximum(kept.sum(axis=1, keepdims=True), 1e-300)
                W = csr_array(
                    (kept.ravel(), largest[:, :top].ravel(), top * np.arange(n + 1)), (n, n)
                )
                W = W + W.T
                scales = diags_array(np.maximum(W.sum(axis=1), 1e-300) ** -0.5)
                W = scales @ W @ scales
                if sparse_solver:
                    e, embedding = eigsh(W, k + 1, which="LA", v0=np.ones(n))
                else:
                    e, embedding = eigh(W.toarray(), subset_by_index=(n - k - 1, n - 1))
                mean = np.mean(1 - e[1:])
                if (score := (1 - e[0] - mean) / (mean + 1e-6)) > best[0]:
                    best = score, embedding[:, 1:]
    return KMeans(k, n_init=10, random_state=0).fit_predict(unit(best[1]))
