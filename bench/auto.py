"""The default on faces, digits, motion and small problems.

python -m bench.auto [table] [motion] [crossing] [noisy] [speed] [answers]

Each kind of subset or synthetic data has six random problems, and half of the subsets are
unbalanced. `SpectralClustering` uses 6 neighbours.
"""

import warnings
from functools import partial

import numpy as np
from bench import suite
from bench.autosc import autosc
from bench.measure import (
    accuracy,
    ari,
    fit,
    settle,
    timed,
)
from bench.peers import kmeans
from bench.report import header, rounded, row, run_parts
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import SpectralClustering
from sklearn.metrics import roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import StratifiedKFold
from tests.references.affinities import unit
from tests.references.data import hopkins, load
from tests.references.flats import best_accuracy, crossing_flats

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces


def default(k):
    return SubspaceClustering(k, random_state=0)


def neighbours(X, k):
    with warnings.catch_warnings(action="ignore"):  # The graph is often not connected.
        options = {"affinity": "nearest_neighbors", "n_neighbors": 6, "random_state": 0}
        return SpectralClustering(k, **options).fit_predict(X)


METHODS = {
    "subspan": lambda X, k: default(k).fit_predict(X),
    "AutoSC's rule": lambda X, k: autosc(X, k, sparse_solver=len(X) > 2000),
    "KMeans, unit rows": lambda X, k: kmeans(unit(X), k),
    "KMeans": kmeans,
    "SpectralClustering, unit rows": lambda X, k: neighbours(unit(X), k),
    "SpectralClustering": neighbours,
}


def accuracies(problems):
    """Each method's mean accuracy."""
    scores = [[accuracy(y, f(X, len(set(y)))) for f in METHODS.values()] for X, y in problems]
    return np.mean(scores, axis=0)


def table():
    small = {name: accuracies(problems) for name, problems in suite.families().items()}
    header("The small problems: accuracy in %", "Data", *METHODS)
    for name, scores in small.items():
        row(name, *rounded(scores))
    six = {name: accuracies([load(name)]) for name in suite.SIX}
    header("Accuracy in %", "Data", *METHODS)
    for name, scores in six.items():
        row(name, *rounded(scores))
    for name, results in ("the six", six), ("the small problems", small):
        row(f"Mean of {name}", *rounded(np.mean([*results.values()], axis=0)))


def motion():
    errors = np.array([100 - accuracy(y, fit(X, y).labels_) for X, y in hopkins()])
    counts = [default("auto").fit(X).n_clusters_ == len(set(y)) for X, y in hopkins()]
    print(f"\nHopkins155: mean error {errors.mean():.2f}%, and k is found in {np.mean(counts):.0%}")


CROSSING = {
    "4 lines in 2 dimensions": ([100] * 4, 2, 1),
    "3 planes in 3": ([200] * 3, 3, 2),
    "2 hyperplanes in 9": ([300] * 2, 9, 8),
    "5 subspaces of 6 dimensions in 9": ([150] * 5, 9, 6),
}


def crossing():
    """Ten draws of each, with noise of 0.02 in each feature."""
    columns = "subspan", 'With `cut="normalized"`', "`GaussianMixture`", "The true Gaussians"
    header("Subspaces that cross: accuracy in %", "Data", *columns)
    for name, shape in CROSSING.items():
        scores = []
        for seed in range(100, 110):
            X, y = crossing_flats(*shape, noise=0.02, seed=seed)
            theirs = GaussianMixture(y.max() + 1, n_init=10, random_state=0).fit_predict(X)
            found = fit(X, y).labels_, fit(X, y, cut="normalized").labels_, theirs
            scores.append([*(accuracy(y, labels) for labels in found), 100 * best_accuracy(X, y)])
        row(name, *rounded(np.mean(scores, axis=0)))


def noisy():
    """Ten draws of five linear subspaces of 4 dimensions, with 60 unit rows in each."""
    columns = "Features", "Length of the noise", "subspan", "LSR + SM", "SSC"
    header("Noisy subspaces: accuracy in %", *columns)
    methods = {}, {"representation": "lsr", "affinity": "sm"}, {"representation": "ssc"}
    for width, noise in (10, 0.3), (15, 0.5), (30, 0.7), (150, 1.5):
        draws = [make_subspaces(300, width, noise=noise, random_state=s) for s in range(100, 110)]
        scores = [[accuracy(y, fit(X, y, **m).labels_) for m in methods] for X, y in draws]
        row(width, noise, *rounded(np.mean(scores, axis=0)))


def speed():
    X, y = load("yaleb")
    header("Whole fits on yaleb", "Method", "Time", "Accuracy, %", "Ratio")
    seconds, model = timed(partial(fit, X, y), 2)
    row("subspan", f"{seconds:.2f} s", f"{accuracy(y, model.labels_):.1f}", "")
    for solver in "dense", "sparse":
        settle()
        theirs, labels = timed(partial(autosc, X, 38, solver == "sparse"))
        cells = f"{theirs:.2f} s", f"{accuracy(y, labels):.1f}", f"{theirs / seconds:.1f}x"
        row(f"AutoSC's rule in NumPy, {solver} eigensolver", *cells)


def fitted_and_predicted(X, y):
    """Accuracy over five folds, with the clusters matched to the classes on the fitted rows."""
    scores = []
    for seen, new in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        model = fit(X[seen], y[seen])
        classes = linear_sum_assignment(contingency_matrix(model.labels_, y[seen]), True)[1]
        pairs = (model.labels_, y[seen]), (model.predict(X[new]), y[new])
        scores.append([100 * np.mean(classes[labels] == truth) for labels, truth in pairs])
    return np.mean(scores, axis=0)


def answers():
    columns = "Classes", "Estimate", "Its ARI", "Fitted, %", "Predicted, %", "quality_"
    header("Beyond the labels", "Data", *columns)
    for name in suite.SIX:
        X, y = load(name)
        counted = default("auto").fit(X)
        counts = len(set(y)), counted.n_clusters_, f"{ari(y, counted.labels_):.0f}"
        row(name, *counts, *rounded(fitted_and_predicted(X, y)), f"{fit(X, y).quality_:.2f}")
    rng, exact, areas = np.random.default_rng(1000), [], []
    for seed, k in enumerate([*range(2, 31)] * 3, 1000):
        shape = k * int(rng.integers(30, 70)), int(rng.choice([30, 50, 100])), k
        options = {"dim": int(rng.integers(2, 8)), "noise": rng.choice([0.05, 0.15, 0.3])}
        X, _ = make_subspaces(*shape, **options, random_state=seed)
        exact.append(default("auto").fit(X).n_clusters_ == k)
        if seed < 1029:
            X, y = make_subspaces(*shape, **options, n_outliers=shape[0] // 9, random_state=seed)
            areas.append(roc_auc_score(y < 0, default(k).fit(X).outlier_scores_))
    print(f"\nThe number of planted subspaces is exact in {sum(exact)} of {len(exact)} cases.")
    print(f"With 10% outliers, the AUC has a mean of {np.mean(areas):.3f}, least {min(areas):.3f}.")
    noise = [rng.normal(size=(500, d)) for d in (2, 10, 50, 1000)]
    scores = [f"{default(5).fit(X).quality_:.2f}" for X in noise]
    print("quality_ on Gaussian noise in 2, 10, 50 and 1,000 dimensions:", *scores)


if __name__ == "__main__":
    run_parts(table, motion, crossing, noisy, speed, answers)
