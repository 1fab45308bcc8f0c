"""The compact model: python -m bench.model [held_back] [novelty] [batches] [speed]

The calibration error compares each held-back row's largest probability with whether a refit on all
rows agrees. The smallest sets hold back only a few dozen rows, which flatters their accuracy and
inflates that error. A batch's rate counts the model's own products, as a share of the best float32
matrix product.
"""

import pickle
import tempfile
import timeit
from pathlib import Path

import numpy as np
from bench.measure import accuracy, fit, settle, timed
from bench.report import header, rounded, row, run_parts
from bench.suite import dense_float32
from scipy.optimize import linear_sum_assignment
from scipy.sparse import issparse
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import confusion_matrix, roc_auc_score
from tests.references import data

from subspan.datasets import make_subspaces

IMAGES = ["yaleb10", "ar20", "usps1000", "coil20", "orl", "salinas_a"]


def split(n):
    """Four fifths of the rows to fit, and the rest to hold back."""
    order = np.random.default_rng(1).permutation(n)
    return np.sort(order[n // 5 :]), np.sort(order[: n // 5])


def calibration_error(confidences, hits):
    """Over ten bins of equal width."""
    bins = np.minimum(10 * confidences, 9).astype(int)
    return np.abs(np.bincount(bins, confidences - hits)).sum() / len(hits)


def summarise(results, layout):
    for title, names in ("Images and Salinas-A", IMAGES), ("The 32 sets", data.fields()):
        row(title, *(format(mean, layout) for mean in np.mean([results[n] for n in names], axis=0)))


def held_back():
    columns = "Fit", "Estimator", "Compact", "ECE, estimator", "ECE, compact"
    header("A fifth of the rows is held back", "Data", *columns)
    results, pooled = {}, []
    for name in IMAGES + data.fields():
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
    row("All rows together", "", "", "", *rounded(errors, 3))
    losses = {name: fitted - compact for name, (fitted, _, compact, *_) in results.items()}
    far = (f"{name} by {loss:.1f}" for name, loss in losses.items() if loss > 5)
    print("\nThe compact model is over 5 points below the fit on:", ", ".join(far))


def novelty():
    faults = "Unseen class", "Gain of some", "Offset of some", "Gain of all"
    header("AUC", "Data", *faults, *(f"IsolationForest: {fault}" for fault in faults))
    results = {}
    for name in IMAGES + data.fields():
        X, y = data.load(name)
        X = dense_float32(X)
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
            row(name, f"{whole:.1f}", f"{share:.0%}", *rounded(figures))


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
    for name in [*IMAGES, "usps", "mnist", "fields/text_20news"]:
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
        row(name, *(f"{2e4 * t:.0f}" for t in times), f"{share:.2f}", *rounded(sizes, 3))


if __name__ == "__main__":
    run_parts(held_back, novelty, batches, speed)
