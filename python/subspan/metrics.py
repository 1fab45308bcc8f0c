"""Scores of labels, coefficients and graphs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from sklearn.metrics.cluster import contingency_matrix

from subspan._data import large
from subspan._data.checks import check_coefficients, check_square, check_stored
from subspan._data.coefficients import Coefficients, Factored, SparseRidge
from subspan._data.labels import encode_labels
from subspan._select.quality import quality_of
from subspan._types import MatrixLike
from subspan.spectral import embed

__all__ = ["cluster_quality", "clustering_accuracy", "connectivity", "subspace_preserving_error"]


def clustering_accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The share of samples that are right under the best one-to-one matching of labels.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        Labels of any kind. Their numbers of classes may differ.
    """
    truth = encode_labels(y_true, "y_true")
    table = contingency_matrix(truth, encode_labels(y_pred, "y_pred", len(truth)))
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth))


def cluster_quality(X: MatrixLike, labels: ArrayLike) -> float:
    """How real some clusters are, from 0 to 1, without the true labels.

    The default's graphs of X are cut afresh into as many clusters, once on all rows and once on 60%
    of them. The score is the geometric mean of the labels' adjusted Rand indices with those two
    cuts, times the share of the graph's weight that the labels keep within clusters, beyond chance.
    The best graph counts, or else the flats that the default finds where subspaces cross. So it is
    1 for clusters that are apart and are found again, and near 0 in data without structure. Noise
    in a few dimensions scores higher, about 0.2, because it can be cut in the same way twice. It
    sees at most a few thousand rows, and compares labels from any methods.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        NaN and masked entries are missing. It may be a memory map or a Dask array.
    labels : array-like of shape (n_samples,)
    """
    if large.is_outside_memory(X):
        stored = large.with_known_shape(X)
        labels = encode_labels(labels, "labels", stored.shape[0])
        rows = large.rows_to_fit(stored, int(labels.max()) + 1)
        X, labels = large.read_rows(stored, rows), labels if rows is None else labels[rows]
    checked = check_stored(X, allow_missing=True)
    return quality_of(checked, encode_labels(labels, "labels", checked.shape[0]))


def subspace_preserving_error(coef: MatrixLike | Coefficients, y_true: ArrayLike) -> float:
    """The mean share of a sample's ℓ1 weight that lies on samples of other classes.

    It is 0 if every sample is represented within its own class. A sample with no coefficients
    counts as 1.

    Parameters
    ----------
    coef : array-like, sparse matrix or Factored of shape (n_samples, n_samples)
    y_true : array-like of shape (n_samples,)
    """
    checked = check_coefficients(coef)
    magnitudes: Any = abs(
        checked.toarray() if isinstance(checked, Factored | SparseRidge) else checked
    )
    classes = encode_labels(y_true, "y_true", checked.shape[0])
    is_member = classes[:, None] == np.arange(classes.max() + 1)
    by_class = magnitudes @ is_member.astype(float)
    total = by_class.sum(axis=1)
    outside = by_class.sum(axis=1, where=~is_member)
    return float(np.mean(np.divide(outside, total, out=np.ones_like(total), where=total > 0)))


def connectivity(affinity: MatrixLike, y_true: ArrayLike) -> float:
    """How well the worst class hangs together in a graph: 0 if it falls into pieces.

    This is the least, over the classes, of the second smallest eigenvalue of the normalised
    Laplacian of the class's own subgraph. Classes with one sample are passed over.

    Parameters
    ----------
    affinity : array-like or sparse matrix of shape (n_samples, n_samples)
    y_true : array-like of shape (n_samples,)
    """
    graph = check_square(affinity)
    classes = encode_labels(y_true, "y_true", graph.shape[0])
    scores = []
    for label in np.flatnonzero(np.bincount(classes) > 1):
        members = np.flatnonzero(classes == label)
        part = graph[members][:, members]
        has_edge = np.diff(csr_array(part).indptr) > (part.diagonal() != 0)
        scores.append(max(1 - embed(part, 2).values[1], 0.0) if has_edge.all() else 0.0)
    if not scores:
        raise ValueError("connectivity needs a class with at least two samples.")
    return float(min(scores))
