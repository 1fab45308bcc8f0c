"""A graph of one's own, against scikit-learn: python -m bench.graphs [neighbours] [kernels]"""

import warnings
from functools import partial

import numpy as np
from bench.report import accuracy, header, row, run_parts, settle, timed
from bench.suite import SIX
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score, euclidean_distances
from sklearn.neighbors import kneighbors_graph
from tests.references.data import fields, load

from subspan import SubspaceClustering


def compare(title, graph_of, most_rows=None):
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
        indices = [100 * adjusted_rand_score(y, labels) for labels in (ours, counted)]
        results.append([accuracy(y, theirs), accuracy(y, ours), slow / fast, *indices])
        row(name.removeprefix("fields/"), *np.round(results[-1], 1))
    for summary in np.mean, np.median:
        row(summary.__name__.title(), *summary(results, axis=0).round(1))


def neighbours():
    def graph_of(X):
        directed = kneighbors_graph(X, 10)
        return (directed + directed.T) / 2

    compare("Graphs of 10 nearest neighbours", graph_of)


def kernels():
    def graph_of(X):
        squares = euclidean_distances(X, squared=True)
        return np.exp(-squares / squares.mean())

    compare("Gaussian kernels on at most 1,500 rows", graph_of, 1500)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    run_parts(neighbours, kernels)
