"""Several views, each as it is stored: python -m bench.views [table] [flaws] [cost] [large]"""

from functools import partial

import numpy as np
from bench.measure import (
    accuracy,
    fit,
    timed,
)
from bench.report import header, rounded, row, run_parts
from tests.references.data import folder
from tests.references.views import load_views, with_absent_samples

from subspan import MultiViewSubspaceClustering
from subspan.datasets import load_mat

SETS = {
    "Handwritten digits": partial(load_views, "handwritten"),
    "100 leaves": partial(load_views, "100leaves"),
    "MSRC-v1": partial(load_views, "msrcv1"),
    "BBC Sport": partial(load_views, "bbcsport"),
    "Newsgroups": partial(load_views, "ngs"),
    "Scene-15": partial(load_views, "scene15"),
    "3-sources": lambda: load_mat(folder() / "mat/3-sources.mat", views=True),
}


def fit_views(views, y):
    return MultiViewSubspaceClustering(len(set(y)), random_state=0).fit(views)


def accuracies(y, *cases):
    return rounded(accuracy(y, fit_views(views, y).labels_) for views in cases)


def table():
    columns = "All views", "Best view alone", "30% absent from each view", "Those filled with means"
    header("Accuracy in %", "Data", *columns)
    for name, read in SETS.items():
        views, y = read()
        best = max(accuracy(y, fit(X, y).labels_) for X in views)
        gappy = with_absent_samples(views)
        means = [np.where(np.isnan(X), np.nanmean(X, axis=0), X) for X in gappy]
        row(name, *accuracies(y, views), f"{best:.1f}", *accuracies(y, gappy, means))


def flaws():
    header("Accuracy in % with a flawed view", "Data", "A view of noise", "A view times 1e6")
    for name, read in SETS.items():
        views, y = read()
        noise = np.random.default_rng(0).normal(size=(len(y), 100))
        row(name, *accuracies(y, [*views, noise], [1e6 * views[0], *views[1:]]))


def cost():
    header("The time of a fit", "Data", "Over that of fitting each view alone")
    for name, read in SETS.items():
        views, y = read()
        alone = sum(timed(partial(fit, X, y), 3)[0] for X in views)
        row(name, f"{timed(partial(fit_views, views, y), 3)[0] / alone:.0%}")


def large():
    header("Three noisy views of 20 clusters", "Rows", "Accuracy", "Seconds", "Each alone")
    for n in 25_000, 100_000:
        rng, y = np.random.default_rng(0), np.arange(n) % 20
        hidden = rng.normal(size=(20, 12))[y] + 0.5 * rng.normal(size=(n, 12))
        views = [
            hidden @ rng.normal(size=(12, d)) + 4 * rng.normal(size=(n, d)) for d in (30, 60, 200)
        ]
        seconds, model = timed(partial(fit_views, views, y))
        alone = sum(timed(partial(fit, X, y))[0] for X in views)
        row(f"{n:,}", f"{accuracy(y, model.labels_):.1f}", f"{seconds:.1f}", f"{alone:.1f}")


if __name__ == "__main__":
    run_parts(table, flaws, cost, large)
