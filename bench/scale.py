"""How single methods scale.

python -m bench.scale [eigenvectors] [mnist] [subset] [noisy_omp] [threads]

Each large fit runs in a new process, so that its peak memory is its own.
"""

import warnings
from functools import partial

import numpy as np
from bench.measure import (
    accuracy,
    fit,
    fit_with_peak,
    in_new_process,
    settle,
    timed,
)
from bench.report import header, rounded, row, run_parts
from scipy.sparse import csr_array, diags_array
from sklearn.manifold import spectral_embedding
from tests.references.data import load

from subspan import SubspaceClustering, spectral
from subspan.datasets import make_subspaces
from subspan.representation import LSR, SSC


def eigenvalue_error(graph, vectors, expected):
    """How far the Ritz values of a solver's vectors fall short of the leading eigenvalues."""
    roots = np.sqrt(graph.sum(axis=1))
    basis = np.linalg.qr(vectors * roots[:, None])[0]
    normalised = diags_array(1 / roots) @ graph @ diags_array(1 / roots)
    return np.max(expected - np.linalg.eigvalsh(basis.T @ (normalised @ basis))[::-1])


def eigenvectors():
    header("20 eigenvectors of a top-5 graph", "Nodes", "Solver", "Time", "Eigenvalue error")
    for n in 10_000, 70_000:
        X, _ = make_subspaces(n, 20, 20, 5, noise=0.25, random_state=0)
        graph = csr_array(LSR().default_affinity().build(LSR().fit(X.astype("f4")).compact_coef_))
        settle()
        seconds, (values, _) = timed(partial(spectral.embed, graph, 20), 2)
        row(f"{n:,}", "subspan", f"{seconds:.2f} s", "-")
        # ARPACK factorises the Laplacian, which fills in and takes hours at the larger size.
        for solver in ["lobpcg", "amg"] + ["arpack"] * (n <= 10_000):
            call = partial(
                spectral_embedding,
                graph,
                n_components=20,
                eigen_solver=solver,
                drop_first=False,
                random_state=0,
            )
            with warnings.catch_warnings(action="ignore"):
                theirs, vectors = timed(call)
            error = eigenvalue_error(graph, vectors, values)
            row(f"{n:,}", solver, f"{theirs:.2f} s, {theirs / seconds:.1f}x", f"{error:.0e}")


def mnist():
    X = load("mnist")[0].astype(np.float32)

    def blocked_product():
        for begin in range(0, len(X), 2000):
            X[begin : begin + 2000] @ X.T

    product, _ = timed(blocked_product)
    title = f"70,000 raw MNIST images; the blocked float32 product XXᵀ takes {product:.0f} s"
    header(title, "Representation", "Time", "Products", "Memory", "Accuracy, %")
    for name in "lsr", "omp", "ensc":
        stages = {"representation": name, "affinity": "ssm"}
        seconds, gigabytes, score = in_new_process(fit_with_peak, partial(load, "mnist"), stages)
        cells = f"{seconds:.0f} s", f"{seconds / product:.1f}", f"{gigabytes:.2f} GB"
        row(name, *cells, f"{score:.1f}")


def subset():
    sizes = {
        "usps": (None, 4000, 2000),
        "yaleb": (None, 1200, 600),
        "mnist": (None, 20_000, 5000),
    }
    header("What a subset costs: the default's accuracy in %", "Data", "max_samples: accuracy")
    for name, limits in sizes.items():
        X, y = load(name)
        scores = {limit: accuracy(y, fit(X, y, max_samples=limit).labels_) for limit in limits}
        cells = (f"{limit or 'all'}: {score:.1f}" for limit, score in scores.items())
        row(f"{name}, {len(X):,} samples", "; ".join(cells))


def noisy_omp():
    header("Accuracy in % on five noisy subspaces", "Rows", "OMP", "EnSC")
    for n in 1000, 5000:
        X, y = make_subspaces(n, noise=0.1, random_state=0)
        fits = (fit(X, y, representation=name) for name in ("omp", "ensc"))
        row(f"{n:,}", *rounded(accuracy(y, model.labels_) for model in fits))


def threads():
    header("Whole fits on one thread and on two", "Representation", "Data", "One", "Two", "Gain")
    digits, faces = load("usps")[0][:4000], load("yaleb10")[0][:320]
    for name, X, representation in [
        ("4,000 digits", digits, "ensc"),
        ("4,000 digits", digits, "kernellsr"),
        ("4,000 digits", digits, "omp"),
        ("4,000 digits", digits, "lsr"),
        ("320 faces", faces, SSC(None, 20)),
        ("320 faces", faces, "scufs"),
        ("320 faces", faces, "cil2"),
        ("320 faces", faces, "lrr"),
    ]:
        model = SubspaceClustering(5, representation=representation, affinity="ssm", random_state=0)
        one, two = (timed(partial(model.set_params(n_jobs=n).fit, X), 2)[0] for n in (1, 2))
        row(representation, name, f"{one:.2f} s", f"{two:.2f} s", f"{one / two:.2f}x")
    for noise, representation, affinity in (
        (0, "lsr", "ssm"),
        (0, "auto", "auto"),
        (0.5, "auto", "auto"),
    ):
        X, _ = make_subspaces(100, noise=noise, random_state=0)
        model = SubspaceClustering(5, representation=representation, affinity=affinity)
        whole, _ = timed(partial(model.fit, X), 50)
        print(f"\n100 samples, noise {noise}, {representation!r}: {1e3 * whole:.2f} ms for a fit.")


if __name__ == "__main__":
    run_parts(eigenvectors, mnist, subset, noisy_omp, threads)
