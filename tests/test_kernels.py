"""The core's small kernels against slow references."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from subspan import Factored, _core
from subspan._runtime.threads import run
from subspan.metrics import clustering_accuracy
from subspan.spectral import cuts

STORAGES = {"float64": np.asarray, "float32": np.float32, "CSR": csr_array}
any_storage = pytest.mark.parametrize("storage", STORAGES.values(), ids=STORAGES)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_rand_indices(rng):
    partitions = [rng.integers(k, size=200) for k in (1, 2, 5, 150)]
    partitions += [np.arange(200), partitions[2] // 2, 4 - partitions[2]]
    expected = [[adjusted_rand_score(a, b) for a in partitions] for b in partitions]
    found = run(lambda: _core.rand_indices(np.array(partitions, np.int32)))
    assert_allclose(found, expected, atol=1e-12)


def test_coding_rates(rng):
    X, labels = rng.normal(size=(60, 9)), np.repeat([0, 1, 3], [50, 9, 1]).astype("i4")
    precisions, expected = np.array([1.0, 1e-3]), np.zeros(2)
    for rows in (X[labels == label] for label in set(labels)):
        systems = np.eye(9) + rows.T @ rows / len(rows) / precisions[:, None, None]
        expected += len(rows) / 60 * np.linalg.slogdet(systems)[1]
    assert_allclose(run(lambda: _core.coding_rates(X, labels, precisions)), expected)


@pytest.mark.parametrize("n_features", [9, 80])
@pytest.mark.parametrize("offset", [1e4, 1e8])
def test_coding_rates_of_nearly_parallel_rows(rng, n_features, offset):
    X = normalize(offset + rng.normal(size=(50, 3)) @ rng.normal(size=(3, n_features)))
    precisions = X.var(axis=0).sum() * np.array([0.1, 1e-6])
    energies = np.linalg.svd(X, compute_uv=False) ** 2 / 50
    expected = np.log1p(energies / precisions[:, None]).sum(axis=1)
    found = run(lambda: _core.coding_rates(X, np.zeros(50, "i4"), precisions))
    assert_allclose(found, expected, rtol=1e-6)


def test_coding_rates_stop_at_the_rounding_of_a_flat_cluster(rng):
    X = rng.normal(size=(50, 3)) @ rng.normal(size=(3, 9))
    finest = 1e-12 * X.var(axis=0).sum()
    expected = np.log1p(np.linalg.svd(X, compute_uv=False) ** 2 / 50 / finest).sum()
    found = run(lambda: _core.coding_rates(X, np.zeros(50, "i4"), np.array([1e-30])))
    assert_allclose(found, expected, rtol=1e-4)


def test_a_label_without_rows_has_an_empty_subspace(rng):
    X = rng.normal(size=(40, 2)) @ rng.normal(size=(2, 9))
    labels = np.repeat([0, 2], 20).astype("i4")
    found = run(lambda: _core.fit_subspaces(X, labels, np.ones(40, "i4"), False))
    assert [basis.shape for basis in found.bases] == [(2, 9), (0, 9), (2, 9)]
    assert_array_equal(found.centres, np.zeros((3, 9)))


def test_vote(rng):
    links = rng.random((2500, 40)) * (rng.random((2500, 40)) < 0.1)
    labels = rng.integers(6, size=40, dtype="i4")
    expected = np.where(links.any(axis=1), (links @ np.eye(6)[labels]).argmax(axis=1), -1)
    assert expected.min() == -1
    assert_array_equal(run(lambda: _core.vote(csr_array(links), labels)), expected)


@any_storage
@pytest.mark.parametrize("skip_diagonal", [False, True])
def test_vote_margins(rng, storage, skip_diagonal):
    links = rng.random((80, 80)) * (rng.random((80, 80)) < 0.1) + np.eye(80)
    labels = rng.integers(3, size=80, dtype="i4")
    is_own = np.eye(3)[labels]
    sums = (links - skip_diagonal * np.diag(links.diagonal())) @ is_own
    own, rival = (sums * is_own).max(axis=1), (sums * (1 - is_own)).max(axis=1)
    found = run(lambda: _core.vote_margins(storage(links), labels, labels, skip_diagonal))
    assert_allclose(found, np.maximum(own - rival, 0) / np.maximum(own + rival, 1e-300), atol=1e-6)


@pytest.mark.parametrize("coarsest", [1, 3, 6])
def test_communities_merge_by_average_linkage(rng, coarsest):
    labels = np.repeat(np.arange(8), rng.integers(8, 14, 8))
    ties = 1e-3 * rng.random((8, 8))
    W = (ties + ties.T + np.eye(8))[labels][:, labels] * (1 - np.eye(len(labels)))
    found = run(lambda: cuts.merge_communities(csr_array(W), 8, coarsest))
    for count in range(7, coarsest - 1, -1):
        resolution, a, b = max(
            (
                W[labels == a][:, labels == b].sum()
                * W.sum()
                / W[labels == a].sum()
                / W[labels == b].sum(),
                a,
                b,
            )
            for a, b in combinations(set(labels), 2)
        )
        lighter = min(W[labels == a].sum(), W[labels == b].sum())
        assert found.resolutions[count] == pytest.approx(resolution, rel=1e-5)
        assert found.shares[count] == pytest.approx(lighter / W.sum(), rel=1e-5)
        labels[labels == b] = a
    assert clustering_accuracy(labels, found.labels) == 1


@any_storage
@pytest.mark.parametrize("is_unit", [False, True])
def test_near_copies(rng, storage, is_unit):
    X = rng.normal(size=(200, 15))
    X = np.r_[X, X[:10], X[:5], -X[20:25]] + 1e-5 * rng.normal(size=(220, 15))
    X = normalize(X[rng.permutation(220)])
    is_copy = (np.abs(X @ X.T) if is_unit else X @ X.T) > 1 - 1e-6
    order = rng.permutation(220).astype("i4")
    first = run(lambda: _core.near_copies(storage(X), order, is_unit, 24))
    assert_array_equal(first[:, None] == first, is_copy)
    assert_array_equal(first[first], first)


def test_a_few_tight_groups_are_clusters_and_not_copies(rng):
    X = np.repeat(rng.normal(size=(6, 15)), 10, axis=0) + 1e-3 * rng.normal(size=(60, 15))
    order = np.arange(60, dtype="i4")
    assert_array_equal(run(lambda: _core.near_copies(X, order, False, 24)), order)


@any_storage
def test_leading_axes_span_a_low_rank(rng, storage):
    basis, centre = rng.normal(size=(6, 50)), rng.normal(size=50)
    X = storage(4 * (rng.normal(size=(300, 6)) @ basis + centre))
    axes = run(lambda: _core.leading_axes(X, 4.0, centre, np.inf, 6))
    assert_allclose(axes @ axes.T, np.eye(6), atol=1e-5)
    assert subspace_angles(axes.T, basis.T).max() < 1e-3


@any_storage
def test_project(rng, storage):
    X, centre = rng.normal(size=(300, 20)), rng.normal(size=20)
    X[0] *= 1e3
    axes = np.ascontiguousarray(np.linalg.qr(rng.normal(size=(20, 5)))[0], np.float32)
    # A far row is drawn in towards the centre, or towards the origin if it is sparse.
    pivot = 0 * centre if storage is csr_array else centre
    offsets, limit = X / 2 - pivot, 30 + np.linalg.norm(centre - pivot)
    share = limit / np.linalg.norm(offsets[0])
    offsets[0] *= share * (2 - share)
    offsets += pivot - centre
    found = run(lambda: _core.project(storage(X), 2.0, centre, 30.0, axes))
    assert_allclose(found.values, offsets @ axes, atol=1e-4)
    left = np.linalg.norm(offsets - offsets @ axes @ axes.T, axis=1)
    assert_allclose(found.remainders, left, rtol=1e-4)


@any_storage
def test_the_bulk_leaves_far_rows_out(rng, storage):
    X = rng.normal(size=(200, 10)) + 3
    X[:4] *= 1e12
    bulk, near = run(lambda: _core.find_bulk(storage(X), 2.0)), X[4:] / 2
    distances = np.linalg.norm(X / 2 - near.mean(axis=0), axis=1)
    assert_allclose(bulk.centre, near.mean(axis=0), rtol=1e-5)
    assert_allclose(bulk.distances, distances, rtol=1e-5)
    assert bulk.spread == pytest.approx(2 * near.var(axis=0).sum(), rel=1e-5)
    assert bulk.radius == pytest.approx(np.quantile(distances, 0.75), rel=0.01)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("by_magnitude", [False, True])
@pytest.mark.parametrize("skip_diagonal", [False, True])
@pytest.mark.parametrize(("m", "n", "rank"), [(3, 5, 1), (37, 301, 7), (300, 300, 70)])
def test_top_k_of_factors(rng, m, n, rank, skip_diagonal, by_magnitude, dtype):
    left, right = (rng.normal(size=(count, rank)).astype(dtype) for count in (m, n))
    product = left.astype(float) @ right.T * (1 - skip_diagonal * np.eye(m, n))
    ranked = np.abs(product) if by_magnitude else np.maximum(product, 0)
    is_kept = (ranked > 0) & (np.argsort(np.argsort(-ranked)) < 8)
    found = run(lambda: _core.top_k(Factored(left, right), 8, by_magnitude, skip_diagonal))
    assert_allclose(found.toarray(), product * is_kept, rtol=200 * np.finfo(dtype).eps)
