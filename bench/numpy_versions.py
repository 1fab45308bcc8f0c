"""Against straightforward NumPy: python -m bench.numpy_versions [iterative] [graphs]

The NumPy versions are the tests' references. SC-UFS and CIL2 by row gain little, because both sides
spend their time in matrix products. L0-SSC's two sides reach different local minima.
"""

from functools import partial

import numpy as np
from bench.measure import (
    graph_accuracy,
    settle,
    timed,
)
from bench.report import header, row, run_parts
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds
from tests.references import affinities, objectives, solvers
from tests.references.affinities import unit
from tests.references.data import load
from tests.references.fu_et_al import pca

from subspan.affinity import IPM, SM, SSM, SVDM, L1Share
from subspan.datasets import make_subspaces
from subspan.representation import CIL2, FSCNN, L0SSC, LRRSC, LRSC, LSR, OMP, SCUFS, LatLRR


def solver_cases():
    """Name, data, model, the NumPy version, the objective of its result, and ours in that form."""
    raw, y = load("yaleb10")
    faces, five, two = (unit(raw), y), (unit(raw[:320]), y[:320]), (unit(raw[:128]), y[:128])

    def unscored(X, *result):
        return np.nan

    def coef(model):
        return (model.coef_,)

    yield (
        "LRRSC, yaleb10 in 60 dimensions",
        (pca(raw / 255, 60), y),
        LRRSC(0.2),
        lambda X, m: (solvers.lrrsc(X, 0.2),),
        partial(objectives.lrr, lam=0.2),
        coef,
    )
    digits, labels = load("usps1000")
    yield (
        "LRRSC's published solver, usps1000",
        (digits, labels),
        LRRSC(0.001, solver="published"),
        lambda X, m: (solvers.lrrsc(X.astype(float), 0.001),),
        partial(objectives.lrr, lam=0.001),
        coef,
    )
    yield (
        "SC-UFS, yaleb10, equal iterations",
        faces,
        SCUFS(),
        lambda X, m: solvers.scufs(X, m.gamma_, m.n_iter_)[:1],
        unscored,
        coef,
    )
    yield (
        "SC-UFS(L), 5 subjects, equal iterations",
        five,
        SCUFS(laplacian=True),
        lambda X, m: solvers.scufs(X, m.gamma_, m.n_iter_, 0.1)[:1],
        unscored,
        coef,
    )
    yield (
        "OMP, yaleb10",
        faces,
        OMP(),
        lambda X, m: (solvers.omp(X, 10),),
        lambda X, C: np.sum((X - C @ X) ** 2),
        lambda m: (m.coef_.toarray(),),
    )
    yield (
        "L0-SSC, 5 subjects",
        five,
        L0SSC(0.5, 0.1),
        lambda X, m: solvers.l0_ssc(X, 0.5, 0.1, 0.02),
        partial(objectives.l0_ssc, lam=0.5),
        lambda m: (m.coef_.toarray(), m.errors_.toarray()),
    )
    yield (
        "LRSC with outliers, 5 subjects",
        five,
        LRSC(30, 15, 0.05),
        lambda X, m: (solvers.lrsc(X, 30, 15, 0.05),),
        unscored,
        coef,
    )
    yield (
        "LatLRR, 5 subjects",
        five,
        LatLRR(0.05),
        lambda X, m: solvers.latlrr(X, 0.05),
        partial(objectives.latlrr, lam=0.05),
        lambda m: (m.coef_, m.latent_),
    )
    yield (
        "FSC-NN, 5 subjects",
        five,
        FSCNN(0.03, 1800),
        lambda X, m: solvers.fscnn(X, 0.03, 1800),
        partial(objectives.fscnn, lam=0.03),
        lambda m: (m.coef_, m.selected_features_),
    )
    yield (
        "CIL2 by entry, 2 subjects",
        two,
        CIL2(0.1),
        lambda X, m: solvers.cil2(X, 0.1, "entry")[:1],
        unscored,
        coef,
    )
    yield (
        "CIL2 by row, yaleb10",
        faces,
        CIL2(0.1, "row"),
        lambda X, m: solvers.cil2(X, 0.1, "row")[:1],
        unscored,
        coef,
    )


def iterative():
    header(
        "NumPy's figures are in brackets", "Problem", "Time", "Objective", "Accuracy, %", "Speed-up"
    )
    for title, (X, y), model, version, objective, result_of in solver_cases():
        settle()
        seconds, _ = timed(partial(model.fit, X), 2)
        numpy_seconds, result = timed(partial(version, X, model))
        results, k = (result_of(model), result), len(np.unique(y))
        values = [objective(X, *parts) for parts in results]
        built = [model.default_affinity().build(parts[0], n_clusters=k) for parts in results]
        row(
            title,
            f"{seconds:.2f} s ({numpy_seconds:.2f} s)",
            "-" if np.isnan(values[0]) else "{:.3f} ({:.3f})".format(*values),
            "{:.1f} ({:.1f})".format(*(graph_accuracy(y, graph) for graph in built)),
            f"{numpy_seconds / seconds:.1f}x",
        )


def sparse_ssm(C):
    kept = abs(csr_array(affinities.top_k(C, 5)))
    return (kept + kept.T) / 2


def partial_svdm(C):
    """A partial SVD, which is NumPy's and SciPy's fastest way at a limited rank."""
    u, values, _ = svds(C.T, 101, tol=1e-5, return_singular_vectors="u", random_state=0)
    embedding = unit(u * np.sqrt(values))
    squares = np.square(embedding @ embedding.T)
    return np.square(squares, out=squares)


def graphs():
    header("On dense coefficients; NumPy's time is in brackets", "Affinity", "n = 640", "n = 5,000")
    samples = [
        unit(load("yaleb10")[0]),
        make_subspaces(5000, 200, 10, 8, noise=0.3, random_state=0)[0],
    ]
    coefs = [LSR().fit(X).coef_ for X in samples]
    for affinity, version in [
        (SM(), affinities.sm),
        (SSM(5), sparse_ssm),
        (L1Share(0.7), partial(affinities.l1_share, rho=0.7)),
        (SVDM(2, 101), partial_svdm),
        (IPM(2), partial(affinities.ipm, alpha=2)),
    ]:
        cells = []
        for C in coefs:
            repeats = 20 if len(C) < 1000 else 2 if isinstance(affinity, SVDM | IPM) else 8
            settle()
            ours, theirs = (timed(partial(f, C), repeats)[0] for f in (affinity.build, version))
            cells.append(f"{1e3 * ours:.1f} ms ({1e3 * theirs:.1f}), {theirs / ours:.1f}x")
        row(affinity, *cells)
    row("C @ C.T alone", *(f"({1e3 * timed(lambda C=C: C @ C.T, 2)[0]:.1f})" for C in coefs))


if __name__ == "__main__":
    run_parts(iterative, graphs)
