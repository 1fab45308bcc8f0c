"""Each convex solver against a general-purpose one."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.sparse import csr_array
from tests.references import objectives

from subspan.datasets import make_subspaces
from subspan.representation import LRR, LRRSC, LRSC, SSC, EnSC, LatLRR


def optimum(objective, constraints=()):
    return cp.Problem(cp.Minimize(objective), constraints).solve(solver=cp.CLARABEL)


@pytest.fixture(params=[(15, 6), (9, 14)], ids=["tall", "wide"])
def tiny(request):
    return 2 * make_subspaces(*request.param, 3, 2, noise=0.2, random_state=1)[0]


@pytest.mark.parametrize(
    "model",
    [
        SSC(20, ridge=0, affine=affine, solver=solver)
        for affine in (False, True)
        for solver in ("active_set", "admm")
    ]
    + [SSC(300, affine=True, ridge=0.3, solver=s) for s in ("active_set", "newton", "admm")]
    + [SSC(noise, 5, affine, ridge=0) for noise in (None, 20) for affine in (False, True)],
    ids=repr,
)
def test_ssc(small, model):
    noise, outliers = objectives.ssc_weights(small, model.alpha_noise, model.alpha_outliers)
    C = cp.Variable((len(small),) * 2)
    cost, rest = cp.sum(cp.abs(C)) + model.ridge / 2 * cp.sum_squares(C), small - C @ small
    if model.alpha_outliers:
        E = cp.Variable(small.shape) if model.alpha_noise else rest
        cost, rest = cost + outliers * cp.sum(cp.abs(E)), rest - E
    if model.alpha_noise:
        cost += noise / 2 * cp.sum_squares(rest)
    best = optimum(cost, [cp.diag(C) == 0] + [cp.sum(C, axis=1) == 1] * model.affine)

    for stop, gap in [({"tol": 1e-3}, 1e-2), ({"tol": 1e-6, "max_iter": 10**6}, 1e-4)]:
        coef = model.set_params(**stop).fit(small).coef_.toarray()
        value = objectives.ssc(small, coef, model.alpha_noise, model.alpha_outliers, model.ridge)
        assert value == pytest.approx(best, rel=gap)
        assert model.objective_history_[-1] == pytest.approx(best, rel=gap)
        assert not coef.diagonal().any()
        if model.affine:
            assert_allclose(coef.sum(axis=1), 1)


@pytest.mark.parametrize("shape", [(1000, 12), (200, 260)], ids=["tall", "wide"])
def test_admm_in_float32_solves_each_linear_programme(shape):
    """On tall data, most iterations also leave out the atoms far from the threshold."""
    X = make_subspaces(*shape, 3, 4, noise=0.2, random_state=0)[0]
    weight = objectives.ssc_weights(X, None, 5)[1]
    coef = SSC(None, 5, tol=1e-4, max_iter=10**4).fit(X).coef_.toarray()
    values = np.abs(coef).sum(axis=1) + weight * np.abs(X - coef @ X).sum(axis=1)
    for j in range(0, len(X), len(X) // 5):
        others = np.delete(X, j, axis=0)
        bounds = np.vstack([others, -others]), np.ones(2 * len(others))
        best = -linprog(-X[j], *bounds, bounds=(-weight, weight)).fun
        assert values[j] == pytest.approx(best, rel=5e-3)


@pytest.mark.parametrize("affine", [False, True])
def test_admm_on_working_sets_agrees_with_the_active_set(affine):
    X = make_subspaces(800, 10, 3, 3, noise=0.2, random_state=0)[0]
    exact, admm = (
        SSC(800, affine=affine, ridge=0.3, solver=solver, tol=1e-6, max_iter=10**4).fit(X).coef_
        for solver in ("active_set", "admm")
    )
    assert_allclose(admm.toarray(), exact.toarray(), atol=1e-3)


@pytest.mark.parametrize("l1_ratio", [0.3, 0.9, 1])
def test_ensc(small, l1_ratio):
    C = cp.Variable((len(small),) * 2)
    weights = 30 * l1_ratio / objectives.coherences(small)
    cost = l1_ratio * cp.sum(cp.abs(C)) + (1 - l1_ratio) / 2 * cp.sum_squares(C)
    cost += cp.sum_squares(np.diag(np.sqrt(weights / 2)) @ (small - C @ small))
    best = optimum(cost, [cp.diag(C) == 0])
    model = EnSC(30, l1_ratio).fit(small)
    assert objectives.ensc(small, model.coef_, 30, l1_ratio) == pytest.approx(best, rel=1e-6)
    assert model.objective_history_[-1] == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize(
    ("density", "n_features", "storage", "cache_mb"),
    [(1, 60, np.asarray, 0), (1, 400, np.asarray, 512), (1, 400, np.asarray, 2.5),
     (0.2, 60, np.asarray, 0), (0.2, 60, csr_array, 512), (0.003, 9000, csr_array, 0)],
)  # fmt: skip
@pytest.mark.parametrize("affine", [False, True])
def test_active_set_meets_the_optimality_conditions_on_every_dictionary(
    density, n_features, storage, cache_mb, affine
):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(601, n_features)) * (rng.random((601, n_features)) < density)
    model = SSC(1.5, affine=affine, ridge=0, tol=1e-6, cache_mb=cache_mb)
    coef = model.fit(storage(X)).coef_.toarray()
    slopes = objectives.ssc_weights(X, 1.5, None)[0] * (X - coef @ X) @ X.T
    if affine:
        used = np.abs(coef).argmax(axis=1)[:, None]
        slopes -= np.take_along_axis(slopes - np.sign(coef), used, axis=1)
    np.fill_diagonal(slopes, 0)
    assert model.n_iter_ > 1
    assert np.abs(slopes).max() < 1 + 1e-4
    assert_allclose(slopes[coef != 0], np.sign(coef[coef != 0]), atol=1e-7)


@pytest.mark.parametrize("spread", [1, 1e-3], ids=["distinct", "within the rounding"])
@pytest.mark.parametrize("gamma", [5, 5000])
def test_ensc_is_exact_though_sparse_atoms_are_screened_in_integers(spread, gamma):
    rng = np.random.default_rng(0)
    centres = rng.random((4, 81)) * (rng.random((4, 81)) < 0.2)
    X = np.repeat(centres, 101, axis=0) * (1 + spread * rng.normal(size=(404, 81)))
    coef = EnSC(gamma, 0.9, tol=1e-7, cache_mb=0).fit(csr_array(X)).coef_.toarray()
    weights = gamma / objectives.coherences(X)
    slopes = weights[:, None] * (X - coef @ X) @ X.T - coef / 9
    np.fill_diagonal(slopes, 0)
    assert np.abs(slopes).max() < 1 + 1e-5
    assert_allclose(slopes[coef != 0], np.sign(coef[coef != 0]), atol=1e-6)


@pytest.mark.parametrize("method", [LRR, LRRSC])
@pytest.mark.parametrize(("lam", "rank"), [(0.01, None), (0.3, None), (2, None), (0.6, 3)])
def test_low_rank(tiny, method, lam, rank):
    u, values, vt = np.linalg.svd(tiny, full_matrices=False)
    A = (u * values)[:, :rank] @ vt[:rank]
    C = cp.Variable((len(tiny),) * 2, symmetric=method is LRRSC)
    best = optimum(cp.normNuc(C) + lam * cp.sum(cp.norm(tiny - C @ A, axis=1)))
    model = method(lam, rank).fit(tiny)
    assert objectives.lrr(tiny, model.coef_, lam, A) == pytest.approx(best, rel=1e-4)
    assert model.objective_history_[-1] == pytest.approx(best, rel=1e-4)
    if method is LRRSC:
        assert_allclose(model.coef_, model.coef_.T, atol=1e-12)


def test_lrsc(tiny):
    C = cp.Variable((len(tiny),) * 2)
    best = optimum(cp.normNuc(C) + 0.9 / 2 * cp.sum_squares(tiny - C @ tiny))
    model = LRSC(0.9).fit(tiny)
    assert objectives.fscnn(tiny, model.coef_, slice(None), 1 / 0.9) * 0.9 == pytest.approx(best)
    assert model.objective_history_[-1] == pytest.approx(best)


@pytest.mark.parametrize("lam", [0.1, 0.4])
def test_latlrr(tiny, lam):
    C, L = (cp.Variable((size, size)) for size in tiny.shape)
    best = optimum(cp.normNuc(C) + cp.normNuc(L) + lam * cp.sum(cp.abs(tiny - C @ tiny - tiny @ L)))
    for tol, gap in [(1e-3, 1e-2), (1e-6, 1e-4)]:
        model = LatLRR(lam, 10**5, tol).fit(tiny)
        value = objectives.latlrr(tiny, model.coef_, model.latent_, lam)
        assert value == pytest.approx(best, rel=gap)
        assert model.objective_history_[-1] == pytest.approx(best, rel=gap)


@pytest.mark.parametrize("transposed", [False, True])
def test_latlrr_on_samples_of_deficient_rank(transposed):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12, 5)) @ rng.normal(size=(5, 8))
    X = X.T if transposed else X
    C, L = (cp.Variable((size, size)) for size in X.shape)
    best = optimum(cp.normNuc(C) + cp.normNuc(L) + 0.05 * cp.sum(cp.abs(X - C @ X - X @ L)))
    model = LatLRR(0.05, 10**5, 1e-6).fit(X)
    assert 0 < np.linalg.matrix_rank(model.coef_, 1e-4) < 5
    assert objectives.latlrr(X, model.coef_, model.latent_, 0.05) == pytest.approx(best, rel=1e-4)


@pytest.mark.parametrize("shape", [(100, 240), (240, 100)])
def test_latlrr_refines_its_float32_iterations_to_the_known_optimum(shape):
    """With a large weight E is zero, and the minimum of ‖C‖_* + ‖L‖_* is X's rank."""
    X = np.random.default_rng(0).normal(size=shape)
    model = LatLRR(1, 10**4, 1e-7).fit(X)
    assert objectives.latlrr(X, model.coef_, model.latent_, 1) == pytest.approx(100, rel=1e-7)


@pytest.mark.parametrize(("n_features", "noise"), [(5, 0.2), (23, 0.01), (40, 0.2), (40, 0)])
def test_newton_meets_the_optimality_conditions(n_features, noise):
    X = make_subspaces(500, n_features, 3, 3, noise=noise, random_state=0)[0]
    coef = SSC(800, affine=True, ridge=0.3, solver="newton", tol=1e-8).fit(X).coef_.toarray()
    slopes = objectives.ssc_weights(X, 800, None)[0] * (X - coef @ X) @ X.T - 0.3 * coef
    used = np.abs(coef).argmax(axis=1)[:, None]
    slopes -= np.take_along_axis(slopes - np.sign(coef), used, axis=1)
    np.fill_diagonal(slopes, 0)
    assert np.abs(slopes).max() < 1 + 1e-4
    assert_allclose(slopes[coef != 0], np.sign(coef[coef != 0]), atol=1e-4)
