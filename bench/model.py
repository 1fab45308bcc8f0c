"""The compact model: held-back rows, calibration, novelty, batches, speed, and data on disk.

Run as ``python -m bench.model [held_back] [novelty] [batches] [speed] [on_disk]``.
"""

import os
import pickle
import signal
import tempfile
import threading
import timeit
from pathlib import Path

import numpy as np
from bench.report import accuracy, header, in_new_process, row, run_parts, settle, timed
from scipy.optimize import linear_sum_assignment
from scipy.sparse import issparse
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import confusion_matrix, roc_auc_score
from tests.references import data
from tests.references.memory import peak_gigabytes

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces

SIX = ["yaleb10", "ar20", "usps1000", "coil20", "orl", "salinas_a"]


def fit(X, y):
    return SubspaceClustering(len(np.unique(y)), random_state=0).fit(X)


def split(n):
    order = np.random.default_rng(1).permutation(n)
    return np.sort(order[n // 5 :]), np.sort(order[: n // 5])


def calibration_error(confidences, hits):
    """Over ten bins of equal width."""
    bins = np.minimum(10 * confidences, 9).astype(int)
    return np.abs(np.bincount(bins, confidences - hits)).sum() / len(hits)


def summarise(results, layout):
    for title, names in ("The six", SIX), ("The 32", data.fields()):
        row(title, *(format(mean, layout) for mean in np.mean([results[n] for n in names], axis=0)))


def held_back():
    columns = "Fit", "Estimator", "Compact", "ECE, estimator", "ECE, compact"
    header("A fifth of the rows is held back", "Data", *columns)
    results, pooled = {}, []
    for name in SIX + data.fields():
        X, y = data.load(name)
        (seen, new), refit = split(len(y)), fit(X, y).labels_
        model = fit(X[seen], y)
        table = confusion_matrix(refit[seen], model.labels_)
        wanted = linear_sum_assignment(table, maximize=True)[1][refit[new]]
        chances = [answers.predict_proba(X[new]) for answers in (model, model.compact())]
        pairs = [(some.max(axis=1), some.argmax(axis=1) == wanted) for some in chances]
        results[name] = [
            accuracy(y[seen], model.labels_),
            *(accuracy(y[new], some.argmax(axis=1)) for some in chances),
            *(calibration_error(*pair) for pair in pairs),
        ]
        pooled.append(pairs)
        row(name, *(f"{value:.3g}" for value in results[name]))
    summarise(results, ".3g")
    errors = [
        calibration_error(*map(np.concatenate, zip(*p, strict=True)))
        for p in zip(*pooled, strict=True)
    ]
    row("All rows together", "", "", "", *(f"{error:.3f}" for error in errors))


def novelty():
    faults = "Unseen class", "Gain of some", "Offset of some", "Gain of all"
    header("AUC", "Data", *faults, *(f"IsolationForest: {fault}" for fault in faults))
    results = {}
    for name in SIX + data.fields():
        X, y = data.load(name)
        X = (X.toarray() if issparse(X) else X).astype(np.float32)
        is_unseen = y == np.argsort(np.bincount(y), kind="stable")[len(np.unique(y)) // 2]
        seen, new = (rows[~is_unseen[rows]] for rows in split(len(y)))
        healthy, d = X[new[:400]], X.shape[1]
        is_faulty = np.random.default_rng(0).permutation(d) < max(d // 10, 1)
        odd = [
            X[is_unseen][:400],
            healthy * np.where(is_faulty, 1.5, 1),
            healthy + is_faulty * X[seen].std(axis=0),
            healthy * 1.5,
        ]
        results[name] = [
            roc_auc_score(
                np.arange(len(healthy) + len(rows)) < len(healthy),
                scorer.score_samples(np.vstack([healthy, rows])),
            )
            for scorer in (fit(X[seen], y[seen]), IsolationForest(random_state=0).fit(X[seen]))
            for rows in odd
        ]
    summarise(results, ".3f")


def batches():
    columns = "One fit", "Rows in the first fit", "Before", "After", "First labels kept"
    header("Accuracy on all rows, around ten batches", "Data", *columns)
    sets = {name: data.load(name) for name in ("mnist", "usps", "coil20", "salinas_a", "yaleb10")}
    sets |= {name: data.load(f"fields/{name}") for name in ("text_classic3", "ts_pendigits")}
    sets["planted"] = make_subspaces(20_000, 50, 10, 5, noise=0.8, random_state=0)
    for name, (X, y) in sets.items():
        order, whole = np.random.default_rng(0).permutation(len(y)), accuracy(y, fit(X, y).labels_)
        for share in 0.1, 0.5:
            first, others = np.split(order, [int(share * len(y))])
            start = fit(X[first], y)
            small = start.compact()
            before = accuracy(y, small.predict(X))
            for rows in np.array_split(others, 10):
                small.partial_fit(X[rows])
            kept = 100 * np.mean(small.predict(X[first]) == start.labels_)
            figures = before, accuracy(y, small.predict(X)), kept
            row(name, f"{whole:.1f}", f"{share:.0%}", *(f"{figure:.1f}" for figure in figures))


def gemm_flops():
    """The best rate of float32 products, on all threads."""
    square = np.ones((2500, 2500), np.float32)
    return 2 * 2500**3 / timed(lambda: square @ square, 5)[0]


def speed():
    columns = (
        "One row, µs",
        "KMeans, µs",
        "Batch, share of GEMM",
        "File / X in float64",
        "Pickle / X",
    )
    header("The compact model", "Data", *columns)
    limit = gemm_flops()
    for name in [*SIX, "usps", "mnist", "fields/text_20news"]:
        X, y = data.load(name)
        model, kmeans = fit(X, y), KMeans(len(np.unique(y)), n_init=1, max_iter=3).fit(X)
        small, one = model.compact(), X[:1]
        times = [
            min(timeit.repeat(lambda e=e, one=one: e.predict(one), number=50, repeat=9))
            for e in (small, kmeans)
        ]
        inner, many = small._compact.model, X[np.arange(30_000) % len(y)]
        width = X.size / len(y) * inner.space.frame.axes.shape[1]
        flops = 2 * 30_000 * (width + inner.mixture.packed.vectors.size)
        settle()
        share = flops / timed(lambda small=small, many=many: small.predict(many), 3)[0] / limit
        stored = X.data.nbytes + X.indices.nbytes if issparse(X) else X.nbytes
        with tempfile.TemporaryDirectory() as folder:
            small.save(path := Path(folder, "model.npz"))
            sizes = path.stat().st_size / (8 * X.size), len(pickle.dumps(model)) / stored
        row(name, *(f"{2e4 * t:.0f}" for t in times), f"{share:.2f}", *(f"{s:.3f}" for s in sizes))


ROWS_ON_DISK, PIECE = 20_000_000, 500_000


def _write_rows(path):
    """Each piece is the same points of ten subspaces, under noise of its own."""
    clean, y = make_subspaces(PIECE, 50, 10, 5, random_state=0)
    rng = np.random.default_rng(0)
    with open(path, "wb") as file:
        for _ in range(ROWS_ON_DISK // PIECE):
            (clean.astype("f4") + 0.03 * rng.standard_normal(clean.shape, "f4")).tofile(file)
    return y


def _fit_from_disk(path):
    X = np.memmap(path, np.float32, "r").reshape(-1, 50)
    seconds, model = timed(lambda: SubspaceClustering(10, random_state=0).fit(X))
    return seconds, model.labels_, peak_gigabytes()


def _read_piece(path, index):
    return np.fromfile(path, np.float32, 50 * PIECE, offset=200 * PIECE * index).reshape(-1, 50)


def on_disk():
    import dask
    import dask.array as da
    from distributed import Client, LocalCluster

    header("20,000,000 x 50 in float32", "How", "Seconds", "Accuracy", "GB", "Labels that differ")
    with tempfile.TemporaryDirectory() as folder:
        y = np.tile(_write_rows(path := Path(folder, "rows")), ROWS_ON_DISK // PIECE)
        seconds, labels, gigabytes = in_new_process(_fit_from_disk, path)
        row("Memory map", f"{seconds:.1f}", f"{accuracy(y, labels):.2f}", f"{gigabytes:.2f}", "")
        pieces = [dask.delayed(_read_piece)(path, i) for i in range(ROWS_ON_DISK // PIECE)]
        X = da.concatenate([da.from_delayed(piece, (PIECE, 50), "f4") for piece in pieces])
        options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
        with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
            fitting, model = timed(lambda: SubspaceClustering(10, random_state=0).fit(X))
            for title in "Two Dask workers", "One of them killed":
                if "killed" in title:
                    victim = next(iter(client.run(os.getpid).values()))
                    threading.Timer(1.5, os.kill, (victim, signal.SIGKILL)).start()
                seconds, found = timed(model.labels_.compute)
                row(title, f"{fitting + seconds:.1f}", "", "", np.count_nonzero(found != labels))


if __name__ == "__main__":
    run_parts(held_back, novelty, batches, speed, on_disk)
