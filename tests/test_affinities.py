import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, issparse
from tests.containers import as_array
from tests.methods import AFFINITIES
from tests.references import affinities as reference

from subspan import Factored
from subspan._runtime.threads import settings
from subspan.affinity import IPM, SM, SNN, SSM, SVDM, L1Share

CASES = [
    (SM(), reference.sm),
    (SSM(4), lambda C: reference.sm(reference.top_k(C, 4))),
    (SSM(4, positive=True), lambda C: reference.sm(reference.top_k(C, 4, positive=True))),
    (SSM(4, norm="l2"), lambda C: reference.sm(reference.unit(reference.top_k(C, 4)))),
    (L1Share(1), lambda C: reference.l1_share(C, 1)),
    (L1Share(0.7), lambda C: reference.l1_share(C, 0.7)),
    (SVDM(2), lambda C: reference.svdm(C, 2)),
    (SVDM(0.8, rank=4, side="v"), lambda C: reference.svdm(C, 0.8, 4, "v")),
    (
        SVDM(1, 5, top_k=6, clip=True),
        lambda C: reference.svdm(reference.top_k(C, 6), 1, 5, clip=True),
    ),
    (
        SVDM(1, 5, n_neighbors=3),
        lambda C: reference.sm(reference.top_k(reference.svdm(C, 1, 5), 3)),
    ),
    (IPM(3), lambda C: reference.ipm(C, 3)),
    (IPM(1.5, top_k=6, clip=True), lambda C: reference.ipm(reference.top_k(C, 6), 1.5, clip=True)),
    (IPM(2, n_neighbors=3), lambda C: reference.sm(reference.top_k(reference.ipm(C, 2), 3))),
]


@pytest.fixture(params=["dense", "sparse", "factored", "zero diagonal"])
def storage(request):
    return request.param


def coefficients(storage, n):
    rng = np.random.default_rng(n)
    left, right = rng.normal(size=(2, n, 9)) * 0.7 ** np.arange(9)
    if storage == "dense":
        return left @ right.T + 0.01 * rng.normal(size=(n, n))
    if storage == "sparse":
        return csr_array(left @ right.T * (rng.random((n, n)) < 0.3))
    return Factored(left, right, zero_diagonal=storage == "zero diagonal")


@pytest.mark.parametrize("n", [45, 300])
@pytest.mark.parametrize(("affinity", "expected"), CASES, ids=[repr(case[0]) for case in CASES])
def test_formula(affinity, expected, storage, n):
    coef = coefficients(storage, n)
    graph = as_array(affinity.build(coef))
    # A limited rank is found by iteration.
    assert_allclose(
        graph,
        expected(as_array(coef)),
        atol=2e-3 if getattr(affinity, "rank", "auto") != "auto" else 1e-7,
    )
    assert_allclose(graph, graph.T, atol=1e-14)


def test_ipm_as_printed(storage):
    coef, X = coefficients(storage, 40), np.random.default_rng(0).normal(size=(40, 5))
    graph = IPM(2, norm="data").build(coef, X=X)
    assert_allclose(as_array(graph), reference.ipm(as_array(coef), 2, X), atol=1e-10)


def test_svdm_takes_its_rank_from_the_clusters():
    coef = np.random.default_rng(0).normal(size=(60, 60))
    assert_allclose(SVDM().build(coef, n_clusters=2), reference.svdm(coef, 2, 21), atol=1e-8)


def test_svdm_cuts_the_rank_of_float32_coefficients_in_float64():
    coef = coefficients("factored", 200).toarray()
    graph = SVDM(1).build(coef.astype(np.float32))
    assert graph.dtype == np.float32
    assert_allclose(graph, reference.svdm(coef, 1), atol=1e-5)


@pytest.mark.parametrize("affinity", [SM(), SSM(), L1Share(0.5), IPM()], ids=repr)
def test_sparse_stays_sparse(affinity):
    assert issparse(affinity.build(coefficients("sparse", 30)))


@pytest.mark.parametrize("affinity", AFFINITIES, ids=repr)
@pytest.mark.parametrize("n", [1, 2, 400])
def test_zero_coefficients_give_no_edges(affinity, n):
    for coef in np.zeros((n, n)), csr_array((n, n)), Factored(*np.zeros((2, n, 0))):
        assert not as_array(affinity.build(coef, n_clusters=1)).any()


