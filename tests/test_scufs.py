import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import roc_auc_score
from tests.references import solvers

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import CIL2, SCUFS


def with_noise_features(n_samples, n_real, size=1.0, seed=0):
    X, _ = make_subspaces(n_samples, n_real, noise=0.05, random_state=seed)
    noise = np.random.default_rng(seed + 1).normal(size=X.shape)
    return np.hstack([X / X.std(axis=0), size * noise]), np.arange(2 * n_real) < n_real


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("beta", [0, 0.5])
@pytest.mark.parametrize("fixed", [None, "L", "R"])
def test_steps_match_the_reference(small, beta, fixed):
    model = SCUFS(50, laplacian=beta > 0, beta=beta or 1, fixed=fixed, max_iter=6, tol=0).fit(small)
    coef, dictionary, norms = solvers.scufs(small, 50, 6, beta, fixed)
    assert_allclose(model.coef_ @ np.eye(len(small)), coef, atol=1e-4)
    assert_allclose(model.dictionary_, dictionary, atol=1e-4)
    assert_allclose(model.feature_norms_, norms, atol=1e-4)
    squares = (small - coef @ dictionary) ** 2
    assert_allclose(model.weights_, np.exp(-squares / (2 * squares.mean())), atol=1e-3)


@pytest.mark.parametrize(
    ("options", "gamma", "error"),
    [
        ({}, 50, 1e-3),
        ({"laplacian": True, "beta": 0.5}, 50, 1e-3),
        ({"fixed": "L"}, 50, 1e-4),
        ({}, 1e7, 1e-2),  # Too weak a ridge for float32, so the steps must move to float64.
    ],
    ids=str,
)
def test_wide_data_in_float32_keeps_to_the_reference(options, gamma, error):
    X = make_subspaces(150, 200, 5, 8, noise=0.02, random_state=0)[0] + 0.2
    model = SCUFS(gamma, **options).fit(X)
    steps = options.get("beta", 0), options.get("fixed")
    coef, dictionary, _ = solvers.scufs(X, gamma, model.n_iter_, *steps)
    assert np.linalg.norm(model.coef_ - coef) <= error * np.linalg.norm(coef)
    assert np.linalg.norm(model.dictionary_ - dictionary) <= error * np.linalg.norm(dictionary)


@pytest.mark.parametrize("shape", [(60, 150), (150, 40)], ids=["wide", "tall"])
def test_gamma_follows_the_held_out_errors(shape):
    X = make_subspaces(*shape, 3, 3, noise=0.16, random_state=0)[0]
    X /= np.sqrt(np.mean(np.sum(X**2, axis=1)))
    weights = np.ones(shape[1])
    for _ in range(2):
        weighted = X * np.sqrt(weights / np.mean(X**2 @ weights))
        lines = weighted if shape[0] <= shape[1] else weighted.T
        errors = lines - solvers.weighted_ridge(lines, 1, 0.2) @ lines
        errors = (errors if lines is weighted else errors.T) * X / weighted
        levels = max(shape) * np.mean(errors**2, axis=0)
        weights = 1 / levels
    levels.sort()
    expected = levels[len(levels) // 2] / levels[len(levels) // 50] ** 2
    assert 10 < expected < 100
    assert SCUFS().fit(1e5 * X).gamma_ == pytest.approx(expected)


def test_gamma_is_low_only_if_every_feature_is_damaged():
    clean, _ = make_subspaces(100, 300, noise=0.02, random_state=0)
    damaged = np.where(np.random.default_rng(1).random(clean.shape) < 0.3, 0.1, clean)
    empty = np.zeros((100, 50))
    assert (
        SCUFS().fit(clean).gamma_ == SCUFS().fit(with_noise_features(300, 70, 4)[0]).gamma_ == 100
    )
    assert SCUFS().fit(damaged).gamma_ == SCUFS().fit(np.hstack([damaged, empty])).gamma_ == 10
    assert SCUFS(gamma=37).fit(damaged).gamma_ == 37


def test_a_few_clean_features_among_many_noisy_ones_are_selected():
    X, _ = make_subspaces(300, 70, noise=0.05, random_state=0)
    noise = np.random.default_rng(9).normal(size=(300, 1120))
    selected = SCUFS().fit(np.hstack([X / X.std(axis=0), noise])).selected_features_
    assert_array_equal(selected[:70], np.arange(70))
    assert len(selected) < 100


def test_the_default_withstands_damaged_faces(data):
    X, y = (part[:320] for part in data.load("yaleb10"))
    rng = np.random.default_rng(0)
    noise = (rng.random(X.shape) * X.max(axis=1, keepdims=True)).astype(X.dtype)
    model = SubspaceClustering(5, representation="scufs", random_state=0)
    labels = model.fit_predict(np.where(rng.random(X.shape) < 0.4, noise, X))
    assert clustering_accuracy(y, labels) >= 0.87


def test_score_is_the_share_explained_without_the_feature(small):
    model = SCUFS().fit(small)
    A = model.dictionary_ / np.sqrt(np.mean(np.sum(small**2, axis=1)))
    predicted = solvers.weighted_ridge(A.T, 1, 2 / model.gamma_) @ small.T
    share = 1 - np.sum((small.T - predicted) ** 2, axis=1) / np.sum(small**2, axis=0)
    assert_allclose(model.feature_scores_, share.clip(0), atol=1e-8)


@pytest.mark.parametrize("shape", [(300, 70), (100, 70), (60, 200)])
@pytest.mark.parametrize("size", [1, 2])
def test_real_features_rank_above_noise(shape, size):
    X, is_real = with_noise_features(*shape, size)
    assert roc_auc_score(is_real, SCUFS().fit(X).feature_scores_) >= 0.95


def test_it_is_a_feature_selector():
    X, is_real = with_noise_features(300, 70)
    assert_array_equal(SCUFS().fit_transform(X), X[:, is_real])
    assert_array_equal(
        SelectFromModel(SCUFS(), importance_getter="feature_scores_").fit(X).get_support(), is_real
    )
    chosen = SCUFS(n_features_to_select=9).fit(X).selected_features_
    assert len(chosen) == 9
    assert is_real[chosen].all()


@pytest.mark.parametrize("model", [SCUFS(), SCUFS(fixed="L"), CIL2()], ids=repr)
def test_weights_mark_the_corrupted_entries(model):
    clean, _ = make_subspaces(100, 300, noise=0.02, random_state=0)
    is_hit = np.random.default_rng(1).random(clean.shape) < 0.02
    weights = model.fit(np.where(is_hit, 0.3, clean)).weights_
    assert roc_auc_score(is_hit.ravel(), -weights.ravel()) > 0.95


def test_a_collapse_is_an_error():
    with pytest.raises(ValueError, match="gamma is too small"):
        SCUFS(gamma=1).fit(np.eye(20))


def test_the_default_gamma_steps_back_from_a_collapse():
    assert SCUFS().fit(np.eye(20)).gamma_ == 100
