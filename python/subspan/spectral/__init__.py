"""The third stage: labels from a graph."""

from typing import NamedTuple

from subspan._data.checks import check_graph, check_matrix
from subspan._data.labels import by_first_appearance
from subspan._data.parameters import COUNT, FLAG, check, draw_seed
from subspan._types import Dense, Integers, MatrixLike, Seed
from subspan.spectral import cuts

__all__ = ["Embedding", "assign_labels", "embed"]


class Embedding(NamedTuple):
    """The leading eigenpairs of a normalised graph.

    Attributes
    ----------
    values : ndarray of shape (n_components,)
        In falling order, from 1.
    vectors : ndarray of shape (n_samples, n_components)
    """

    values: Dense
    vectors: Dense


def embed(graph: MatrixLike, n_components: int, self_loops: bool = False) -> Embedding:
    """Find the leading eigenpairs of ``D^-½ W D^-½``.

    Every copy of a repeated eigenvalue is found. If the graph has more connected components than
    `n_components`, the largest are taken, and the other samples get rows of zeros.

    Parameters
    ----------
    graph : array-like or sparse matrix of shape (n_samples, n_samples)
        W, which is symmetric and non-negative. A sample with no edge to another gets zeros.
    n_components : int
    self_loops : bool, default False
        Whether W's diagonal counts. It says nothing about clusters, and a sample whose other
        weights are small beside it takes an eigenvector for itself.
    """
    check("self_loops", self_loops, FLAG)
    check("n_components", n_components, COUNT)
    weights = check_graph(graph)
    if n_components > weights.shape[0]:
        raise ValueError(f"n_components={n_components} exceeds the {weights.shape[0]} samples.")
    values, vectors, _ = cuts.embedding(weights, int(n_components), bool(self_loops))
    return Embedding(values, vectors)


def assign_labels(
    vectors: MatrixLike, n_clusters: int, n_init: int = 20, random_state: Seed = None
) -> Integers:
    """Cluster the rows of an embedding by k-means, after scaling them to unit length.

    Parameters
    ----------
    vectors : array-like of shape (n_samples, n_components)
        Rows of zeros join the largest cluster.
    n_clusters : int
    n_init : int, default 20
        The runs of k-means, of which the best is kept.
    random_state : int, RandomState or Generator, optional

    Returns
    -------
    ndarray of shape (n_samples,)
        Labels, numbered by first appearance.
    """
    check("n_clusters", n_clusters, COUNT)
    check("n_init", n_init, COUNT)
    checked, seed = check_matrix(vectors, "vectors"), draw_seed(random_state)
    if n_clusters > checked.shape[0]:
        raise ValueError(f"n_clusters={n_clusters} exceeds the {checked.shape[0]} samples.")
    labels = cuts.cluster_directions(checked, int(n_clusters), restarts=int(n_init), seed=seed)
    return by_first_appearance(labels)
