"""Whole fits against You's toolbox: python -m bench.toolbox CHECKOUT

CHECKOUT is a copy of ChongYou/subspace-clustering, which needs spams-bin and progressbar2.
"""

import argparse
import sys
from functools import partial

import numpy as np
from bench.measure import (
    accuracy,
    settle,
    timed,
)
from bench.report import header, row
from scipy.sparse import csr_array
from tests.references import objectives
from tests.references.affinities import unit
from tests.references.data import load

from subspan import SubspaceClustering
from subspan.affinity import SSM
from subspan.representation import OMP, EnSC


def peer_models(checkout, k):
    sys.path.insert(0, checkout)
    from cluster import selfrepresentation as peer

    return {
        "EnSC": peer.ElasticNetSubspaceClustering(
            k, gamma=50, tau=0.9, algorithm="spams", random_state=0
        ),
        "OMP": peer.SparseSubspaceClusteringOMP(k, n_nonzero=10, random_state=0),
    }


def summary(method, X, y, seconds, labels, coef):
    value = objectives.ensc(X, coef, 50, 0.9) if method == "EnSC" else np.sum((X - coef @ X) ** 2)
    return f"{seconds:.2f} s", f"{value:.3f}", f"{accuracy(y, labels):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", nargs="?")
    parser.add_argument("--data", nargs="*", default=["yaleb", "coil20"])
    options = parser.parse_args()
    header(
        "The toolbox's figures are in brackets",
        "Method",
        "Data",
        "Time",
        "Objective",
        "Accuracy, %",
        "Speed-up",
    )
    for name in options.data:
        X, y = load(name)
        kept = X.any(axis=1)  # EnSC's weight is undefined for a zero row.
        X, y = unit(X[kept].astype(float)), y[kept]  # The toolbox needs float64.
        k = len(np.unique(y))
        for method, representation in ("EnSC", EnSC(50, 0.9)), ("OMP", OMP(10, tol=1e-3)):
            # The toolbox's affinity: at most 50 coefficients, scaled to unit length.
            model = SubspaceClustering(
                k, representation=representation, affinity=SSM(50, norm="l2"), random_state=0
            )
            settle()
            seconds, labels = timed(partial(model.fit_predict, X), 2)
            ours = summary(method, X, y, seconds, labels, representation.fit(X).coef_)
            theirs, ratio = ["skipped"] * 3, "-"
            if options.checkout:
                peer_seconds, peer = timed(partial(peer_models(options.checkout, k)[method].fit, X))
                coef = csr_array(peer.representation_matrix_)
                theirs = summary(method, X, y, peer_seconds, peer.labels_, coef)
                ratio = f"{peer_seconds / seconds:.0f}x"
            row(method, name, *(f"{a} ({b})" for a, b in zip(ours, theirs, strict=True)), ratio)


if __name__ == "__main__":
    main()
