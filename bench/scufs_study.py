"""What SC-UFS is for: python -m bench.scufs_study [figures] [features] [corruption]

`figures` redraws the poster's two figures as docs/images/scufs.png.
"""

import numpy as np
from bench.dong_settings import tuned
from bench.measure import (
    accuracy,
    fit,
)
from bench.report import header, rounded, row, run_parts
from sklearn.metrics import roc_auc_score
from tests.references.data import load

from subspan.datasets import make_subspaces
from subspan.representation import CIL2, LSR, SCUFS

SUBJECTS = 5
AFFINITY = tuned("yaleb", SUBJECTS)[-1]
# Their number, and their deviation over that of the signal.
NOISE_FEATURES = (70, 1), (280, 1), (1120, 1), (70, 2), (280, 2), (70, 4), (1120, 2), (280, 4)


def faces():
    X, y = load("yaleb")
    return X[y < SUBJECTS], y[y < SUBJECTS]


def fit_with(X, y, representation, affinity=AFFINITY):
    return fit(X, y, representation=representation, affinity=affinity)


def figures():
    from matplotlib.figure import Figure

    X, y = faces()
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    gammas = [3, 10, 30, 100, 300, 1000, 3000]
    for axes, laplacian, lams in (left, False, [None]), (middle, True, [0.003, 0.1, 3]):
        for lam in lams:
            fits = [fit_with(X, y, SCUFS(gamma, lam, laplacian)) for gamma in gammas]
            errors = [100 - accuracy(y, model.labels_) for model in fits]
            axes.semilogx(gammas, errors, "o-", label=f"λ = {lam or 'default'}")
        name = "SC-UFS(L)" if laplacian else "SC-UFS"
        axes.set(xlabel="γ", ylabel="Error, %", title=f"{name}, {SUBJECTS} subjects of Yale B")
        axes.legend()
        solver = fit_with(X, y, SCUFS(laplacian=laplacian, tol=1e-5)).representation_
        history = solver.objective_history_[:40]
        right.plot(np.arange(len(history)) + 1, history, ".-", label=name)
    right.set(xlabel="Iteration", ylabel="Objective", title="Convergence at the defaults")
    right.legend()
    figure.savefig("docs/images/scufs.png", dpi=100)


def features():
    title = "300 samples of 5 subspaces in 70 features, plus noise features; means of 3 seeds, in %"
    methods = [SCUFS(), SCUFS(100), SCUFS(10), LSR(), LSR(3.0)]
    header(
        title,
        "Noise features",
        "Their size",
        "Score's AUC",
        *methods,
        "LSR() on the selected",
        '`"scufs"` alone',
    )
    for count, size in NOISE_FEATURES:
        runs = []
        for seed in range(3):
            X, y = make_subspaces(300, 70, SUBJECTS, noise=0.05, random_state=seed)
            noise = np.random.default_rng(seed + 9).normal(scale=size, size=(300, count))
            X = np.hstack([X / X.std(axis=0), noise])
            fits = [fit_with(X, y, method, SCUFS().default_affinity()) for method in methods]
            selector = fits[0].representation_
            fits.append(fit_with(selector.transform(X), y, LSR(), SCUFS().default_affinity()))
            fits.append(fit(X, y, representation="scufs"))
            auc = roc_auc_score(np.arange(X.shape[1]) < 70, selector.feature_scores_)
            runs.append([100 * auc, *(accuracy(y, model.labels_) for model in fits)])
        row(count, size, *rounded(np.mean(runs, axis=0)))


def damage(X, kind, share, rng):
    """Replace random pixels, or a square of each image, by uniform noise over the image's range."""
    is_hit = rng.random((len(X), 48, 42)) < (share if kind == "pixels" else 0)
    if kind == "block":
        side = round(np.sqrt(share * 48 * 42))
        corners = rng.integers([49 - side, 43 - side], size=(len(X), 2))
        for mask, (top, left) in zip(is_hit, corners, strict=True):
            mask[top : top + side, left : left + side] = True
    return np.where(is_hit.reshape(X.shape), rng.random(X.shape) * X.max(axis=1, keepdims=True), X)


def corruption():
    X, y = faces()
    rng = np.random.default_rng(0)
    methods = [SCUFS(), SCUFS(100), SCUFS(10), CIL2(), CIL2(form="row"), LSR(0.1), LSR(1.0)]
    title = f"Accuracy in % on {SUBJECTS} subjects of Yale B; all but the last have one affinity"
    header(title, "Damage", "γ found", *methods, '`"scufs"` alone')
    for kind, shares in ("pixels", (0, 0.1, 0.2, 0.3, 0.4)), ("block", (0.1, 0.25)):
        for share in shares:
            damaged = damage(X, kind, share, rng)
            fits = [fit_with(damaged, y, method) for method in methods]
            fits.append(fit(damaged, y, representation="scufs"))
            scores = rounded(accuracy(y, model.labels_) for model in fits)
            row(f"{share:.0%}, {kind}", f"{fits[0].representation_.gamma_:.0f}", *scores)


if __name__ == "__main__":
    run_parts(figures, features, corruption)
