"""Missing entries: the default beside scikit-learn's imputers before it.

Run as ``python -m bench.missing [accuracies] [cost] [large]``.
"""

import warnings

import numpy as np
from bench.report import accuracy, header, in_new_process, row, run_parts, timed
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from tests.references import data
from tests.references.memory import peak_gigabytes

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces

# IterativeImputer fits a regression for each feature in each round, which takes hours on pixels.
MOST_ITERATIVE_FEATURES = 200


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
        **{
            name: [(*data.load(f"missing/{name}"), None)]
            for name in ("mice_protein", "soybean", "housevotes84")
        },
    }


def fit(X, y):
    return SubspaceClustering(len(np.unique(y)), random_state=0).fit(X)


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


def shown(results):
    done = [result for result in results if not np.isnan(result[0])]
    if not done:
        return "not run"
    (score, mistake), failed = np.mean(done, axis=0), len(results) - len(done)
    text = f"{score:.1f}" + ("" if np.isnan(mistake) else f" ({mistake:.3f})")
    return text + f", {failed} failed" * (failed > 0)


def accuracies():
    imputers = SimpleImputer, KNNImputer, IterativeImputer
    names = [imputer.__name__ for imputer in imputers]
    header(
        "Accuracy (error of the fill)", "Data", "subspan", "subspan on the imputers' draws", *names
    )
    for name, draws in problems().items():
        ours = [by_ours(*draw) for draw in draws]
        step = 8 if len(draws) > 100 else 1 if len(draws) > 10 else len(draws)
        theirs = [[by_imputer(imputer, *draw) for draw in draws[::step]] for imputer in imputers]
        row(name, shown(ours), shown(ours[::step]), *map(shown, theirs))


def cost():
    header("Seconds for a fit", "Data", "With gaps", "Whole", "Ratio")
    for name, draws in problems().items():
        some = [draw for draw in draws[:: len(draws) // 20 + 1][:20] if draw[2] is not None]
        if some:
            gaps = np.mean([timed(lambda d=d: fit(d[0], d[1]), 2)[0] for d in some])
            whole = np.mean([timed(lambda d=d: fit(d[2], d[1]), 2)[0] for d in some])
            row(name, f"{gaps:.3f}", f"{whole:.3f}", f"{gaps / whole:.1f}")


def _large_fit(n, share):
    X, y = make_subspaces(n, 50, 10, 5, noise=0.1, random_state=0)
    X = data.with_random_gaps(X, share)
    seconds, model = timed(lambda: fit(X, y))
    return f"{seconds:.2f}", f"{accuracy(y, model.labels_):.1f}", f"{peak_gigabytes():.2f}"


def large():
    header("Ten noisy subspaces in 50 features", "Rows", "Missing", "Seconds", "Accuracy", "GB")
    for n in 50_000, 200_000, 800_000:
        for share in 0, 0.5:
            row(f"{n:,}", f"{share:.0%}", *in_new_process(_large_fit, n, share))


if __name__ == "__main__":
    run_parts(accuracies, cost, large)
