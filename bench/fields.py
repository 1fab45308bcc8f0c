"""The default on 32 real sets from many fields, each as it is stored.

python -m bench.fields [table] [steadiness] [junk] [left_out]
"""

import itertools
from functools import partial
from unittest.mock import patch

import numpy as np
from bench import peers, suite
from bench.report import accuracy, header, row, run_parts, timed
from scipy.sparse import csr_array, issparse
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, f1_score
from tests.references.data import fields, load

from subspan import SubspaceClustering
from subspan._select import constants, search


def fit(X, y, **options):
    return SubspaceClustering(len(np.unique(y)), random_state=0, **options).fit(X)


def ari(a, b):
    return 100 * adjusted_rand_score(a, b)


def table():
    columns = "subspan", *peers.NAMES, "ARI without k (k found)", "Leiden's", "quality_"
    header("Accuracy with k given, and ARI without, in %", "Data", "k", *columns)
    rows, factors, qualities, seconds = [], [], [], []
    for name in fields():
        X, y = load(name)
        *theirs, free = peers.labels_of_peers(name)
        with_k, model = timed(partial(fit, X, y))
        without, counted = timed(partial(SubspaceClustering("auto", random_state=0).fit, X))
        scores = [accuracy(y, labels) for labels in (model.labels_, *theirs)]
        rows.append([*scores, ari(y, counted.labels_), ari(y, free)])
        k = len(np.unique(y))
        factors.append(max(counted.n_clusters_ / k, k / counted.n_clusters_))
        qualities.append((model.quality_, ari(y, model.labels_)))
        seconds.append((with_k, without))
        cells = [f"{value:.0f}" for value in rows[-1]]
        cells[-2:] = f"{cells[-2]} ({counted.n_clusters_})", f"{cells[-1]} ({free.max() + 1})"
        row(name.removeprefix("fields/"), k, *cells, f"{model.quality_:.2f}")
    rows, (with_k, without) = np.array(rows), np.transpose(seconds)
    row("Mean", "", *(f"{mean:.1f}" for mean in rows.mean(axis=0)), "")
    print(
        f"\nSets 10 points behind the best peer: {np.sum(rows[:, 1:4].max(1) - rows[:, 0] >= 10)}"
    )
    print(f"The median estimate of k is off by a factor of {np.median(factors):.2f}.")
    print(f"The fits take {with_k.sum():.1f} s with k and {without.sum():.1f} s without, ", end="")
    print(f"and at most {np.max(without / with_k):.1f} times as long on one set.")
    print(f"Rank correlation of quality_ with ARI: {spearmanr(qualities).statistic:.2f}")


def steadiness():
    agreements, moves = [], []
    for name in fields():
        X, y = load(name)
        labels = fit(X, y).labels_
        for seed in range(4):
            kept = np.sort(np.random.default_rng(seed).permutation(len(y))[: int(0.98 * len(y))])
            agreements.append(adjusted_rand_score(labels[kept], fit(X[kept], y).labels_))
        forms = X.astype(np.float32), X * 3.7, X.toarray() if issparse(X) else csr_array(X)
        moves.append([abs(accuracy(y, fit(Z, y).labels_) - accuracy(y, labels)) for Z in forms])
    print(f"\nWith 2% of the rows dropped, two fits have a mean ARI of {np.mean(agreements):.3f}.")
    print("Sets that float32, a rescaling and the other container move by under a point:", end=" ")
    print(*np.sum(np.array(moves) < 1, axis=0), f"of {len(moves)}")


JUNK = {
    "Normal noise": lambda X, rows, rng: rng.normal(X.mean(), X.std(), rows.shape),
    "Uniform noise": lambda X, rows, rng: rng.uniform(X.min(), X.max(), rows.shape),
    "Uniform in each feature": lambda X, rows, rng: rng.uniform(X.min(0), X.max(0), rows.shape),
    "Shuffled rows": lambda X, rows, rng: rng.permuted(rows, axis=1),
    "Shuffled columns": lambda X, rows, rng: rng.permuted(rows, axis=0),
    "Empty rows": lambda X, rows, rng: 0 * rows,
}


def junk():
    """On at most 1,000 rows of each set, with 10%, 20% or 30% more as junk."""
    results, false_alarms = {kind: [] for kind in JUNK}, []
    for index, name in enumerate(fields() + suite.SIX):
        X, y = load(name)
        rng = np.random.default_rng(index)
        kept = np.sort(rng.permutation(len(y))[:1000])
        X, y = (X[kept].toarray() if issparse(X) else X[kept]).astype(np.float32), y[kept]
        clean = accuracy(y, fit(X, y).labels_)
        false_alarms.append(np.mean(fit(X, y, outliers=True).labels_ < 0))
        for kind, make in JUNK.items():
            rows = X[rng.integers(len(y), size=(1 + index % 3) * len(y) // 10)]
            Z = np.vstack([X, make(X, rows, rng).astype(np.float32)])
            loss = clean - accuracy(y, fit(Z, y).labels_[: len(y)])
            found = fit(Z, y, outliers=True).labels_ < 0
            results[kind].append((loss, f1_score(np.arange(len(Z)) >= len(y), found)))
    columns = "Mean loss of accuracy", "Sets that lose over 3 points", "Mean F1", "Median F1"
    header(f"Junk added to {len(false_alarms)} sets", "Junk", *columns)
    for kind, pairs in results.items():
        losses, scores = np.transpose(pairs)
        cells = f"{scores.mean():.2f}", f"{np.median(scores):.2f}"
        row(kind, f"{losses.mean():.1f}", np.sum(losses > 3), *cells)
    print(f"\nWithout junk, {np.mean(false_alarms):.2%} of the rows are marked.")


GRID = {
    "VOTE_STABILITY": (0, 3, 6),
    "VOTE_FLATNESS": (0, 25, 50, 75),
    "VOTE_SEPARATION": (0, 6),
    "SCORE_AGREEMENT": (0, 0.3, 0.6, 0.9),
}


def accuracies_over_grid(name):
    """The accuracy of the candidate that each setting of the score's weights would choose."""
    X, y = load(name)
    with (
        patch.object(constants, "LEAST_VOTE", 0),
        patch.object(search, "credible_families", wraps=search.credible_families) as spy,
    ):
        model = fit(X, y)
    settings = [
        dict(zip(GRID, values, strict=True)) for values in itertools.product(*GRID.values())
    ]
    if not spy.called:  # The search ended before any vote.
        return [accuracy(y, model.labels_)] * len(settings)
    (trial,) = spy.call_args.args
    preparer = trial.workspace.preparer
    truth = y[preparer.samples.indices[preparer.subset(trial.size).rows]]
    scores, chosen = [accuracy(truth, outcome.labels) for outcome in trial.outcomes], []
    for setting in settings:
        with patch.multiple(constants, **setting):
            chosen.append(scores[trial.scores().total.argmax()])
    return chosen


def left_out():
    """Refit the score's weights without one field, and measure on that field."""
    scores = np.array([accuracies_over_grid(name) for name in fields()])
    kinds = np.array([name.split("_")[0] for name in fields()])
    held = [scores[i, scores[kinds != kind].mean(axis=0).argmax()] for i, kind in enumerate(kinds)]
    means = scores.mean(axis=0)
    print(f"\nWith each field left out of the choice of weights: {np.mean(held):.1f}")
    print(f"Over the {len(means)} settings: from {means.min():.1f} to {means.max():.1f}")


if __name__ == "__main__":
    run_parts(table, steadiness, junk, left_out)
