"""Against the authors' MATLAB code, in Octave: python -m bench.octave CHECKOUT

CHECKOUT is a copy of csjunxu/SubspaceClusteringMethods. Both sides' coefficients are scored by the
same objective and go through the same affinity and spectral step. The objective is the paper's,
although for affine SSC "auto" minimises it plus a ridge.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from bench.measure import graph_accuracy, timed
from bench.report import header, row
from scipy.io import loadmat, savemat
from sklearn.base import clone
from tests.references import objectives
from tests.references.affinities import unit
from tests.references.data import hopkins, load

from subspan.affinity import SVDM, L1Share
from subspan.representation import LRR, SSC

SSC_FOLDER, LRR_FOLDER = "2009 CVPR 2013 PAMI SSC", "2010 ICML 2013 PAMI LRR"


def first_usps_digits():
    """The first 100 images of each digit, with unit rows."""
    X, y = load("usps")
    rows = np.concatenate([np.flatnonzero(y == digit)[:100] for digit in range(10)])
    return unit(X[rows]), y[rows]


def run_octave(folder, call, matrices):
    """The time that `call` takes over the matrices, each as Y, and its coefficients."""
    script = f"""load in.mat; addpath(folder); tic;
        for i = 1:numel(all), Y = all{{i}}; all{{i}} = {call}; end
        seconds = toc; save -v6 out.mat all seconds"""
    cells = np.empty(len(matrices), object)
    cells[:] = [X.T for X in matrices]
    with tempfile.TemporaryDirectory() as work:
        savemat(Path(work) / "in.mat", {"all": cells, "folder": str(folder.resolve())})
        subprocess.run(["octave-cli", "--eval", script], cwd=work, check=True, capture_output=True)
        result = loadmat(Path(work) / "out.mat", spmatrix=False)
    return result["seconds"].item(), [C[: C.shape[1]].T for C in result["all"].ravel()]


def compare(title, problems, model, affinity, objective, folder, call):
    # The authors' code and the objectives need float64, and both sides get the same input.
    problems = [(X.astype(float), y) for X, y in problems]

    def summary(seconds, coefs):
        pairs = list(zip(problems, coefs, strict=True))
        value = np.mean([objective(X, C) for (X, _), C in pairs])
        error = 100 - np.mean([graph_accuracy(y, affinity.build(C)) for (_, y), C in pairs])
        return f"{seconds:.2f} s", f"{value:.4f}", f"{error:.2f}"

    theirs = None
    if folder:
        peer_seconds, peer_coefs = run_octave(folder, call, [X for X, _ in problems])
        theirs = summary(peer_seconds, peer_coefs)
    row(title, "The authors'", *(theirs or ["skipped"] * 3), "-", "-")
    for solver in ("published", "auto") if isinstance(model, SSC) else ("auto",):
        fit = (clone(model).set_params(solver=solver) if solver == "published" else model).fit
        seconds, coefs = timed(lambda fit=fit: [fit(X).compact_coef_ for X, _ in problems])
        coefs, against = [C.toarray() for C in coefs], ["-", "-"]
        if theirs:
            gap = max(np.abs(C - peer).max() for C, peer in zip(coefs, peer_coefs, strict=True))
            against = f"{gap:.0e}", f"{peer_seconds / seconds:.0f}x"
        row("", f'`"{solver}"`', *summary(seconds, coefs), *against)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", nargs="?", type=Path)
    checkout = parser.parse_args().checkout
    ssc, lrr = (checkout and checkout / name for name in (SSC_FOLDER, LRR_FOLDER))
    X, y = load("yaleb10")
    header(
        "Coefficients only",
        "Problem",
        "Solver",
        "Time",
        "Objective",
        "Error, %",
        "Largest difference in C",
        "Speed-up",
    )
    compare(
        "SSC with outliers, yaleb10",
        [(X, y)],
        SSC(None, 20),
        L1Share(),
        lambda X, C: objectives.ssc(X, C, None, 20),
        ssc,
        "admmOutlier_mat_func(Y, false, 20)",
    )
    compare(
        "SSC, 1,000 USPS digits",
        [first_usps_digits()],
        SSC(20),
        L1Share(),
        lambda X, C: objectives.ssc(X, C, 20),
        ssc,
        "admmLasso_mat_func(Y, false, 20)",
    )
    compare(
        "Affine SSC, Hopkins155",
        hopkins(),
        SSC(800, affine=True),
        L1Share(0.7),
        lambda X, C: objectives.ssc(X, C, 800),
        ssc,
        "admmLasso_mat_func(Y, true, 800)",
    )
    compare(
        "LRR, yaleb10",
        [(X / 255, y)],
        LRR(0.18),
        SVDM(2),
        lambda X, C: objectives.lrr(X, C, 0.18),
        lrr,
        "solve_lrr(Y, 0.18)",
    )


if __name__ == "__main__":
    main()
