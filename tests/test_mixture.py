"""The kernels of low-rank Gaussians, against their dense formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from tests.references import gaussians as slow
from tests.references.data import with_random_gaps

from subspan import _core
from subspan._data.gaussians import Gaussian, absorb, fit_gaussians
from subspan._model.mixture import Mixture, Shape


def random_gaussians(rng, d, ranks):
    return [
        Gaussian(rng.normal(size=d), rng.normal(size=(rank, d)), rng.uniform(0.1, 1, d))
        for rank in ranks
    ]


@pytest.mark.parametrize("n", [1, 17, 150])
def test_densities_and_fills_are_those_of_the_observed_marginals(n):
    rng = np.random.default_rng(n)
    gaussians, labels = (
        random_gaussians(rng, 14, [0, 1, 5, 11]),
        rng.integers(4, size=n, dtype="i4"),
    )
    X = with_random_gaps(2 * rng.normal(size=(n, 14)), 0.4, rng)
    densities = [[slow.observed_log_density(x, g) for g in gaussians] for x in X]
    assert_allclose(_core.observed_log_densities(X, gaussians), densities, rtol=1e-9)
    fills = [slow.conditional_mean(x, gaussians[label]) for x, label in zip(X, labels, strict=True)]
    assert_allclose(_core.complete(X, gaussians, labels), fills, atol=1e-9)
    counts = np.array([1.0, 30, 2, 500])
    assert_array_equal(
        _core.likeliest(X, gaussians, counts), np.argmax(densities + np.log(counts), axis=1)
    )


@pytest.mark.parametrize("pooling", [3.0, 1e9])
@pytest.mark.parametrize("n_guides", [0, 3])
def test_the_variational_steps_are_those_of_a_slow_loop(pooling, n_guides):
    rng = np.random.default_rng(0)
    whole = rng.normal(size=(70, 3)) @ rng.normal(size=(3, 12)) + 0.3 * rng.normal(size=(70, 12))
    X, labels = with_random_gaps(whole, 0.3, rng), np.zeros(70, np.int32)
    guide = np.ascontiguousarray(np.linalg.qr(rng.normal(size=(12, 3)))[0].T[:n_guides])
    found = _core.cluster_and_complete(X, np.nan_to_num(X), labels, guide, 3, 1, 7, 0, 0, pooling)
    (start,) = _core.fit_gaussians(np.nan_to_num(X), labels, 1, 3)
    centre, covariance = slow.variational_fit(X, start, guide, pooling, n_steps=7)
    (ours,) = found.gaussians
    assert_allclose(ours.centre, centre, atol=1e-7)
    assert_allclose(ours.loadings.T @ ours.loadings, covariance, atol=1e-7)


def test_the_evidence_rises_and_spare_directions_collapse():
    rng, labels = np.random.default_rng(0), np.zeros(300, np.int32)
    whole = rng.normal(size=(300, 3)) @ rng.normal(size=(3, 30)) + 0.2 * rng.normal(size=(300, 30))
    X = with_random_gaps(whole, 0.5, rng)
    start = X, np.nan_to_num(X), labels, X[:0]
    fits = [_core.cluster_and_complete(*start, 8, 1, n, 0, 0, 1e9) for n in (1, 2, 5, 20, 600)]
    assert np.all(np.diff([fit.evidence for fit in fits]) > 0)
    (gaussian,) = fits[-1].gaussians
    assert len(gaussian.loadings) == 3
    assert_allclose(gaussian.noise.mean(), 0.2**2, rtol=0.15)
    # The bound is below the likelihood, by the price of the parameters.
    assert fits[-1].evidence < _core.observed_log_densities(X, [gaussian]).sum()


@pytest.mark.parametrize("shape", [(200, 9), (7, 30)])
def test_a_gaussian_has_the_leading_principal_directions(shape):
    X = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[1] + 1) + 5
    (found,) = fit_gaussians(X, np.zeros(len(X), int), 4)
    values, vectors = np.linalg.eigh(np.cov(X.T, bias=True))
    leading = (vectors[:, -4:] * values[-4:]) @ vectors[:, -4:].T
    assert_allclose(found.centre, X.mean(axis=0))
    assert_allclose(found.loadings.T @ found.loadings, leading, atol=1e-6 * values[-1])
    assert_allclose(found.noise, values[:-4].sum() / shape[1])


def test_whitening_is_a_noise_that_follows_the_variance_within_the_parts():
    rng, parts = np.random.default_rng(0), np.arange(24, dtype="i4") % 4
    rows = (rng.normal(size=(24, 10)) + rng.normal(size=(4, 10))[parts]) * np.arange(1, 11)
    gaussians = fit_gaussians(rows, parts, 9)
    mixture = Mixture(gaussians, np.ones(4), parts[:4], 4, Shape(9, 1, 1, 0.5, 0.0, True))
    within = np.mean([rows[parts == part].var(axis=0) for part in range(4)], axis=0)
    profile = within + 0.3 * within.mean()
    noise = 0.5 * profile * np.mean(within / profile)
    densities = [
        multivariate_normal.logpdf(rows, g.centre, slow.covariance(g._replace(noise=noise)))
        for g in gaussians
    ]
    differences = mixture.nearest(rows).log_densities - np.transpose(densities)
    assert np.ptp(differences) < 1e-4


def test_batches_end_at_the_mean_and_covariance_of_all_rows():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(300, 6)) + np.arange(300)[:, None] / 50, np.arange(300) % 2
    found, counts = fit_gaussians(X[:20], labels[:20], 6), np.array([10.0, 10])
    for batch in np.split(np.arange(20, 300), [1, 100]):
        found, counts = absorb(found, counts, X[batch], labels[batch].astype("i4"), 6)
    assert_array_equal(counts, 150)
    for label, gaussian in enumerate(found):
        assert_allclose(gaussian.centre, X[labels == label].mean(axis=0))
        covariance = np.cov(X[labels == label].T, bias=True)
        assert_allclose(gaussian.loadings.T @ gaussian.loadings, covariance, atol=1e-5)


@pytest.mark.parametrize(("d", "dtype", "tolerance"), [(8, "f8", 1e-5), (40, "f4", 1e-3)])
@pytest.mark.parametrize("n", [1, 300])
def test_the_packed_mixture_gives_the_dense_log_densities(d, dtype, tolerance, n):
    rng, count = np.random.default_rng(0), 90
    parts = np.arange(3000) % count
    rows = rng.normal(size=(3000, d)) + rng.normal(size=(count, d))[parts]
    gaussians, counts = fit_gaussians(rows, parts, 5), rng.uniform(1, 9, count)
    clusters = np.arange(count, dtype="i4") % 7
    mixture = Mixture(gaussians, counts, clusters, 7, Shape(5, 1, 1, 0.0, 1.0))
    assert mixture.packed.vectors.dtype == dtype
    densities = np.log(counts / counts.sum()) + np.column_stack(
        [multivariate_normal.logpdf(rows[:n], g.centre, slow.covariance(g)) for g in gaussians]
    )
    found = mixture.nearest(rows[:n])
    best = np.column_stack([densities[:, clusters == c].max(axis=1) for c in range(7)])
    assert_allclose(found.log_densities, best, atol=tolerance)
    assert_array_equal(found.parts, densities.argmax(axis=1))
