"""The published solvers follow the paths of the papers' algorithms, written out in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from tests.references import objectives, solvers

from subspan.datasets import make_subspaces
from subspan.representation import LRRSC, SSC


def published_ssc(alpha, outliers, affine=False, **stop):
    return SSC(*((None, alpha) if outliers else (alpha, None)), affine, solver="published", **stop)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize("outliers", [False, True])
@pytest.mark.parametrize("stop", [{}, {"tol": 1e-2}, {"max_iter": 7}], ids=str)
def test_ssc_takes_the_published_steps_and_stops_with_them(small, outliers, affine, stop):
    model = published_ssc(20, outliers, affine, **stop).fit(30 * small)
    coef, n_iter = solvers.ssc(30 * small, 20, outliers, affine, **stop)
    assert model.n_iter_ == n_iter
    assert_allclose(model.coef_.toarray(), coef, atol=1e-9)


@pytest.mark.parametrize("outliers", [False, True])
@pytest.mark.parametrize("shape", [(300, 20), (100, 130)], ids=["tall", "wide"])
def test_ssc_keeps_to_the_path_in_float32(shape, outliers):
    X = make_subspaces(*shape, 3, 4, noise=0.2, random_state=0)[0] + 1
    coef, _ = solvers.ssc(X, 50, outliers, affine=True)
    assert_allclose(published_ssc(50, outliers, True).fit(X).coef_.toarray(), coef, atol=2e-4)


def test_sscs_history_ends_at_the_objective_once_it_converges(small):
    for outliers in False, True:
        model = published_ssc(20, outliers, tol=1e-7, max_iter=10**5).fit(small)
        value = objectives.ssc(
            small, model.coef_.toarray(), model.alpha_noise, model.alpha_outliers
        )
        assert model.objective_history_[-1] == pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"), [({"alpha_outliers": 20}, "none with both"), ({"ridge": 1}, "no ridge")]
)
def test_ssc_refuses_forms_that_were_not_published(small, options, message):
    with pytest.raises(ValueError, match=message):
        SSC(solver="published", **options).fit(small)


@pytest.mark.parametrize("rank", [None, 4])
@pytest.mark.parametrize("lam", [0.02, 2])
@pytest.mark.parametrize("shape", [(60, 8), (20, 30)], ids=["tall", "wide"])
def test_lrrsc_takes_the_published_steps(shape, lam, rank):
    X = 5 * make_subspaces(*shape, 3, 2, noise=0.2, random_state=0)[0]
    u, values, vt = np.linalg.svd(X, full_matrices=False)
    dictionary = u[:, :rank] * values[:rank] @ vt[:rank]
    model = LRRSC(lam, rank, solver="published").fit(X)
    assert_allclose(model.coef_, solvers.lrrsc(X, lam, dictionary), atol=1e-8)
    value = objectives.lrr(X, model.coef_, lam, dictionary)
    assert model.objective_history_[-1] == pytest.approx(value, rel=1e-3)


def test_lrrsc_can_end_far_above_the_optimum():
    X = 8 * make_subspaces(100, 20, noise=0.2, random_state=0)[0]
    published, best = (
        objectives.lrr(X, LRRSC(0.005, solver=solver).fit(X).coef_, 0.005)
        for solver in ("published", "auto")
    )
    assert published > 1.2 * best


@pytest.mark.parametrize("model", [published_ssc(20, True), LRRSC(solver="published")], ids=repr)
def test_the_stored_form_does_not_matter(small, model):
    X = np.clip(200 * small, 0, 255).astype(np.uint8)
    expected = csr_array(model.fit(X.astype(float)).coef_).toarray()
    for stored in X, csr_array(X), X.astype(np.float32):
        assert_allclose(csr_array(model.fit(stored).coef_).toarray(), expected, atol=1e-5)
