"""The methods without a unique optimum, against step-by-step references."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from tests.references import objectives, solvers
from tests.references.affinities import unit

from subspan.datasets import make_subspaces
from subspan.representation import CIL2, FSCNN, L0SSC, OMP


@pytest.mark.parametrize(
    ("storage", "cache_mb"), [(np.asarray, 512), (np.asarray, 2), (np.asarray, 0), (csr_array, 0)]
)
def test_omp_takes_the_greedy_steps(storage, cache_mb):
    X = unit(make_subspaces(600, 80, noise=0.3, random_state=0)[0])
    model = OMP(6, cache_mb=cache_mb).fit(storage(X))
    expected = solvers.omp(X, 6)
    assert_allclose(model.coef_.toarray(), expected, atol=1e-10)
    assert model.objective_history_[-1] == pytest.approx(np.sum((X - expected @ X) ** 2))
    assert not model.approximate_


def test_omp_stops_at_an_exact_fit_of_rows_of_any_length():
    X, _ = make_subspaces(90, 30, 3, 3, angle=90, random_state=0)
    X *= np.linspace(0.1, 9, 90)[:, None]
    coef = OMP(10).fit(X).coef_
    assert_allclose(coef @ X, X, atol=1e-5)
    assert np.diff(coef.indptr).max() == 3


def test_screened_omp_is_declared_and_nearly_as_good():
    X = unit(make_subspaces(3000, 60, dim=12, noise=0.2, random_state=0)[0])
    exact, screened = OMP().fit(X), OMP(screening=True).fit(X)
    error = np.sum((X - screened.coef_ @ X) ** 2)
    assert screened.approximate_
    assert error == pytest.approx(screened.objective_history_[-1])
    assert error != pytest.approx(exact.objective_history_[-1])
    assert error < 1.1 * exact.objective_history_[-1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("lam", "lam_start"), [(0.5, 0.1), (0.002, 1.0)])
def test_l0_ssc_takes_the_thresholding_steps(small, lam, lam_start):
    X = unit(small)
    model = L0SSC(lam, lam_start, max_iter=30, tol=0).fit(X)
    coef, errors = solvers.l0_ssc(X, lam, lam_start, 0.02, 30, start_iterations=20_000)
    assert_allclose(model.coef_.toarray(), coef, atol=1e-4)
    assert_allclose(model.errors_.toarray(), errors, atol=1e-4)
    assert model.objective_history_[-1] == pytest.approx(
        objectives.l0_ssc(X, coef, errors, lam), rel=1e-4
    )


def test_l0_ssc_descends_with_a_step_that_is_too_long(small):
    history = L0SSC(0.01, step=5).fit(small).objective_history_
    assert len(history) > 3
    assert np.all(np.diff(history) <= 1e-12)


def test_fscnn_is_optimal_in_each_block(small):
    count = small.shape[1] - 4
    model = FSCNN(0.5, count, tol=0).fit(small)
    selected, coef = model.selected_features_, model.coef_
    errors = small - coef @ small
    assert_array_equal(selected, np.sort(np.argsort(np.sum(errors**2, axis=0))[:count]))
    # C is a fixed point of the proximal gradient step.
    pull = errors[:, selected] @ small[:, selected].T
    assert_allclose(solvers.shrink_singular_values(coef + pull, 0.5), coef, atol=1e-9)
    value = objectives.fscnn(small, coef, selected, 0.5)
    assert model.objective_history_[-1] == pytest.approx(value)
    assert value <= 1.02 * objectives.fscnn(small, *solvers.fscnn(small, 0.5, count), 0.5)


@pytest.mark.parametrize("form", ["entry", "row"])
def test_cil2_is_a_ridge_fit_under_its_own_weights(small, form):
    model = CIL2(2.0, form, max_iter=10**5, tol=1e-10).fit(small)
    squares = (small - model.coef_ @ small) ** 2
    squares = squares if form == "entry" else squares.sum(axis=0)
    assert_allclose(model.weights_, np.exp(-squares / squares.mean()), atol=1e-7)
    assert_allclose(model.coef_, solvers.weighted_ridge(small, model.weights_, 2.0), atol=1e-6)
    value = squares.mean() * np.sum(1 - model.weights_) + 2.0 * np.sum(model.coef_**2)
    assert model.objective_history_[-1] == pytest.approx(value)


def test_cil2_by_row_follows_the_reference(small):
    assert_allclose(
        CIL2(2.0, "row").fit(small).coef_, solvers.cil2(small, 2.0, "row")[0], atol=1e-9
    )
