"""Dong et al.'s Tables I and II: python -m bench.dong_tables

Each finished trial is appended to a file, so an interrupted run resumes. Delete that file after a
change to the library. The poster does not name its AR subjects, so both the first 20 and all 100
are run. On USPS, the errors are sensitive to small changes of the settings.

Most of the errors on Yale B are faces lit from an extreme angle, whose largest coefficients point
to other people under the same light. `relabel` corrects many, because it uses all coefficients.
"""

import argparse
import json
from functools import cache
from itertools import combinations, zip_longest
from pathlib import Path

import numpy as np
from bench.dong_settings import COLUMNS, PUBLISHED, options
from bench.measure import (
    accuracy,
)
from bench.report import header, row
from joblib import Parallel, delayed
from joblib import hash as digest
from tests.references.affinities import unit
from tests.references.data import load
from tqdm import tqdm

from subspan import SubspaceClustering

GROUPS = [range(10), range(10, 20), range(20, 30), range(30, 38)]
SIZES = [2, 3, 5, 8, 10]
TABLE_TWO = ["ar20", "coil20", "usps1000", "ar"]
IN_FULL = ["SC-UFS", "SC-UFS(L)", "LSR control"]


def yale_trials(size, count):
    """All choices of subjects within a group, or a seeded sample of `count` of them."""
    trials = [subjects for group in GROUPS for subjects in combinations(group, size)]
    order = np.random.default_rng(size).permutation(len(trials))
    return [trials[i] for i in order[:count]]


@cache
def settings_digest(name, column, k):
    return digest(" ".join(repr(options(name, column, k)).split()))


def key(name, column, subjects):
    """A trial's name in the results file. It changes with the settings."""
    return f"{name} {column} {subjects} {settings_digest(name, column, len(subjects or ()))}"


def run_trial(name, column, subjects):
    """The trial, and its errors before and after `relabel`."""
    X, y = load(name)
    if subjects:
        X, y = X[np.isin(y, subjects)], y[np.isin(y, subjects)]
    X = X / 255 if name == "yaleb" else X
    k = len(np.unique(y))
    model = SubspaceClustering(k, **options(name, column, k)).fit(X)
    relabelled, fitted = model.labels_.copy(), model.sample_indices_
    rows = unit(X[fitted]) if model.normalize else X[fitted]
    relabelled[fitted] = model.representation_.relabel(rows, relabelled[fitted])
    errors = [100 - accuracy(y, labels) for labels in (model.labels_, relabelled)]
    return (name, column, subjects), errors


def read_results(path):
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return dict(json.loads(line) for line in lines if line.endswith("]]\n"))


def plan(sample):
    """The trials of each cell."""
    cells = {}
    for column in COLUMNS:
        for size in SIZES:
            trials = yale_trials(size, None if column in IN_FULL else sample)
            cells[size, column] = [("yaleb", column, subjects) for subjects in trials]
    for name in TABLE_TWO:
        cells.update({(name, column): [(name, column, None)] for column in COLUMNS})
    return cells


def print_tables(cells, results):
    def ours(line, column, statistic=np.mean, relabelled=False):
        errors = [results.get(key(*trial)) for trial in cells[line, column]]
        return "not run" if None in errors else f"{statistic(errors, axis=0)[int(relabelled)]:.2f}"

    def beside_the_poster(line, statistic):
        published = [f" ({error})" for error in PUBLISHED[line, statistic.__name__].split()]
        pairs = zip_longest(COLUMNS, published, fillvalue="")
        return [ours(line, column, statistic) + bracket for column, bracket in pairs]

    titles = {size: f"Yale B, {size}" for size in SIZES} | {name: name for name in TABLE_TWO}
    header("Median error in %, with the poster's in brackets", "Data", *COLUMNS)
    for size in SIZES:
        row(titles[size], *beside_the_poster(size, np.median))
    row("Trials", *(sum(len(cells[size, column]) for size in SIZES) for column in COLUMNS))
    header("Mean error in % after relabel", "Data", *IN_FULL)
    for line, title in titles.items():
        row(title, *(ours(line, column, relabelled=True) for column in IN_FULL))
    columns = *COLUMNS, "SC-UFS(L), relabelled"
    header("Mean error in %, with the poster's in brackets", "Data", *columns)
    for line, title in titles.items():
        row(title, *beside_the_poster(line, np.mean), ours(line, "SC-UFS(L)", relabelled=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=5, help="Yale B trials for each size")
    parser.add_argument("--all", action="store_true", help="all 1,530 trials for every column")
    parser.add_argument("--columns", nargs="*", choices=COLUMNS, default=COLUMNS, help="to run")
    parser.add_argument("--data", nargs="*", default=["yaleb", *TABLE_TWO], help="to run")
    parser.add_argument("--results", type=Path, default=Path("bench/results/dong.jsonl"))
    given = parser.parse_args()

    cells = plan(None if given.all else given.sample)
    results = read_results(given.results)
    wanted = [
        t for ts in cells.values() for t in ts if t[0] in given.data and t[1] in given.columns
    ]
    missing = [trial for trial in wanted if key(*trial) not in results]
    runs = Parallel(-1, return_as="generator_unordered")(delayed(run_trial)(*t) for t in missing)
    given.results.parent.mkdir(parents=True, exist_ok=True)
    with given.results.open("a", buffering=1) as file:
        print(file=file)  # Ends a line that an interruption cut short.
        for trial, errors in tqdm(runs, total=len(missing)):
            results[key(*trial)] = errors
            print(json.dumps([key(*trial), errors]), file=file)
    print_tables(cells, results)


if __name__ == "__main__":
    main()
