"""The default on large data, beside the fastest peers.

python -m bench.large [images] [million] [documents] [clusters] [sizes]

Each fit runs in a new process, so that its memory is its own. EVoC and UMAP need the `peers` extra,
and are timed once they are compiled. Fashion-MNIST is Debian's dataset-fashion-mnist.
"""

import gzip
from functools import partial
from pathlib import Path

import numpy as np
from bench.peers import kmeans
from bench.report import accuracy, header, in_new_process, row, run_parts, timed
from scipy.sparse import csr_array
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from tests.references.data import load
from tests.references.memory import peak_gigabytes

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces

ANSWERS = "bases_ offsets_ confidence_ outlier_scores_ quality_ affinity_matrix_ embedding_"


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
    return make_subspaces(n, d, k, dim, noise=noise, random_state=0)


def hashed_documents(n=200_000, k=20):
    """Simulated word counts under Zipf's law. A quarter of a document's words are its topic's."""
    rng = np.random.default_rng(0)
    y = rng.integers(k, size=n)
    rows = np.repeat(np.arange(n, dtype=np.int32), rng.integers(40, 200, n))
    words = (300_000 ** rng.random(len(rows))).astype(np.int64)
    is_topical = rng.random(len(rows)) < 0.25
    ranks = (20_000 ** rng.random(is_topical.sum())).astype(np.int64)
    words[is_topical] = ranks + 300_000 * (1 + y[rows[is_topical]])
    columns = (words * 2654435761 % 2**20).astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), (n, 2**20)), y


def ours(X, k, seed=0):
    return SubspaceClustering(k, random_state=seed).fit_predict(X)


def ours_with_every_answer(X, k):
    model = SubspaceClustering(k, random_state=0).fit(X)
    model.predict(2 * X)
    for name in ANSWERS.split():
        getattr(model, name)
    return model.labels_


def evoc(X, k):
    from evoc import EVoC

    return EVoC(approx_n_clusters=k).fit_predict(X.astype(np.float32))


def umap_and_kmeans(X, k):
    from umap import UMAP

    points = UMAP(n_components=10, min_dist=0).fit_transform(PCA(50).fit_transform(X.astype("f4")))
    return kmeans(points, k)


def svd_and_kmeans(X, k):
    points = TruncatedSVD(100, random_state=0).fit_transform(TfidfTransformer().fit_transform(X))
    return kmeans(points, k)


NAMES = {
    ours: "subspan",
    ours_with_every_answer: "subspan, with predict and every attribute",
    evoc: "EVoC",
    umap_and_kmeans: "UMAP + k-means",
    svd_and_kmeans: "tf-idf, TruncatedSVD and KMeans",
}


def measure(method, makers):
    """For each data set: seconds, the rise in memory beyond X, and the accuracy."""
    results = []
    for make in makers:
        X, y = make()
        k = len(np.unique(y))
        if method in (evoc, umap_and_kmeans) and not results:
            method(X[:5000], k)
        Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
        before = peak_gigabytes()
        seconds, labels = timed(partial(method, X, k))
        results.append((seconds, peak_gigabytes() - before, accuracy(y, labels)))
    return results


def side_by_side(title, data, methods):
    header(title, "Data", "Method", "Time", "Memory beyond X", "Accuracy, %")
    for method in methods:
        # A peer is compiled once for all the data. Ours starts afresh, with no memory to reuse.
        groups = [[name] for name in data] if method is ours else [list(data)]
        for names in groups:
            results = in_new_process(measure, method, [data[name] for name in names])
            for name, (seconds, gigabytes, score) in zip(names, results, strict=True):
                row(name, NAMES[method], f"{seconds:.1f} s", f"{gigabytes:.2f} GB", f"{score:.1f}")


def images():
    data = {"MNIST": partial(load, "mnist"), "Fashion-MNIST": fashion}
    side_by_side("70,000 images, as uint8", data, [ours, evoc, umap_and_kmeans])
    for name, (X, y), count in [
        ("MNIST", load("mnist"), 5),
        ("Fashion-MNIST", fashion(), 5),
        ("USPS", load("usps"), 10),
    ]:
        orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(count)]
        scores = [accuracy(y[o], ours(X[o], 10, seed)) for seed, o in enumerate(orders)]
        print(f"{name}, {count} seeds and row orders: {min(scores):.1f} to {max(scores):.1f}")


def million():
    sizes = 10**5, 10**6
    data = {f"{n:,} shifted digits": partial(shifted_digits, n) for n in sizes}
    side_by_side("Curved clusters", data, [ours, evoc])
    side_by_side("Flat clusters", {f"{n:,} planted": partial(planted, n) for n in sizes}, [ours])


def documents():
    methods = [ours, ours_with_every_answer, svd_and_kmeans]
    side_by_side("Sparse rows", {"200,000 documents": hashed_documents}, methods)


def clusters():
    data = {f"{k:,} subspaces": partial(planted, 20 * k, k, 50, 4, 0.1) for k in (62, 250, 1000)}
    side_by_side("Subspaces of dimension 4 in 50, with 20 rows each", data, [ours])


def sizes():
    """Just below and above each number of rows at which a step changes how it works."""
    counts = [190, 210, 3900, 4100, 4900, 5100, 7900, 8100, 19_900, 20_100, 39_000, 41_000]
    header("Seconds, and accuracy in %", "Rows", "Fashion-MNIST", "15 noisy subspaces in 300")
    images, truth = fashion()
    for n in counts:
        cells = []
        for X, y in (images[:n], truth[:n]), planted(n, 15, 300, 8, 0.9):
            seconds, labels = timed(partial(ours, X, len(np.unique(y))))
            cells.append(f"{seconds:.2f}, {accuracy(y, labels):.0f}")
        row(f"{n:,}", *cells)


if __name__ == "__main__":
    run_parts(images, million, documents, clusters, sizes)
