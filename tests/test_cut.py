from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import block_diag, csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from tests.containers import canonical

from subspan._runtime.threads import run, settings
from subspan.metrics import clustering_accuracy
from subspan.spectral import cuts


def random_weights(n, density, seed):
    rng = np.random.default_rng(seed)
    W = np.triu(rng.random((n, n)) * (rng.random((n, n)) < density), 1)
    W += 0.1 * np.eye(n, k=1)
    return W + W.T


def planted(n_clusters, size, inner=5, outer=1):
    """Each node draws `inner` neighbours from its own cluster, and `outer` from anywhere."""
    rng, n = np.random.default_rng(0), n_clusters * size
    nodes = np.arange(n)[:, None]
    near = nodes // size * size + (nodes + rng.integers(1, size, (n, inner))) % size
    ends = np.hstack([near, rng.integers(n, size=(n, outer))])
    half = csr_array((np.ones(ends.size), (np.repeat(nodes, inner + outer), ends.ravel())), (n, n))
    order = rng.permutation(n)
    return canonical((half + half.T)[order][:, order]), order // size


def tolled_cut(W, labels, distances=1.0, counts=1.0):
    degrees, members = W.sum(axis=1), np.eye(labels.max() + 1)[labels]
    spacing = ((W * distances).sum(axis=1) / degrees) ** 0.75
    boosted = W / np.sqrt(np.outer(spacing, spacing))
    masses, shares = degrees * spacing * counts, degrees * counts
    masses, shares = masses * boosted.sum() / masses.sum(), shares / shares.sum()
    leaving = np.sum(members * (boosted @ (1 - members)), axis=0)
    return np.sum(leaving / (masses @ members) + cuts.TOLL / members.shape[1] / (shares @ members))


def modularity(W, labels, resolution):
    degrees = W.sum(axis=1)
    excess = W - resolution * np.outer(degrees, degrees) / W.sum()
    return excess[labels[:, None] == labels].sum() / W.sum()


def labellings(n, n_clusters):
    rows = (np.array((0, *rest)) for rest in product(range(n_clusters), repeat=n - 1))
    return [labels for labels in rows if len(set(labels)) == n_clusters]


def test_the_objective_follows_its_formula():
    rng, W = np.random.default_rng(0), random_weights(60, 0.2, 0)
    X, graph = rng.normal(size=(60, 4)), canonical(W + np.eye(60))
    counts = rng.integers(1, 3, 60) * 1.0
    counts[W.sum(axis=1) < W.sum() / 100] = 1  # Copies of a weakly tied row have a floor.
    cut = cuts.refined_cut(graph, 4, lengths=cuts.edge_lengths(graph, X, False), counts=counts)
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    assert cut.labels.dtype == np.int32
    assert_allclose(cut.objective, tolled_cut(W, cut.labels, distances, counts), rtol=1e-5)


