"""What practitioners run on cells, text and embeddings: k-means, UMAP and Leiden.

They need the `peers` extra and igraph, which is under the GPL and so in no extra. Each peer gets
the preparation that its field applies by hand, which the name of the data set tells.
subspan never sees that name.
"""

import random
import warnings

import numpy as np
from bench.suite import dense_float32
from joblib import Memory
from scipy.sparse import triu
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize, scale
from tests.references.data import load

RAW_COUNTS = {"sc_mixology5", "sc_ting", "sc_worm_neuron", "sc_yan"}
NAMES = ["k-means", "UMAP + k-means", "Leiden"]


def by_hand(name, X):
    name = name.removeprefix("fields/")
    if name.startswith("text"):
        weighted = TfidfTransformer(sublinear_tf=X.data.min() >= 1).fit_transform(X)
        return normalize(TruncatedSVD(100, random_state=0).fit_transform(weighted))
    X = dense_float32(X)
    if name in RAW_COUNTS:
        X = np.log1p(1e4 * normalize(X, "l1"))
        X = X[:, np.argsort(X.var(axis=0))[-2000:]]
    elif name.startswith(("uci", "bulk")):
        X = scale(X)
    elif name.startswith("deep"):
        X = normalize(X)
    return PCA(min(50, *X.shape), random_state=0).fit_transform(X)


def kmeans(X, k):
    return KMeans(k, n_init=10, random_state=0).fit_predict(X)


def leiden(weights, k=None):
    """At a resolution of 0.5, or at the one that comes nearest to k clusters."""
    import igraph

    edges = triu(weights, 1).tocoo()
    graph = igraph.Graph(weights.shape[0], np.c_[edges.row, edges.col].tolist())

    def at(resolution):
        random.seed(0)
        return np.array(graph.community_leiden("modularity", edges.data, resolution).membership)

    low, high, tried = 1e-3, 30.0, [at(0.5)]
    while k and tried[-1].max() + 1 != k and len(tried) < 20:
        middle = np.sqrt(low * high)
        tried.append(at(middle))
        low, high = (middle, high) if tried[-1].max() + 1 < k else (low, middle)
    return min(tried, key=lambda labels: abs(labels.max() + 1 - (k or 0)))


@Memory("bench/results", verbose=0).cache
def labels_of_peers(name):
    """The labels of each of NAMES with k given, and then Leiden's without k."""
    import umap

    X, y = load(name)
    rows, k = by_hand(name, X), len(np.unique(y))
    with warnings.catch_warnings(action="ignore"):
        fitted = umap.UMAP(n_components=10, min_dist=0, random_state=0).fit(rows)
    with_k = kmeans(rows, k), kmeans(fitted.embedding_, k), leiden(fitted.graph_, k)
    return *with_k, leiden(fitted.graph_)
