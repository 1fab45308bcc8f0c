"""Each preparation follows its formula, and the default picks one that suits the data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.preprocessing import normalize
from tests.containers import as_array
from tests.planted import accuracy, documents, fitted, subspaces

from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy

COUNTS = np.random.default_rng(0).poisson(2.0, (80, 12)).astype(float)
SHARES = normalize(COUNTS, "l1")
IDF = 1 + np.log(81 / (1 + np.count_nonzero(COUNTS, axis=0)))
FORMULAS = {
    None: COUNTS,
    "unit": normalize(COUNTS),
    "sqrt": np.sqrt(SHARES),
    "counts": normalize(np.log1p(SHARES / np.quantile(SHARES[SHARES > 0], 0.5, method="higher"))),
    "tfidf": normalize(np.log1p(COUNTS / np.median(COUNTS[COUNTS > 0])) * IDF),
    "standardize": COUNTS / COUNTS.std(axis=0),
}


class Recorder:
    def fit(self, X):
        self.rows = as_array(X)
        self.coef_ = self.rows @ self.rows.T


def prepared(X, **options):
    stages = {"representation": Recorder(), "affinity": "ssm", "normalize": False}
    return fitted(X, 2, **stages | options).representation_.rows


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("name", FORMULAS)
def test_a_preparation_follows_its_formula(name, storage):
    X, rows = storage(COUNTS), FORMULAS[name]
    assert_allclose(prepared(X, preparation=name), rows, atol=1e-12)
    found = prepared(X, preparation=name, center=True, normalize=True)
    assert_allclose(found, normalize(rows - rows.mean(axis=0)), atol=1e-12)


@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("name", [None, "sqrt"])
def test_a_projection_keeps_the_leading_axes(name, center):
    rows = FORMULAS[name] - center * FORMULAS[name].mean(axis=0)
    scores = rows @ np.linalg.svd(rows)[2][:4].T
    found = prepared(COUNTS, preparation=name, center=center, n_components=4)
    assert_allclose(np.abs(found), np.abs(scores), atol=1e-3 * scores.std())


def with_noise_features():
    X, y = subspaces(300, 70, noise=0.05)
    return np.c_[X / X.std(), np.random.default_rng(0).normal(size=(300, 280))], y


def test_select_keeps_the_correlated_features():
    is_kept = prepared(with_noise_features()[0], preparation="select").any(axis=0)
    assert is_kept[:70].mean() > 0.9
    assert is_kept[70:].mean() < 0.02


def cells():
    """Counts of genes whose levels, like the cells' depths, span orders of magnitude."""
    rng, y = np.random.default_rng(0), np.arange(300) % 4
    levels = rng.lognormal(0, 2, 400) * rng.lognormal(0, 0.5, (4, 400))
    return rng.poisson(
        levels[y] * rng.lognormal(0, 0.7, (300, 1)) * rng.gamma(2, 0.5, (300, 400))
    ), y


def in_different_units():
    X, y = make_blobs(300, 8, centers=4, random_state=0)
    return np.c_[X, np.random.default_rng(0).normal(0, 1e4, 300)], y


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (cells, {"counts", "sqrt"}),
        (documents, {"tfidf", "counts"}),
        (in_different_units, {"standardize"}),
        (with_noise_features, {"select"}),
    ],
)
def test_the_default_prepares_each_kind(make, names):
    X, y = make()
    model = fitted(X, y.max() + 1)
    assert model.best_params_["preparation"] in names
    assert clustering_accuracy(y, model.labels_) >= 0.97


def test_gross_corruption():
    assert accuracy(*subspaces(300, 100, noise=0.05, corruption=0.2)) >= 0.85


@pytest.mark.parametrize(("d", "deviation"), [(2, 1.0), (10, 5.0), (50, 10.0)])
def test_blobs_are_parted_as_well_as_by_kmeans(d, deviation):
    X, y = make_blobs(600, d, centers=4, cluster_std=deviation, random_state=0)
    by_kmeans = clustering_accuracy(y, KMeans(4, n_init=10, random_state=0).fit_predict(X))
    assert accuracy(X, y) >= by_kmeans - 0.01


def test_sizes_of_fifty_to_one():
    assert accuracy(*make_subspaces([1000, 20, 20], 30, dim=4, noise=0.05, random_state=1)) >= 0.99
