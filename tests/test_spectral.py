import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import block_diag, csr_array, eye_array, random_array
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel
from tests.references.affinities import unit

from subspan import TooLargeError
from subspan.metrics import clustering_accuracy
from subspan.spectral import assign_labels, embed


def planted_graph(sizes, leak, seed=0):
    rng = np.random.default_rng(seed)
    rings = [np.roll(np.eye(m), 1, axis=1) + (rng.random((m, m)) < 6 / m) for m in sizes]
    n = sum(sizes)
    leaks = random_array((n, n), density=2 / n, random_state=rng)
    graph = block_diag(list(map(csr_array, rings)), "csr") + leak * leaks
    return csr_array(graph + graph.T), np.repeat(np.arange(len(sizes)), sizes)


@pytest.mark.parametrize("storage", [csr_array, csr_array.toarray], ids=["sparse", "dense"])
@pytest.mark.parametrize("leak", [0, 1e-14, 1e-7, 1e-2])
@pytest.mark.parametrize("sizes", [[8] * 5, [60] * 20, [900, 300, 12, 3]], ids=len)
def test_every_copy_of_a_repeated_eigenvalue_is_found(storage, leak, sizes):
    graph, y = planted_graph(sizes, leak)
    values, vectors = embed(storage(graph), len(sizes))
    assert values.min() > 0.97
    assert clustering_accuracy(y, assign_labels(vectors, len(sizes), random_state=0)) == 1


@pytest.mark.parametrize("storage", [csr_array, csr_array.toarray], ids=["sparse", "dense"])
@pytest.mark.parametrize("self_loops", [False, True])
def test_eigenpairs_match_lapack(storage, self_loops):
    graph, _ = planted_graph([150] * 4, 0.5)
    weights = graph.toarray()
    if not self_loops:
        np.fill_diagonal(weights, 0)
    scales = weights.sum(axis=1) ** -0.5
    normalised = weights * scales * scales[:, None]
    values, vectors = embed(storage(graph), 7, self_loops)
    assert_allclose(values, np.linalg.eigvalsh(normalised)[:-8:-1], atol=1e-7)
    assert_allclose(normalised @ vectors, vectors * values, atol=1e-5)
    assert_allclose(vectors.T @ vectors, np.eye(7), atol=1e-4)


def test_stray_components_do_not_take_a_cluster():
    graph, y = planted_graph([2, 1, 50, 40], 0)
    labels = assign_labels(embed(graph, 2).vectors, 2, random_state=0)
    assert clustering_accuracy(y[3:], labels[3:]) == 1


def test_kmeans_is_as_good_as_scikit_learns():
    rng = np.random.default_rng(0)
    points = unit(np.repeat(rng.normal(size=(12, 6)), 80, axis=0) + 0.4 * rng.normal(size=(960, 6)))
    labels = assign_labels(points, 12, random_state=0)
    cost = sum(points[labels == c].var(axis=0).sum() * np.sum(labels == c) for c in range(12))
    assert cost <= 1.005 * KMeans(12, n_init=20, random_state=0).fit(points).inertia_
    assert_array_equal(labels[np.sort(np.unique(labels, return_index=True)[1])], np.arange(12))


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (np.triu(np.ones((4, 4))), "symmetric"),
        (-np.ones((4, 4)), "negative"),
        (np.ones((4, 3)), "square"),
    ],
)
def test_bad_graphs(graph, cause):
    with pytest.raises(ValueError, match=cause):
        embed(graph, 2)


@pytest.mark.parametrize(
    ("gamma", "dtype"), [(1e-4, "f8"), (1e-7, "f8"), (1e-11, "f8"), (1e-7, "f4")]
)
def test_a_nearly_flat_graph_keeps_its_clusters(gamma, dtype):
    X, y = make_blobs(2000, 10, centers=3, random_state=0)
    vectors = embed(rbf_kernel(X, gamma=gamma).astype(dtype), 3).vectors
    assert clustering_accuracy(y, assign_labels(vectors, 3, random_state=0)) == 1


def test_a_huge_embedding_is_refused():
    ring = eye_array(10**6, k=1) + eye_array(10**6, k=-1)
    with pytest.raises(TooLargeError, match="embedding"):
        embed(ring, 500_000)
    with pytest.raises(TooLargeError, match="k-means"):
        assign_labels(ring, 2)


@pytest.mark.parametrize("kind", [np.uint8, np.int64, np.uint64])
def test_any_integer_type_is_a_parameter(kind):
    graph, y = planted_graph([3] * 250, 0)
    labels = assign_labels(embed(graph, kind(250)).vectors, kind(250), kind(2), kind(0))
    assert_array_equal(labels, y)