@pytest.mark.parametrize("n_clusters", [2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_tiny_graphs_get_their_lowest_cut(n_clusters, seed):
    W = random_weights(8, 0.5, seed)
    lowest = min(tolled_cut(W, labels) for labels in labellings(8, n_clusters))
    assert_allclose(cuts.refined_cut(canonical(W), n_clusters).objective, lowest, rtol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_ends_where_no_single_move_lowers_its_objective(seed):
    W = random_weights(40, 0.3, seed)
    found = cuts.refined_cut(canonical(W), 4, effort=1, seed=seed).labels
    assert tolled_cut(W, found) < tolled_cut(W, np.arange(40) % 4)
    for i, j in zip(*W.nonzero(), strict=True):
        moved = np.where(np.arange(40) == i, found[j], found)
        assert tolled_cut(W, moved) > tolled_cut(W, found) - 1e-9


def test_the_cut_parts_dense_blocks():
    truth = np.arange(90) // 30
    graph = canonical(np.where(truth[:, None] == truth, 1, 0.01) - np.eye(90))
    assert clustering_accuracy(truth, cuts.refined_cut(graph, 3, effort=1).labels) == 1


@pytest.mark.parametrize(("n_clusters", "size"), [(1000, 20), (3, 10_000)])
def test_planted_clusters_are_found_alike_on_any_number_of_threads(n_clusters, size):
    graph, y = planted(n_clusters, size)
    found = []
    for threads in 1, 2:
        with settings(threads):
            found.append(run(lambda: cuts.refined_cut(graph, n_clusters, effort=2)).labels)
    assert_array_equal(*found)
    assert clustering_accuracy(y, found[0]) > 0.99


AWKWARD = {
    "empty": np.zeros((30, 30)),
    "loops": np.eye(30),
    "pairs": np.kron(np.eye(15), [[0, 1], [1, 0]]),
    "star": np.add.outer(*[np.arange(30) == 0] * 2),
    "complete": np.ones((30, 30)),
    "isolated": block_diag([random_weights(20, 0.3, 0), csr_array((10, 10))]),
    "scales": block_diag(
        [csr_array(scale * random_weights(10, 0.5, 0)) for scale in (1e-300, 1, 1e300)]
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("n_clusters", [1, 2, 7, 29, 30, 31])
def test_no_cluster_is_empty(name, n_clusters):
    cut = cuts.refined_cut(canonical(AWKWARD[name]), n_clusters, effort=3)
    assert_array_equal(np.unique(cut.labels), np.arange(min(n_clusters, 30)))
    assert np.isfinite(cut.objective)


def test_strays_take_no_cluster():
    graph, y = planted(3, 100)
    padded = canonical(block_diag([graph, AWKWARD["pairs"], AWKWARD["empty"]]))
    assert clustering_accuracy(y, cuts.refined_cut(padded, 3).labels[:300]) == 1


def test_clear_but_unequal_clusters_lower_the_toll():
    sizes = [500, 25, 25]
    cut = cuts.refined_cut(canonical(block_diag([planted(1, size)[0] for size in sizes])), 3)
    assert clustering_accuracy(np.repeat(range(3), sizes), cut.labels) == 1
    assert_allclose(cut.toll, cuts.TOLL / 16)


def test_a_low_toll_allows_very_unequal_clusters():
    sizes = [2000, 20, 20]
    graph = canonical(block_diag([planted(1, size)[0] for size in sizes]))
    labels = cuts.refined_cut(graph, 3, toll=1e-3).labels
    assert clustering_accuracy(np.repeat(range(3), sizes), labels) == 1


@pytest.mark.parametrize("tie", [0, 1])
def test_a_much_repeated_row_is_a_cluster(tie):
    graph, y = planted(2, 200)
    W = np.pad(graph.toarray(), (0, 1))
    W[-1, :8] = W[:8, -1] = tie
    labels = cuts.refined_cut(canonical(W), 3, counts=np.r_[np.ones(400), 200]).labels
    assert clustering_accuracy(np.r_[y, 2], labels) > 0.98


def test_uniform_counts_and_scales_change_nothing():
    graph = canonical(random_weights(200, 0.05, 0))
    counts, lengths = np.full(200, 7.0), np.full(graph.nnz, 2.0**-90)
    scaled = cuts.refined_cut(graph * 2.0**200, 5, lengths=lengths, counts=counts)
    assert_array_equal(scaled.labels, cuts.refined_cut(graph, 5).labels)
    assert_array_equal(cuts.communities(graph, counts=counts), cuts.communities(graph))


def test_one_huge_row_leaves_the_others_spacing():
    graph, y = planted(4, 200)
    X = np.random.default_rng(0).normal(size=(800, 5)) * (1 + y[:, None] / 4)
    clean = cuts.refined_cut(graph, 4, lengths=cuts.edge_lengths(graph, X, False))
    X[0] = 1e20
    spoilt = cuts.refined_cut(graph, 4, lengths=cuts.edge_lengths(graph, X, False))
    assert clustering_accuracy(clean.labels[1:], spoilt.labels[1:]) == 1
    assert_allclose(spoilt.objective, clean.objective, rtol=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_conductances_match_brute_force(seed):
    W, labels = random_weights(27, 0.6, seed), np.arange(27, dtype="i4") // 9
    outer, inner = [], []
    for members in np.eye(3, dtype=bool)[labels].T:
        outer.append(W[members][:, ~members].sum() / W[members].sum())
        own = W[members][:, members]
        halves = [(side, min(own[side == s].sum() for s in (0, 1))) for side in labellings(9, 2)]
        inner.append(min(side @ own @ (1 - side) / lesser for side, lesser in halves))
    assert_allclose(cuts.conductances(canonical(W), labels), outer, rtol=1e-5)
    found = cuts.split_conductances(canonical(W), labels)
    assert np.all(found >= np.multiply(inner, 1 - 1e-5))
    assert np.all(found <= np.multiply(inner, 1.25))


def test_two_clusters_are_a_split_and_strays_are_not():
    parts = [planted(2, 100, outer=0)[0], planted(1, 200)[0], 1 - np.eye(4), np.zeros((3, 3))]
    labels = np.repeat([0, 1, 1, 3], [200, 200, 4, 3]).astype("i4")
    halved, whole, absent, edgeless = cuts.split_conductances(canonical(block_diag(parts)), labels)
    assert_allclose([halved, absent, edgeless], [0, 1, 1], atol=1e-7)
    assert 0.2 < whole < 0.5


@pytest.mark.parametrize("resolution", [0.5, 1, 3])
def test_communities_are_connected_and_no_merge_gains(resolution):
    W = random_weights(120, 0.04, 0)
    labels = cuts.communities(canonical(W), resolution)
    value, count = modularity(W, labels, resolution), labels.max() + 1
    assert_allclose(cuts.modularity(canonical(W), labels, resolution), value, atol=1e-6)
    assert connected_components(W * (labels[:, None] == labels))[0] == count
    for a, b in zip(*np.triu_indices(count, 1), strict=True):
        assert modularity(W, np.where(labels == a, b, labels), resolution) < value + 1e-6


def test_communities_find_planted_clusters_and_leave_isolated_nodes():
    graph, y = planted(12, 60)
    labels = cuts.communities(canonical(block_diag([graph, np.zeros((2, 2))])))
    assert clustering_accuracy(np.r_[y, 12, 13], labels) == 1
    assert_array_equal(cuts.communities(canonical(np.zeros((3, 3)))), range(3))


@pytest.mark.parametrize("is_unit", [False, True])
@pytest.mark.parametrize("n_features", [3, 130])
def test_edge_lengths_follow_their_formula(is_unit, n_features):
    rng, graph = np.random.default_rng(0), canonical(random_weights(50, 0.2, 0) + np.eye(50))
    X = rng.integers(-9, 9, (50, n_features)) * (rng.random((50, n_features)) < 0.5) * 1.0
    a, b = (X[ends] for ends in graph.nonzero())
    expected = np.linalg.norm([a - b, a + b if is_unit else a - b], axis=2).min(axis=0)
    for stored in X, X.astype("f4"), canonical(X):
        assert_allclose(cuts.edge_lengths(graph, stored, is_unit), expected)
    for scale in 1e-200, 1e200:
        assert_allclose(cuts.edge_lengths(graph, X * scale, is_unit), expected * scale)
    if not is_unit:
        assert_allclose(cuts.edge_lengths(graph, X + 1e15, False), expected)


@pytest.mark.parametrize(("n", "n_clusters"), [(900, 12), (12_000, 4)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_kmeans_is_as_good_as_scikit_learns(n, n_clusters, dtype):
    rng = np.random.default_rng(0)
    points = 2 * rng.normal(size=(n_clusters, 6))[np.arange(n) % n_clusters]
    points, weights = (points + rng.normal(size=(n, 6)) + 1e4).astype(dtype), rng.random(n) + 0.1
    labels, centres, cost = cuts.kmeans(points, n_clusters, weights=weights)
    assert_allclose(cost, weights @ np.sum((points - centres[labels]) ** 2, axis=1))
    peer = KMeans(n_clusters, n_init=10, random_state=0).fit(points.astype(float), None, weights)
    assert cost <= 1.005 * peer.inertia_


@pytest.mark.parametrize("n", [300, 30_000])
def test_kmeans_gives_a_huge_row_its_own_cluster(n):
    y = np.arange(n) % 3
    points = (10 * np.eye(3)[y] + np.random.default_rng(0).normal(size=(n, 3))).astype("f4")
    points[7], y[7] = 1e20, 3
    assert clustering_accuracy(y, cuts.kmeans(points, 4).labels) == 1


def test_kmeans_on_too_few_distinct_rows():
    y = np.arange(40) % 2
    found = cuts.kmeans(np.array([[0.1, 0.7], [0.3, 0.2]])[y], 5)
    assert clustering_accuracy(y, found.labels) == 1
    assert found.cost == 0
