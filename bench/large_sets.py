"""Large data sets, each as X and y. Fashion-MNIST is Debian's dataset-fashion-mnist."""

import gzip
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from tests.references.data import load

from subspan.datasets import make_subspaces


def fashion():
    def read(kind, offset):
        files = sorted(Path("/usr/share/datasets/fashion-mnist").glob(f"*-{kind}-*"), reverse=True)
        parts = [np.frombuffer(gzip.decompress(f.read_bytes()), "u1", offset=offset) for f in files]
        return np.concatenate(parts)

    return read("images", 16).reshape(-1, 784), read("labels", 8)


def shifted_digits(n):
    """MNIST's digits, drawn at random and moved by up to two pixels each way, as uint8."""
    (digits, y), rng = load("mnist"), np.random.default_rng(0)
    drawn, shifts = rng.integers(len(y), size=n), rng.integers(-2, 3, (n, 2))
    X = np.empty((n, 28, 28), np.uint8)
    for shift in np.unique(shifts, axis=0):
        rows = np.flatnonzero((shifts == shift).all(axis=1))
        X[rows] = np.roll(digits[drawn[rows]].reshape(-1, 28, 28), shift, axis=(1, 2))
    return X.reshape(n, -1), y[drawn]


def planted(n, k=20, d=50, dim=5, noise=0.3):
    """n rows near k subspaces of dimension `dim` in d features."""
    return make_subspaces(n, d, k, dim, noise=noise, random_state=0)


def small_clusters(k):
    """k subspaces of dimension 4 in 50 features, with 20 rows each."""
    return planted(20 * k, k, 50, 4, 0.1)


def hashed_documents(n=200_000, k=20):
    """Word counts under Zipf's law, in 2²⁰ columns. A quarter of a row's words are its topic's."""
    rng = np.random.default_rng(0)
    y = rng.integers(k, size=n)
    rows = np.repeat(np.arange(n, dtype=np.int32), rng.integers(40, 200, n))
    words = (300_000 ** rng.random(len(rows))).astype(np.int64)
    is_topical = rng.random(len(rows)) < 0.25
    ranks = (20_000 ** rng.random(is_topical.sum())).astype(np.int64)
    words[is_topical] = ranks + 300_000 * (1 + y[rows[is_topical]])
    columns = (words * 2654435761 % 2**20).astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), (n, 2**20)), y
