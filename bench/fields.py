"""The default on 32 real sets from many fields, each as it is stored.

python -m bench.fields [table] [steadiness] [junk] [left_out]

A set's field is the first word of its name. With k given, Leiden's resolution is searched to give k
clusters, and without k it is 0.5. `bench/peers.py` has the preparation that each peer gets.
"""

import itertools
from functools import partial
from unittest.mock import patch

import numpy as np
from bench import peers, suite
from bench.measure import (
    accuracy,
    ari,
    fit,
    timed,
)
from bench.report import header, rounded, row, run_parts
from scipy.sparse import csr_array, issparse
from scipy.stats import spearmanr
from sklearn.metrics import f1_score
from tests.references.data import fields, load

from subspan import SubspaceClustering
from subspan._select import constants, search

FIELDS = {
    "bulk": "Genes",
    "sc": "Single cells",
    "text": "Text",
    "img": "Images",
    "deep": "Neural features",
    "hsi": "Spectra",
    "ts": "Signals",
    "uci": "Tables",
}
COLUMNS = "subspan", *peers.NAMES, "subspan's ARI", "Leiden's ARI"


def field_of(name):
    return FIELDS[name.removeprefix("fields/").split("_")[0]]


def table():
    header("Each set", "Data", *COLUMNS, "k", "subspan's k", "Leiden's k", "quality_")
    scores, factors, qualities, seconds = {}, [], [], []
    for name in fields():
        X, y = load(name)
        *theirs, free = peers.labels_of_peers(name)
        with_k, model = timed(partial(fit, X, y))
        without, counted = timed(partial(SubspaceClustering("auto", random_state=0).fit, X))
        name, k, found = name.removeprefix("fields/"), len(np.unique(y)), counted.n_clusters_
        scores[name] = [accuracy(y, labels) for labels in (model.labels_, *theirs)]
        scores[name] += [ari(y, counted.labels_), ari(y, free)]
        factors.append(max(found / k, k / found))
        qualities.append((model.quality_, ari(y, model.labels_)))
        seconds.append((with_k, without))
        row(name, *rounded(scores[name], 0), k, found, free.max() + 1, f"{model.quality_:.2f}")
    print_fields(scores)
    with_k, without = np.transpose(seconds)
    print(f"The median estimate of k is off by a factor of {np.median(factors):.2f}.")
    print(f"Rank correlation of quality_ with ARI: {spearmanr(qualities).statistic:.2f}")
    print(f"The fits take {with_k.sum():.1f} s with k and {without.sum():.1f} s without, ", end="")
    print(f"and at most {np.max(without / with_k):.1f} times as long on one set.")


def print_fields(scores):
    """The means of each field, and the largest losses, from each set's value of COLUMNS."""
    header("Accuracy with k given, and ARI without, in %", "Field", "Sets", *COLUMNS)
    for field in FIELDS.values():
        rows = [values for name, values in scores.items() if field_of(name) == field]
        row(field, len(rows), *rounded(np.mean(rows, axis=0), 0))
    row("All", len(scores), *rounded(np.mean([*scores.values()], axis=0)))
    pairs = {
        name: (ours, max(others[: len(peers.NAMES)])) for name, (ours, *others) in scores.items()
    }
    worst = sorted(pairs, key=lambda name: np.subtract(*pairs[name]))[:5]
    losses = ("{} ({:.0f} against {:.0f})".format(name, *pairs[name]) for name in worst)
    print("\nThe largest losses to the best peer:", ", ".join(losses))


def steadiness():
    agreements, moves = [], []
    for name in fields():
        X, y = load(name)
        labels = fit(X, y).labels_
        for seed in range(4):
            kept = np.sort(np.random.default_rng(seed).permutation(len(y))[: int(0.98 * len(y))])
            agreements.append(ari(labels[kept], fit(X[kept], y).labels_))
        forms = X.astype(np.float32), X * 3.7, X.toarray() if issparse(X) else csr_array(X)
        moves.append([abs(accuracy(y, fit(Z, y).labels_) - accuracy(y, labels)) for Z in forms])
    print(f"\nWith 2% of the rows dropped, two fits have a mean ARI of {np.mean(agreements):.0f}.")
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
        X, y = suite.dense_float32(X[kept]), y[kept]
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
    kinds = np.array([field_of(name) for name in fields()])
    held = [scores[i, scores[kinds != kind].mean(axis=0).argmax()] for i, kind in enumerate(kinds)]
    means = scores.mean(axis=0)
    print(f"\nWith each field left out of the choice of weights: {np.mean(held):.1f}")
    print(f"Over the {len(means)} settings: from {means.min():.1f} to {means.max():.1f}")


if __name__ == "__main__":
    run_parts(table, steadiness, junk, left_out)
