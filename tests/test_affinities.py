import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array, issparse
from tests.methods import AFFINITIES
from tests.references import affinities as reference

from subspan import Factored
from subspan.affinity import IPM, SM, SSM, SVDM, L1Share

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


def as_array(matrix):
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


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