@pytest.mark.parametrize("affinity", AFFINITIES, ids=repr)
@pytest.mark.parametrize(
    ("coef", "cause"),
    [(np.ones((3, 4)), "square"), (np.full((3, 3), np.nan), "NaN"), (np.ones(3), "2D")],
)
def test_bad_coefficients(affinity, coef, cause):
    with pytest.raises(ValueError, match=cause):
        affinity.build(coef)


def snn_by_definition(coef, k, n_neighbors):
    def l1_graph(weights, count):
        kept = np.abs(reference.top_k(weights, count))
        return reference.sm(kept / kept.sum(axis=1, keepdims=True))

    ties = l1_graph(coef, k)
    vectors = reference.unit(ties + np.diag(ties.max(axis=1)))
    return l1_graph((vectors @ vectors.T) ** 2, n_neighbors)


@pytest.mark.parametrize(("k", "n_neighbors"), [(2, 1), (6, 4), (15, 32), (15, 40), (3, 199)])
def test_snn_follows_its_definition(k, n_neighbors):
    coef = np.random.default_rng(0).normal(size=(200, 200))
    expected = snn_by_definition(coef, k, n_neighbors)
    assert_allclose(SNN(k, n_neighbors).build(coef).toarray(), expected, atol=1e-12)


def test_snn_counts_the_ties_through_a_hub():
    coef = np.random.default_rng(0).random((1300, 1300))
    coef[:, 0] += 1
    assert_allclose(SNN(6, 5).build(coef).toarray(), snn_by_definition(coef, 6, 5), atol=1e-12)


@pytest.mark.parametrize("affinity", [SSM(4, norm="l1"), SNN(4, 5)], ids=repr)
def test_large_graphs_with_hubs_are_alike_on_any_number_of_threads(affinity):
    rng, n = np.random.default_rng(0), 20_000
    used = np.c_[rng.integers(2, size=n), rng.integers(n, size=(n, 3))]
    coef = csr_array((rng.random(4 * n), (np.arange(4 * n) // 4, used.ravel())), shape=(n, n))
    graphs = []
    for threads in 1, 2:
        with settings(threads):
            graphs.append(affinity.build(coef))
    assert (graphs[0] != graphs[1].T).nnz == 0
    assert graphs[0].has_canonical_format
    assert_allclose(graphs[0].sum(), n)


def test_svdm_is_accurate_beneath_a_dominant_singular_value():
    rng = np.random.default_rng(0)
    left, right = np.linalg.qr(rng.normal(size=(2, 400, 400)))[0]
    coef = left * np.r_[2000, 0.995 ** np.arange(399)] @ right
    assert_allclose(SVDM(1, rank=8).build(coef), reference.svdm(coef, 1, 8), atol=2e-3)


@pytest.mark.parametrize("kind", [np.uint8, np.int8, np.int64, np.uint64])
def test_any_integer_type_is_a_parameter(kind):
    coef = np.random.default_rng(0).normal(size=(300, 300))

    def graphs(whole):
        stages = [SSM(whole(100)), SNN(whole(70), whole(70)), SVDM(whole(100))]
        stages += [SVDM(rank=whole(100)), IPM(whole(2), whole(100), n_neighbors=whole(100))]
        return [as_array(stage.build(coef, n_clusters=whole(26))) for stage in stages]

    assert_array_equal(graphs(kind), graphs(int))


@pytest.mark.parametrize("affinity", [SNN(4, 5), IPM(top_k=4, n_neighbors=5)], ids=repr)
def test_a_graph_is_the_same_among_many_unrelated_samples(affinity):
    rng = np.random.default_rng(0)
    coef = csr_array(rng.normal(size=(200, 200)) * (rng.random((200, 200)) < 0.04))
    padded = coef.copy()
    padded.resize(100_000, 100_000)  # So many rows are summed in a hash table.
    assert_array_equal(affinity.build(padded)[:200, :200].toarray(), affinity.build(coef).toarray())


@pytest.mark.parametrize("kind", [SVDM, IPM])
def test_negative_cosines_are_clipped_only_for_non_negative_samples(kind):
    coef, X = np.random.default_rng(0).normal(size=(2, 30, 30))
    clipped, whole = (kind(clip=flag).build(coef) for flag in (True, False))
    assert not np.allclose(clipped, whole)
    assert_allclose(kind(clip="auto").build(coef, np.abs(X)), clipped)
    assert_allclose(kind(clip="auto").build(coef, X), whole)
