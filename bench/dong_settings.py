"""One setting for each method and data set in Dong et al.'s tables, and the published errors.

The settings of the two SC-UFS columns and of the LSR control were chosen with the labels. The other
columns have their authors' settings where those are known, and the library's defaults elsewhere.
"""

from subspan.affinity import SM, SVDM, L1Share
from subspan.representation import FSCNN, L0SSC, LRR, LRSC, LSR, OMP, SCUFS, SSC, LatLRR

COLUMNS = [
    "LSR", "SSC", "SSC-OMP", "L0-SSC", "LRR", "LRSC", "LatLRR", "FSC-NN", "SC-UFS", "SC-UFS(L)",
    "LSR control",
]  # fmt: skip

PUBLISHED = {
    (2, "mean"): "5.92 1.86 5.21 7.92 2.13 3.41 2.54 0.81 1.09 0.70",
    (2, "median"): "6.25 0.00 0.78 0.78 0.78 1.56 0.78 0.78 0.00 0.00",
    (3, "mean"): "9.31 3.28 5.38 10.97 3.50 5.80 4.21 1.20 1.47 1.08",
    (3, "median"): "9.38 0.52 2.08 4.17 2.08 4.69 2.60 1.04 0.52 0.52",
    (5, "mean"): "17.92 4.31 7.40 13.81 5.91 13.19 6.90 1.94 1.85 1.25",
    (5, "median"): "18.44 2.66 3.44 7.19 5.00 13.75 5.63 1.25 1.41 0.94",
    (8, "mean"): "29.09 5.85 9.82 14.53 11.05 29.69 14.34 2.56 2.08 1.36",
    (8, "median"): "29.49 4.49 5.86 8.59 7.42 32.13 10.06 1.95 1.76 1.07",
    (10, "mean"): "32.60 10.94 11.25 14.74 16.93 31.88 22.92 2.19 2.34 1.51",
    (10, "median"): "35.62 5.63 13.91 10.00 18.91 31.87 23.59 2.50 1.56 1.09",
    ("ar20", "mean"): "30.53 30.94 47.06 51.37 46.00 47.46 43.54 38.46 21.93 20.79",
    ("coil20", "mean"): "37.99 12.15 49.50 14.72 41.04 39.44 40.76 24.65 15.83 9.72",
    ("usps1000", "mean"): "26.92 27.70 18.50 25.60 25.50 23.30 24.70 25.70 19.40 10.70",
}
PUBLISHED["ar", "mean"] = PUBLISHED["ar20", "mean"]  # The poster does not name its subjects.

UNTUNED = {
    "LSR": LSR(),
    "SSC": SSC(),
    "SSC-OMP": OMP(),
    "L0-SSC": L0SSC(),
    "LRR": LRR(tol=1e-3),
    "LRSC": LRSC(),
    "LatLRR": LatLRR(tol=1e-2),
    "FSC-NN": FSCNN(),
}
# Representation, affinity and unit rows. The pixels are scaled to [0, 1].
AUTHORS_ON_YALE = {
    "SSC": (SSC(None, 20), L1Share(), False),
    "SSC-OMP": (OMP(5), SM(), True),
    "LRR": (LRR(0.18, tol=1e-3), SVDM(2, rank=None), False),
}


def tuned(name, k):
    """SC-UFS, SC-UFS(L), the LSR control, and the affinity that they share."""
    if name == "yaleb":
        affinity = SVDM(0.5, 7 * k + 1, clip=True, n_neighbors=7)
        smooth = SCUFS(300, laplacian=True, beta=0.03, tol=3e-3)
        return SCUFS(300, tol=3e-3), smooth, LSR(0.2, zero_diagonal=False), affinity
    if name == "coil20":
        return SCUFS(), SCUFS(laplacian=True, beta=1), LSR(0.2), SVDM(4, side="v")
    if name == "usps1000":
        affinity = SVDM(1, 2 * k + 1, side="v", clip=True, n_neighbors=5)
        return SCUFS(1), SCUFS(1, laplacian=True), LSR(20, zero_diagonal=False), affinity
    affinity = SVDM(1, side="v", clip=True, n_neighbors=8)
    return SCUFS(300), SCUFS(300, laplacian=True), LSR(0.005, zero_diagonal=False), affinity


def options(name, column, k):
    """The estimator's arguments for one cell."""
    if name == "yaleb" and column in AUTHORS_ON_YALE:
        representation, affinity, normalize = AUTHORS_ON_YALE[column]
    elif column in UNTUNED:
        representation, affinity, normalize = UNTUNED[column], "auto", True
    else:
        *representations, affinity = tuned(name, k)
        representation, normalize = representations[COLUMNS.index(column) - len(UNTUNED)], True
    stages = {"representation": representation, "affinity": affinity}
    return {**stages, "normalize": normalize, "n_init": 100, "random_state": 0}
