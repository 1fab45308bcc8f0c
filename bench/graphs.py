"""A graph of one's own, against scikit-learn: python -m bench.graphs

The graphs are made from the raw rows of each set.
"""

import warnings
from functools import partial

import numpy as np
from bench.measure import (
    accuracy,
    ari,
    settle,
    timed,
)
from bench.report import header, rounded, row
from bench.suite import SIX
from sklearn.cluster import SpectralClustering
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import kneighbors_graph
from tests.references.data import fields, load

from subspan import SubspaceClustering


def compare(title, graph_of, most_rows=None):
    """Print each set's results, and return the cells that sum them up."""
    columns = "scikit-learn", "subspan", "Times as fast", "ARI with k", 'ARI with "auto"'
    header(title, "Data", *columns)
    results = []
    for name in [*SIX, "salinas_a", *fields()]:
        X, y = load(name)
        rows = np.sort(np.random.default_rng(0).permutation(len(y))[:most_rows])
        graph, y = graph_of(X[rows].astype(np.float32)), y[rows]
        options, sides = {"affinity": "precomputed", "random_state": 0}, []
        for method in SpectralClustering, SubspaceClustering:
            settle()
            sides.append(timed(partial(method(len(set(y)), **options).fit_predict, graph), 2))
        (slow, theirs), (fast, ours) = sides
        counted = SubspaceClustering("auto", **options).fit_predict(graph)
        indices = [ari(y, labels) for labels in (ours, counted)]
        results.append([accuracy(y, theirs), accuracy(y, ours), slow / fast, *indices])
        row(name.removeprefix("fields/"), *np.round(results[-1], 1))
    means, results = np.mean(results, axis=0), np.array(results)
    row("Mean", *rounded(means))
    print(f"\nscikit-learn's largest lead is {np.max(results[:, 0] - results[:, 1]):.0f} points.")
    return title, *rounded(means[:2]), f"{np.median(results[:, 2]):.0f}"


def neighbours(X):
    directed = kneighbors_graph(X, 10)
    return (directed + directed.T) / 2


def kernel(X):
    squares = euclidean_distances(X, squared=True)
    return np.exp(-squares / squares.mean())


def main():
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    summaries = [
        compare("10 nearest neighbours", neighbours),
        compare("Gaussian kernel, on at most 1,500 rows", kernel, 1500),
    ]
    columns = "scikit-learn's `SpectralClustering`", "subspan", "Times as fast"
    header("Mean accuracy in %, and the median ratio of times", "Graph", *columns)
    for cells in summaries:
        row(*cells)


if __name__ == "__main__":
    main()
