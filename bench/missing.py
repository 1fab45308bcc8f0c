"""Missing entries: the default beside scikit-learn's imputers before it.

python -m bench.missing [accuracies] [cost] [large]

A Hopkins155 track loses up to 60% of its frames at one end. KT3DMoSeg and the three tables have
real gaps. In KT3DMoSeg, strong perspective bends the background, and the default often splits it
instead of finding a small moving object. The imputers are slow, so they run on every eighth
Hopkins155 sequence, and on the first draw of random gaps.
"""

import warnings
from functools import partial

import numpy as np
from bench.measure import (
    accuracy,
    fit,
    fit_with_peak,
    in_new_process,
    timed,
)
from bench.report import header, rounded, row, run_parts
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from tests.references import data

from subspan.datasets import make_subspaces

# IterativeImputer fits a regression for each feature in each round, which takes hours on pixels.
MOST_ITERATIVE_FEATURES = 200
TABLES = {"mice_protein": "Mice Protein", "soybean": "Soybean", "housevotes84": "House Votes"}


def problems():
    """For each name, some draws of (X with gaps, y, the whole X or None)."""
    faces, people = data.load("yaleb10")
    planted = [make_subspaces(1500, 60, 12, 5, random_state=seed) for seed in range(3)]
    return {
        "Hopkins155, occluded": [
            (data.occluded(X, seed), y, X) for seed, (X, y) in enumerate(data.hopkins())
        ],
        "KT3DMoSeg": [(X, y, None) for X, y in data.hopkins("missing/kt3dmoseg")],
        **{
            f"yaleb10, {share:.0%} missing": [
                (data.with_random_gaps(faces, share, seed), people, faces) for seed in range(4, 9)
            ]
            for share in (0.5, 0.8)
        },
        "12 subspaces, 65% missing": [
            (data.with_random_gaps(X, 0.65, seed), y, X) for seed, (X, y) in enumerate(planted)
        ],
        **{title: [(*data.load(f"missing/{name}"), None)] for name, title in TABLES.items()},
    }


def error(filled, X, whole):
    """The root mean square error in the gaps, over the deviation of the whole features."""
    if whole is None:
        return np.nan
    return np.sqrt(np.mean((filled - whole)[np.isnan(X)] ** 2) / whole.var(axis=0).mean())


def by_ours(X, y, whole):
    model = fit(X, y)
    return accuracy(y, model.labels_), error(model.impute(X), X, whole)


def by_imputer(imputer, X, y, whole):
    if imputer is IterativeImputer and X.shape[1] > MOST_ITERATIVE_FEATURES:
        return np.nan, np.nan
    with warnings.catch_warnings(action="ignore"):
        try:
            filled = imputer(keep_empty_features=True).fit_transform(X)
        except ValueError:  # IterativeImputer diverges on a few of the tracks.
            return np.nan, np.nan
    return accuracy(y, fit(filled, y).labels_), error(filled, X, whole)


def mean_accuracy(results):
    """Of pairs of an accuracy and an error, which are NaN where an imputer gave no fill."""
    scores = [score for score, _ in results if not np.isnan(score)]
    if not scores:
        return "Not run"
    return f"{np.mean(scores):.1f}" + "; it diverges" * (len(scores) < len(results))


def mean_error(results):
    errors = [mistake for _, mistake in results if not np.isnan(mistake)]
    return f"{np.mean(errors):.3f}" if errors else "-"


def accuracies():
    imputers = SimpleImputer, KNNImputer, IterativeImputer
    shared, ours = {}, {}
    for name, draws in problems().items():
        ours[name] = [by_ours(*draw) for draw in draws]
        step = 8 if len(draws) > 100 else 1 if len(draws) > 10 else len(draws)
        theirs = [[by_imputer(imputer, *draw) for draw in draws[::step]] for imputer in imputers]
        shared[name] = [ours[name][::step], *theirs]
    for title, mean in ("Accuracy in %", mean_accuracy), ("Error of the fill", mean_error):
        header(title, "Data", "subspan", *(f"`{imputer.__name__}`" for imputer in imputers))
        for name, results in shared.items():
            row(name, *map(mean, results))
    header("subspan on all draws", "Data", "Accuracy in %", "Error of the fill")
    for name, results in ours.items():
        row(name, mean_accuracy(results), mean_error(results))


def cost():
    header("Seconds for a fit", "Data", "With gaps", "Whole", "Ratio")
    for name, draws in problems().items():
        some = [draw for draw in draws[:: len(draws) // 20 + 1][:20] if draw[2] is not None]
        if some:
            gaps = np.mean([timed(partial(fit, X, y), 2)[0] for X, y, _ in some])
            whole = np.mean([timed(partial(fit, X, y), 2)[0] for _, y, X in some])
            row(name, f"{gaps:.3f}", f"{whole:.3f}", f"{gaps / whole:.1f}")


def planted_with_gaps(n, share):
    X, y = make_subspaces(n, 50, 10, 5, noise=0.1, random_state=0)
    return data.with_random_gaps(X, share), y


def large():
    header("Ten noisy subspaces in 50 features", "Rows", "Missing", "Seconds", "GB", "Accuracy")
    for n in 50_000, 200_000, 800_000:
        for share in 0, 0.5:
            figures = in_new_process(fit_with_peak, partial(planted_with_gaps, n, share), {})
            row(f"{n:,}", f"{share:.0%}", *rounded(figures, 2))


if __name__ == "__main__":
    run_parts(accuracies, cost, large)
