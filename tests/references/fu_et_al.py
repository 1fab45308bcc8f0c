"""The settings and the published figures of Fu et al.'s Tables 1-3."""

from typing import Any, NamedTuple

import numpy as np
from tests.references.data import load

from subspan import compare
from subspan.affinity import IPM, SM, SSM, SVDM
from subspan.representation import LRRSC, LSR, SMR, SSC

SEEDS = 20


def pca(X, count):
    left, values, _ = np.linalg.svd(X, full_matrices=False)
    return left[:, :count] * values[:count]


def prepared(name):
    """X and y. Faces have pixels in [0, 1] and 6 axes for each person; digits are as stored."""
    X, y = load(name)
    return (X if name == "usps1000" else pca(X / 255, 6 * len(np.unique(y)))), y


class Column(NamedTuple):
    representation: Any
    powers: tuple  # SSM's k, SVDM's alpha and IPM's alpha
    published: str  # Mean, std, max and min for SM, SSM, SVDM and IPM

    @property
    def affinities(self):
        top, svd_power, cosine_power = self.powers
        return {"SM": SM(), "SSM": SSM(top), "SVDM": SVDM(svd_power), "IPM": IPM(cosine_power)}

    @property
    def options(self):
        """The arguments that `compare` and the estimator share."""
        return {"normalize": False, "self_loops": isinstance(self.representation, LRRSC)}


TABLES = {
    "yaleb10": [
        Column(LSR(0.01), (5, 3, 6),
               "68.26 3.73 76.09 64.69, 87.72 6.42 96.25 81.72, "
               "90.17 5.19 96.88 85.47, 93.07 3.31 95.16 85"),
        Column(SMR(2**15), (5, 5, 5),
               "65.07 1.97 72.97 63.28, 87.07 6.32 96.56 82.03, "
               "82.52 4.59 86.72 76.25, 74.06 4.59 74.06 76.25"),
        Column(LRRSC(0.2, solver="published"), (7, 4, 3),
               "69.84 0 69.84 69.84, 93.59 0 93.59 93.59, "
               "85.31 0 85.31 85.31, 72.66 0 72.66 72.66"),
        Column(SSC(None, 20, solver="published"), (5, 2, 3),
               "64.98 3.4 69.38 56.41, 55.41 1.64 59.84 51.25, "
               "75.35 4.18 79.38 65, 69.56 2.5 72.97 64.84"),
    ],
    "ar20": [
        Column(LSR(0.01), (5, 1, 1),
               "69.49 3.69 76.54 63.08, 79.79 2.59 83.65 74.04, "
               "67.28 4.65 75.77 58.85, 72.84 3.76 78.65 63.85"),
        Column(SMR(2**20), (5, 1, 5),
               "72.40 3.95 81.15 66.92, 79.38 2.52 82.69 73.27, "
               "62.44 3.36 69.23 54.42, 71.33 3.67 69.23 54.42"),
        Column(LRRSC(2, solver="published"), (5, 1, 1),
               "74.64 2.56 79.23 70.58, 81.00 1.54 85.00 77.89, "
               "74.30 2.09 76.73 70.19, 72.24 2.00 77.89 68.27"),
        Column(SSC(None, 20, solver="published"), (8, 1 / 8, 1),
               "72.76 4.01 79.81 65.77, 59.35 2.63 63.65 55.77, "
               "62.42 2.81 68.08 58.08, 56.62 2.65 61.73 51.54"),
    ],
    "usps1000": [
        Column(LSR(5), (7, 3, 1),
               "71.27 0.17 71.50 71.10, 81.30 2.74 82.40 73.10, "
               "64.93 3.34 68.30 60.30, 71.51 0.14 71.70 71.40"),
        Column(SMR(2**-16, epsilon=0.001), (5, 3, 1),
               "71.69 0.15 72.20 71.50, 81.34 1.82 84.50 76.20, "
               "70.60 0 70.60 70.60, 68.96 0.05 69.00 68.90"),
        Column(LRRSC(0.001, solver="published"), (7, 4, 2),
               "71.30 0 71.30 71.30, 80.60 0 80.60 80.60, "
               "90.30 0 90.30 90.30, 71.70 0 71.70 71.70"),
        Column(SSC(None, 10, solver="published"), (8, 1, 4),
               "71.70 0 71.70 71.70, 73.30 2.11 80.20 72, "
               "59.88 3.85 64.30 55.00, 71.41 3.77 79.60 66.30"),
    ],
}  # fmt: skip


def study(name, representation, affinities, **options):
    stages = {"representations": [representation], "affinities": affinities}
    return compare(*prepared(name), **stages, n_seeds=SEEDS, verbose=False, **options)


def cells(name, column):
    """Each affinity's name, and the accuracy's mean, std, max and min: ours, and published."""
    results = study(name, column.representation, column.affinities, **column.options)
    for result, published in zip(results, column.published.split(","), strict=True):
        found = [
            100 * result[f"accuracy_{statistic}"] for statistic in ("mean", "std", "max", "min")
        ]
        yield result["affinity"], found, [float(value) for value in published.split()]
