"""Several views, each as it is stored: python -m bench.views [table] [flaws] [large]"""

from functools import partial

import numpy as np
from bench.report import accuracy, header, row, run_parts, timed
from tests.references.data import folder
from tests.references.views import load_views, with_absent_samples

from subspan import MultiViewSubspaceClustering, SubspaceClustering
from subspan.datasets import load_mat

SIX = ["handwritten", "100leaves", "msrcv1", "bbcsport", "ngs", "scene15"]


def fit(views, y):
    return MultiViewSubspaceClustering(len(set(y)), random_state=0).fit(views)


def report(title, columns, measure):
    header(title, "Data", *columns)
    results = []
    for name in SIX:
        results.append(measure(*load_views(name)))
        row(name, *np.round(results[-1], 2))
    row("Mean of the six", *np.mean(results, axis=0).round(2))
    row("3-sources", *np.round(measure(*load_mat(folder() / "mat/3-sources.mat", views=True)), 2))


def table():
    def measure(views, y):
        single = SubspaceClustering(len(set(y)), random_state=0)
        alone = [timed(partial(single.fit_predict, X), 3) for X in views]
        seconds, model = timed(partial(fit, views, y), 3)
        best = max(accuracy(y, labels) for _, labels in alone)
        return accuracy(y, model.labels_), best, seconds / sum(each for each, _ in alone)

    report("Accuracy", ["All views", "Best view alone", "Time over that of each alone"], measure)


def flaws():
    def measure(views, y):
        noise, gappy = (
            np.random.default_rng(0).normal(size=(len(y), 100)),
            with_absent_samples(views),
        )
        means = [np.where(np.isnan(X), np.nanmean(X, axis=0), X) for X in gappy]
        cases = [*views, noise], [1e6 * views[0], *views[1:]], gappy, means
        return [accuracy(y, fit(case, y).labels_) for case in cases]

    columns = ["A view of noise", "A view times 1e6", "30% absent", "Those filled with means"]
    report("Accuracy with flawed views", columns, measure)


def large():
    header("Three noisy views of 20 clusters", "Rows", "Accuracy", "Seconds", "Each alone")
    for n in 25_000, 100_000:
        rng, y = np.random.default_rng(0), np.arange(n) % 20
        hidden = rng.normal(size=(20, 12))[y] + 0.5 * rng.normal(size=(n, 12))
        views = [
            hidden @ rng.normal(size=(12, d)) + 4 * rng.normal(size=(n, d)) for d in (30, 60, 200)
        ]
        seconds, model = timed(partial(fit, views, y))
        alone = sum(timed(partial(SubspaceClustering(20).fit, X))[0] for X in views)
        row(f"{n:,}", f"{accuracy(y, model.labels_):.1f}", f"{seconds:.1f}", f"{alone:.1f}")


if __name__ == "__main__":
    run_parts(table, flaws, large)
