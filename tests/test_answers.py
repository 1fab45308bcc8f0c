"""What a fit says beyond its labels, and its life among scikit-learn's tools."""

import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import orth, subspace_angles
from scipy.sparse import csr_array
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from tests.planted import fitted

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import cluster_quality, clustering_accuracy
from subspan.representation import LSR

X, Y = make_subspaces(400, 30, dim=[2, 4, 6], noise=0.1, random_state=0)
ANSWERS = ["dimensions_", "offsets_", "confidence_", "outlier_scores_", "quality_"]


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("options", [{}, {"n_components": 14}, {"max_samples": 150}], ids=repr)
def test_new_samples_join_their_subspace(storage, options):
    model = SubspaceClustering(3, **options, random_state=0).fit(storage(X[:300]))
    assert clustering_accuracy(Y, np.r_[model.labels_, model.predict(storage(X[300:]))]) > 0.98
    assert sorted(model.dimensions_) == [2, 4, 6]
    assert all(basis.shape[1] == 30 for basis in model.bases_)
    assert model.confidence_.shape == model.outlier_scores_.shape == (300,)


@pytest.mark.parametrize("max_samples", [None, 100])
def test_fitted_samples_keep_their_labels(max_samples):
    noise = np.random.default_rng(0).normal(size=(200, 10))
    model = SubspaceClustering(4, max_samples=max_samples).fit(noise)
    assert_array_equal(model.predict(noise), model.labels_)
    with pytest.raises(ValueError, match="10 features"):
        model.predict(X)


@pytest.mark.parametrize("offset", [0, 2])
def test_bases_span_the_planted_subspaces_despite_outliers(offset):
    shape = {"dim": [2, 3, 5], "offset": offset, "n_outliers": 20, "random_state": 0}
    samples, y = make_subspaces(300, 30, **shape)
    stages = {"representation": LSR(affine=offset > 0), "affinity": "snn", "refine": True}
    model = SubspaceClustering(3, **stages, random_state=0).fit(samples)
    for label in range(3):
        members, found = samples[y == label], np.bincount(model.labels_[y == label]).argmax()
        basis, centred = model.bases_[found], members - model.offsets_[found]
        assert_allclose(basis @ basis.T, np.eye(shape["dim"][label]), atol=1e-9)
        assert subspace_angles(basis.T, orth(centred.T, 1e-8)).max() < 1e-6
        assert_allclose(centred @ basis.T @ basis, centred, atol=1e-6)


def test_an_outlier_score_is_a_leave_one_out_residual():
    model = SubspaceClustering(3, representation="lsr", affinity="ssm").fit(X)
    rows = (X / np.linalg.norm(X, axis=1, keepdims=True))[model.labels_ == 0]
    residuals = np.linalg.norm(rows - LSR(0.01 * len(rows)).fit(rows).coef_ @ rows, axis=1)
    assert_allclose(np.ptp(model.outlier_scores_[model.labels_ == 0] / residuals), 0, atol=1e-8)


def test_outliers_and_mistakes_are_flagged():
    samples, y = make_subspaces(450, 30, noise=0.2, n_outliers=50, random_state=0)
    assert roc_auc_score(y < 0, SubspaceClustering(5).fit(samples).outlier_scores_) > 0.95
    samples, y = make_subspaces(600, 12, 3, 5, noise=0.4, random_state=0)
    model = SubspaceClustering(3, random_state=0).fit(samples)
    classes = np.array([np.bincount(y[model.labels_ == c]).argmax() for c in range(3)])
    assert roc_auc_score(classes[model.labels_] == y, model.confidence_) > 0.8
    assert 0 <= model.confidence_.min() < model.confidence_.max() <= 1


def test_quality_tells_structure_from_none():
    rng = np.random.default_rng(0)
    assert SubspaceClustering(3).fit(X).quality_ > 0.6
    assert SubspaceClustering(3).fit(rng.normal(size=X.shape)).quality_ < 0.1
    merged_and_split = np.where(Y == 2, 1 + (X[:, 0] > 0), 0)
    assert cluster_quality(X, rng.permutation(Y)) == cluster_quality(X, 0 * Y) == 0
    assert cluster_quality(X, merged_and_split) < cluster_quality(X, Y) / 2


def test_answers_do_not_read_the_callers_array_later():
    samples = X.copy()
    model, other = (SubspaceClustering(3, normalize=False, random_state=0) for _ in range(2))
    model.fit(samples)
    samples[:] = 0
    assert_allclose(model.outlier_scores_, other.fit(X).outlier_scores_)


@pytest.mark.parametrize("affinity", ["auto", "precomputed"])
def test_renumbering_the_labels_in_place_changes_no_answer(affinity):
    samples = X if affinity == "auto" else (X @ X.T) ** 4
    model, other = (fitted(samples, 3, affinity=affinity) for _ in range(2))
    model.labels_ += 1
    assert_array_equal(model.predict_proba(samples), other.predict_proba(samples))
    assert_array_equal(model.confidence_, other.confidence_)


def test_a_refit_that_fails_leaves_the_estimator_unfitted():
    model = fitted(X, 3)
    with pytest.raises(ValueError, match="n_samples=2"):
        model.fit(X[:2, :4])
    with pytest.raises(NotFittedError):
        model.predict(X[:, :4])


def test_pickle_and_joblib(tmp_path):
    model = SubspaceClustering(3, max_samples=200).fit(X[:300])
    joblib.dump(model, tmp_path / "model")
    copies = [pickle.loads(pickle.dumps(model)), joblib.load(tmp_path / "model", mmap_mode="r")]
    for restored in copies:
        assert_array_equal(restored.predict(X), model.predict(X))
        assert repr(restored.candidates_) == repr(model.candidates_)
        for name in ANSWERS:
            assert_allclose(getattr(restored, name), getattr(model, name))


@pytest.mark.parametrize("noise", [0.01, 0.05])
def test_quality_is_high_for_wide_rows_that_were_projected(noise):
    model = fitted(make_subspaces(500, 300, 4, 4, noise=noise, random_state=0)[0], 4)
    assert model.best_params_["n_components"] is not None
    assert model.quality_ > 0.95


@pytest.mark.parametrize(("scoring", "y"), [(None, None), ("adjusted_rand_score", Y)])
def test_a_grid_search_over_a_pipeline(scoring, y):
    model = SubspaceClustering(representation=LSR(), affinity="ssm", random_state=0)
    grid = {
        "subspaceclustering__n_clusters": [2, 3, 6],
        "subspaceclustering__representation__lam": [1],
    }
    search = GridSearchCV(make_pipeline(MaxAbsScaler(), model), grid, scoring=scoring, cv=2)
    assert search.fit(X, y).best_params_["subspaceclustering__n_clusters"] == 3
