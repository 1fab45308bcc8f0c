"""Fu et al.'s Tables 1-3: python -m bench.fu_tables [table] [lrrsc]

The methods' parameters are the paper's. What the paper leaves open was chosen with the labels, and
so were the changes that are tried on the cells that fall short. `tests/references/fu_et_al.py` has
the settings, the preparation of each set and the paper's figures.

On usps1000 the stored rows have lengths from 5 to 15, and about 8 on average. That makes LSR's λ
about 64 times weaker than on unit rows, and SSM favours the long rows. SVDM's power of 1/4 for SSC
on ar20 makes that graph almost uniform.
"""

from collections import defaultdict

import numpy as np
from bench.measure import (
    fit,
)
from bench.report import header, rounded, row, run_parts
from scipy.sparse import csr_array
from sklearn.base import clone
from tests.references.fu_et_al import SEEDS, TABLES, cells, prepared, study

from subspan.affinity import SSM, SVDM, L1Share
from subspan.representation import LRRSC, SSC

SHORTFALL = 5  # Points below the paper.


def with_sscs_affinity(alpha, affine=False):
    return {"representation": SSC(None, alpha, affine, solver="published"), "affinity": L1Share()}


# For a short cell, a change and the estimator's arguments that make it.
CHANGES = {
    ("yaleb10", "SSC", "SM"): ("SSC's own affinity, α = 5", with_sscs_affinity(5)),
    ("ar20", "SSC", "SM"): ("SSC's own affinity, affine form", with_sscs_affinity(20, True)),
    ("usps1000", "SSC", "SM"): ("SSC's own affinity, α = 5", with_sscs_affinity(5)),
    ("ar20", "SSC", "SVDM"): ("V in place of U", {"affinity": SVDM(1 / 8, side="v")}),
    ("usps1000", "LRRSC", "SSM"): (
        "Unit rows, the optimum at λ = 0.08",
        {"representation": LRRSC(0.08), "normalize": True},
    ),
    **{
        ("ar20", name, "SSM"): ("k = 10", {"affinity": SSM(10)}) for name in ("LSR", "SMR", "LRRSC")
    },
    **{
        ("usps1000", "LSR", name): ("Unit rows", {"normalize": True})
        for name in ("SM", "SSM", "SVDM", "IPM")
    },
}


def normalized_cut(graph, labels):
    """The sum over the clusters of the share of their edges' weight that leaves them."""
    members = np.equal.outer(labels, np.unique(labels)).astype(float)
    between = members.T @ (csr_array(graph) @ members)
    return np.sum(1 - between.diagonal() / between.sum(axis=1))


def mean_accuracy(name, representation, affinity, **options):
    (result,) = study(name, representation, [affinity], **options)
    return 100 * result["accuracy_mean"]


def print_short_cells(short):
    """Each is a data set's name, a column, an affinity's name, and our mean beside the paper's."""
    columns = "Data", "Cell", "Mean", "Change", "Accuracy with it"
    header(f"Cells more than {SHORTFALL} points below the paper", *columns)
    n_lower = 0
    for name, column, affinity, means in short:
        X, y = prepared(name)
        stages = {"representation": column.representation, "affinity": column.affinities[affinity]}
        model = fit(X, y, **stages, **column.options)
        found, true = (normalized_cut(model.affinity_matrix_, v) for v in (model.labels_, y))
        n_lower += found < true
        method = type(column.representation).__name__
        change, arguments = CHANGES.get((name, method, affinity), ("None", {}))
        score = mean_accuracy(name, **(stages | column.options | arguments))
        row(name, f"{method} + {affinity}", means, change, f"{score:.1f}")
    print(f"\nIn {n_lower} of these {len(short)}, our labels have a lower cut than the classes.")


def table():
    summary, short = defaultdict(list), []
    for name, columns in TABLES.items():
        title = f"{name}: accuracy in % over {SEEDS} seeds, with the paper's in brackets"
        header(title, "Method", "Affinity", "Mean", "Std", "Max", "Min")
        for column in columns:
            method = type(column.representation).__name__
            for affinity, found, published in cells(name, column):
                pairs = [f"{a:.1f} ({b:.1f})" for a, b in zip(found, published, strict=True)]
                row(method, affinity, *pairs)
                ours, theirs = ("±".join(rounded(values[:2])) for values in (found, published))
                summary[f"{method} + {affinity}"].append(f"{ours} ({theirs})")
                if found[0] < published[0] - SHORTFALL:
                    short.append((name, column, affinity, pairs[0]))
    header("The means and deviations together", "Method", *TABLES)
    for method, texts in summary.items():
        row(method, *texts)
    print_short_cells(short)


def lrrsc():
    """What the paper's best cell on usps1000 depends on."""
    (column,) = (c for c in TABLES["usps1000"] if isinstance(c.representation, LRRSC))
    header("LRRSC + SVDM on usps1000", "Solver", "self_loops", "Accuracy in %")
    for solver, self_loops in ("published", True), ("published", False), ("auto", True):
        stages = clone(column.representation).set_params(solver=solver), column.affinities["SVDM"]
        score = mean_accuracy("usps1000", *stages, **(column.options | {"self_loops": self_loops}))
        row(solver, self_loops, f"{score:.1f}")


if __name__ == "__main__":
    run_parts(table, lrrsc)
