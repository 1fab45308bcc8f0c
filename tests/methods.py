"""Every representation, in each of its forms, and every affinity."""

from subspan.affinity import IPM, SM, SNN, SSM, SVDM, L1Share
from subspan.representation import (
    CIL2,
    FSCNN,
    L0SSC,
    LRR,
    LRRSC,
    LRSC,
    LSR,
    OMP,
    SCUFS,
    SMR,
    SSC,
    EnSC,
    KernelLSR,
    LatLRR,
)

DEFAULTS = [
    LSR(),
    KernelLSR(),
    SMR(),
    SSC(),
    LRR(),
    LRRSC(),
    LRSC(),
    LatLRR(),
    OMP(),
    L0SSC(),
    EnSC(),
    FSCNN(),
    CIL2(),
    SCUFS(),
]
VARIANTS = [
    LSR(zero_diagonal=False),
    LSR(affine=True),
    KernelLSR(n_neighbors=20),
    SSC(20, affine=True),
    SSC(800, affine=True),
    SSC(None, 20),
    SSC(20, 20, affine=True),
    CIL2(form="row"),
    SCUFS(laplacian=True),
    SSC(20, affine=True, solver="published"),
    SSC(None, 20, solver="published"),
    LRRSC(solver="published"),
]
REPRESENTATIONS = DEFAULTS + VARIANTS
AFFINITIES = [
    SM(),
    SSM(),
    L1Share(0.8),
    SVDM(),
    IPM(),
    SNN(),
    SVDM(top_k=8, n_neighbors=8),
    IPM(top_k=8),
]


def unfit_checks(estimator):
    """scikit-learn's checks that cannot apply to an estimator, and why."""
    reason = "It takes whatever has predict_proba for a classifier of two or four classes."
    names = "check_estimator_sparse_array", "check_estimator_sparse_matrix"
    return dict.fromkeys(names, reason) if hasattr(estimator, "predict_proba") else {}
