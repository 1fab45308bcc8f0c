"""The default on large data, beside the fastest peers.

python -m bench.large [table] [growth] [seeds] [sizes]

Each fit runs in a new process, so that its memory is its own. EVoC and UMAP need the `peers` extra,
and are timed once they are compiled.
"""

from functools import partial
from pathlib import Path

import numpy as np
from bench.large_sets import fashion, hashed_documents, planted, shifted_digits, small_clusters
from bench.measure import (
    accuracy,
    in_new_process,
    timed,
)
from bench.peers import kmeans
from bench.report import header, row, run_parts
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from tests.references.data import load
from tests.references.memory import peak_gigabytes

from subspan import SubspaceClustering

ANSWERS = "bases_ offsets_ confidence_ outlier_scores_ quality_ affinity_matrix_ embedding_"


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


def measure(method, make_data):
    """The seconds, the rise in memory beyond X, and the accuracy."""
    X, y = make_data()
    k = len(np.unique(y))
    if method in (evoc, umap_and_kmeans):
        method(X[:5000], k)  # They compile at their first use.
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
    before = peak_gigabytes()
    seconds, labels = timed(partial(method, X, k))
    return seconds, peak_gigabytes() - before, accuracy(y, labels)


def side_by_side(title, *cases):
    """Each case is a name, a function that makes the data, and the methods to run on it."""
    header(title, "Data", "Method", "Time", "Memory beyond X", "Accuracy, %")
    for name, make_data, *methods in cases:
        for method in methods:
            seconds, gigabytes, score = in_new_process(measure, method, make_data)
            row(name, NAMES[method], f"{seconds:.1f} s", f"{gigabytes:.2f} GB", f"{score:.1f}")


def table():
    side_by_side(
        "Large data",
        ("MNIST", partial(load, "mnist"), ours, evoc, umap_and_kmeans),
        ("Fashion-MNIST", fashion, ours, evoc, umap_and_kmeans),
        ("1,000,000 shifted digits", partial(shifted_digits, 10**6), ours),
        ("1,000,000 planted", partial(planted, 10**6), ours),
        ("1,000 subspaces", partial(small_clusters, 1000), ours),
        ("200,000 documents", hashed_documents, ours, svd_and_kmeans),
    )


def growth():
    side_by_side(
        "Other sizes of the table's data, and other calls on it",
        ("100,000 shifted digits", partial(shifted_digits, 10**5), ours, evoc),
        ("1,000,000 shifted digits", partial(shifted_digits, 10**6), evoc),
        ("100,000 planted", partial(planted, 10**5), ours),
        *((f"{k} subspaces", partial(small_clusters, k), ours) for k in (62, 250)),
        ("200,000 documents", hashed_documents, ours_with_every_answer),
    )


def seeds():
    for name, (X, y), count in [
        ("MNIST", load("mnist"), 5),
        ("Fashion-MNIST", fashion(), 5),
        ("USPS", load("usps"), 10),
    ]:
        orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(count)]
        scores = [accuracy(y[o], ours(X[o], 10, seed)) for seed, o in enumerate(orders)]
        print(f"{name}, {count} seeds and row orders: {min(scores):.1f} to {max(scores):.1f}")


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
    run_parts(table, growth, seeds, sizes)
