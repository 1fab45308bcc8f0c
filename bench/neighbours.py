"""Each row's 30 nearest neighbours: recall and time beside faiss-cpu and hnswlib.

    python -m bench.neighbours [peers] [growth]

Times include building the index. Recall is measured on 500 rows.
"""

import time
from functools import partial

import numpy as np
from bench.measure import (
    settle,
    timed,
)
from bench.report import header, row, run_parts
from sklearn.decomposition import PCA
from tests.references.data import load

from subspan._neighbours import nearest_neighbours
from subspan._runtime.threads import thread_count
from subspan.datasets import make_subspaces

COUNT = 30


def ours(X):
    return nearest_neighbours(X, COUNT).indices


def faiss_cells(X, probes):
    import faiss

    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(X.shape[1]), X.shape[1], len(X) // 128)
    index.cp.niter = 5
    index.train(X)
    index.add(X)
    index.nprobe = probes
    return index.search(X, COUNT + 1)[1]


def hnswlib_graph(X):
    import hnswlib

    index = hnswlib.Index("l2", X.shape[1])
    index.init_index(len(X), M=12, ef_construction=40)
    index.add_items(X, num_threads=thread_count())
    return index.knn_query(X, COUNT + 1, num_threads=thread_count())[0]


def recall(X, found):
    squares, hits = np.sum(X**2, axis=1), []
    for rows in np.split(np.linspace(0, len(X) - 1, 500).astype(int), 20):
        distances = squares - 2 * X[rows] @ X.T
        distances[np.arange(len(rows)), rows] = np.inf
        truth = np.argpartition(distances, COUNT)[:, :COUNT]
        hits += map(np.isin, truth, found[rows], strict=True)
    return np.mean(hits)


def measure(search, X):
    settle()
    start = time.process_time()
    seconds, found = timed(partial(search, X))
    return f"{seconds:.2f}", f"{time.process_time() - start:.2f}", f"{recall(X, found):.3f}"


def digits(n, reach=0):
    """MNIST on its 50 principal axes. Each row is shifted by up to `reach` pixels each way."""
    X = load("mnist")[0]
    pca = PCA(50, svd_solver="covariance_eigh").fit(X[::4].astype(np.float32))
    shifts = [(a, b) for a in range(-reach, reach + 1) for b in range(-reach, reach + 1)]
    picks = np.random.default_rng(0).permutation(len(shifts) * len(X))[:n]
    rows = np.empty((n, 50), np.float32)
    for number, shift in enumerate(shifts):
        chosen = picks % len(shifts) == number
        images = np.roll(X[picks[chosen] // len(shifts)].reshape(-1, 28, 28), shift, (1, 2))
        rows[chosen] = pca.transform(images.reshape(-1, 784).astype(np.float32))
    return rows


def peers():
    searches = {
        "subspan": ours,
        "faiss IVF, 8 probes": partial(faiss_cells, probes=8),
        "faiss IVF, 12 probes": partial(faiss_cells, probes=12),
        "hnswlib": hnswlib_graph,
    }
    planted = make_subspaces(20_000, 100, 1000, noise=0.05, random_state=0)[0]
    header("Beside other libraries", "Data", "Search", "Seconds", "CPU seconds", "Recall")
    for name, X in ("MNIST, 50 axes", digits(70_000)), ("1,000 subspaces", planted):
        for label, search in searches.items():
            row(name, label, *measure(search, X.astype(np.float32)))


def growth():
    X = digits(1_000_000, reach=2)
    header("Shifted MNIST, 50 axes", "Rows", "Seconds", "CPU seconds", "Recall")
    for n in 3000, 10_000, 100_000, 1_000_000:
        row(f"{n:,}", *measure(ours, X[:n]))


if __name__ == "__main__":
    run_parts(peers, growth)
