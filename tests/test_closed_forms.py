import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from tests.references import solvers

from subspan import Factored
from subspan.affinity import SSM
from subspan.representation import LRSC, LSR, SMR, KernelLSR


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
def test_lsr_is_a_ridge_fit_on_the_other_samples(small, storage):
    coef = LSR(0.7).fit(storage(small)).coef_
    assert_allclose(coef, solvers.weighted_ridge(small, 1, 0.7), atol=1e-10)


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
def test_lsr_with_a_free_diagonal_has_no_gradient(small, storage):
    coef = LSR(0.7, zero_diagonal=False).fit(storage(small)).coef_
    assert_allclose((small - coef @ small) @ small.T, 0.7 * coef, atol=1e-10)


def test_lsr_factorises_float32_data_in_float64():
    rng = np.random.default_rng(0)
    X = (100 + rng.normal(size=(50, 80))).astype(np.float32)
    coef = LSR(0.01).fit(X).coef_
    assert coef.dtype == np.float32
    assert_allclose(coef, solvers.weighted_ridge(X.astype(float), 1, 0.01), atol=1e-5)


def test_lsr_holds_factors_until_asked():
    model = LSR().fit(np.random.default_rng(0).normal(size=(40, 5)))
    assert isinstance(model.compact_coef_, Factored)
    assert model.coef_.shape == (40, 40)
    assert model.fit(np.eye(3)).coef_.shape == (3, 3)


@pytest.mark.parametrize("zero_diagonal", [True, False])
@pytest.mark.parametrize("affinity", [SSM(4), SSM(4, positive=True)], ids=repr)
def test_lsr_streams_a_sparse_x_to_the_same_graph(zero_diagonal, affinity):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(151, 30)) * (rng.random((151, 30)) < 0.3)
    model = LSR(zero_diagonal=zero_diagonal)
    streamed = affinity.build(model.fit(csr_array(X)).compact_coef_)
    assert_allclose(streamed.toarray(), affinity.build(model.fit(X).coef_).toarray(), atol=1e-6)


@pytest.mark.parametrize("lam", [1e-4, 0.1, 1e3])
def test_smr_solves_its_sylvester_equation(small, lam):
    expected = solvers.smr(small, lam, 4, 0.001)
    assert_allclose(SMR(lam, 4, 0.001).fit(small).coef_, expected, atol=1e-6)


@pytest.mark.parametrize(("alpha", "gamma"), [(0.3, None), (5.0, None), (2.0, 0.1)])
def test_lrsc_with_noise_and_outliers(small, alpha, gamma):
    expected = solvers.lrsc(small, 0.8, alpha, gamma or np.inf)
    assert np.linalg.matrix_rank(expected) > 2
    assert_allclose(LRSC(0.8, alpha, gamma).fit(small).coef_, expected, atol=1e-7)


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("zero_diagonal", [True, False])
def test_affine_lsr_meets_its_optimality_conditions(small, zero_diagonal, storage):
    X = small + 5
    coef = LSR(0.7, zero_diagonal, affine=True).fit(storage(X)).coef_
    assert_allclose(coef.sum(axis=1), 1)
    assert (np.diag(coef) == 0).all() == zero_diagonal
    # In each row, the gradient is the constraint's multiplier on every free entry.
    gradient = 0.7 * coef - (X - coef @ X) @ X.T
    free = gradient[~np.eye(len(X), dtype=bool)].reshape(len(X), -1) if zero_diagonal else gradient
    assert_allclose(np.ptp(free, axis=1), 0, atol=1e-8)


def test_a_relative_lam_is_in_mean_squared_distances(small):
    lam = 0.2 * cdist(small, small, "sqeuclidean").mean()
    assert_allclose(LSR(0.2, relative=True).fit(small).coef_, LSR(lam).fit(small).coef_, atol=1e-10)


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("count", [None, 6, 1000])
def test_kernel_lsr_is_kernel_ridge_regression_on_the_other_samples(small, storage, count):
    squares = cdist(small, small, "sqeuclidean")
    kernel, expected = np.exp(-squares / (0.8 * squares.mean())), np.zeros_like(squares)
    for i, row in enumerate(squares):
        near = np.argsort(row)[1:][:count]
        system = kernel[np.ix_(near, near)] + 0.1 * np.eye(len(near))
        expected[i, near] = np.linalg.solve(system, kernel[i, near])
    coef = KernelLSR(0.1, 0.8, count).fit(storage(small)).coef_
    assert_allclose(csr_array(coef).toarray(), expected, atol=1e-9)
