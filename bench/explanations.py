"""How typical the exemplars are, and the cost of a picture.

python -m bench.explanations [exemplars] [scatter]
"""

from functools import partial

import numpy as np
from bench.measure import (
    fit,
    timed,
)
from bench.report import header, row, run_parts
from bench.suite import SIX
from matplotlib.figure import Figure
from tests.references.data import fields, load

from subspan import plot


def shares_of_the_commonest_class(name):
    X, y = load(name)
    model, shares = fit(X, y), []
    for label, exemplars in enumerate(model.exemplars_):
        members = y[model.labels_ == label]
        commonest = np.bincount(members).argmax()
        shares.append([np.mean(v == commonest) for v in (members, y[exemplars], y[exemplars[0]])])
    return 100 * np.mean(shares, axis=0)


def exemplars():
    header("In their cluster's commonest class", "Data", "All members", "Exemplars", "The first")
    for title, names in ("Six standard sets", SIX), ("Other fields", fields()):
        row(title, *np.mean([*map(shares_of_the_commonest_class, names)], axis=0).round(1))


def scatter():
    header("plot.scatter", "Data", "Samples", "Seconds")
    for name in "yaleb10", "fields/sc_worm_neuron", "mnist":
        X, y = load(name)
        seconds, _ = timed(partial(plot.scatter, fit(X, y), ax=Figure().subplots()))
        row(name.removeprefix("fields/"), len(y), round(seconds, 1))


if __name__ == "__main__":
    run_parts(exemplars, scatter)
