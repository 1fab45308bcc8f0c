"""What a fit says of its clusters beyond the labels is true, and costs nothing until it is read."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs
from sklearn.preprocessing import normalize
from tests.planted import documents, fitted, subspaces

from subspan import Factored, SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import cluster_quality, clustering_accuracy
from subspan.representation import LSR


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("d", [30, 400])
def test_dimensions_are_the_planted_ones(storage, d):
    X, _ = make_subspaces([60, 60, 60], d, dim=[2, 4, 7], noise=0.1, random_state=0)
    assert sorted(fitted(storage(X), 3).dimensions_) == [2, 4, 7]


def test_a_topic_has_few_dimensions_in_any_container():
    X, _ = documents()
    sparse, dense = (fitted(rows).dimensions_ for rows in (X, X.toarray()))
    assert_array_equal(sparse, dense)
    assert sparse.max() < 40  # Half of a topic's rows.


@pytest.mark.parametrize("options", [{}, {"n_components": 25}, {"max_samples": 150}], ids=repr)
@pytest.mark.parametrize("d", [30, 300])
def test_bases_are_in_the_features_of_x(d, options):
    X = np.insert(subspaces(300, d, noise=0.02)[0], [2] * d, 0, axis=1)
    model = fitted(X, **options)
    for label, basis in enumerate(model.bases_):
        axes = np.linalg.svd(X[model.labels_ == label], full_matrices=False)[2][:4]
        assert_allclose(basis @ basis.T, np.eye(4), atol=1e-4)
        assert subspace_angles(basis.T, axes.T).max() < 0.05


def nested_blobs():
    """Three pairs of blobs."""
    centres = np.repeat(30 * np.eye(3, 10), 2, axis=0) + 6 * np.eye(6, 10, 3)
    return make_blobs(420, centers=centres, random_state=0)


@pytest.mark.parametrize("cut", ["normalized", "modularity", "compact"])
def test_labels_at_other_granularities(cut):
    X, y = nested_blobs()
    model = fitted(X, 6, cut=cut)
    assert clustering_accuracy(y, model.labels_) >= 0.99
    assert clustering_accuracy(y // 2, model.labels_at(3)) == 1
    assert clustering_accuracy(y // 2, fitted(X, 3, cut=cut).labels_) == 1
    assert_array_equal(model.labels_at(6), model.labels_)
    with pytest.raises(ValueError, match="n_clusters=421"):
        model.labels_at(421)


def test_the_bounds_choose_the_granularity():
    X, _ = nested_blobs()
    assert fitted(X, "auto", min_clusters=4).n_clusters_ == 6
    assert fitted(X, "auto", min_clusters=8).n_clusters_ >= 8
    assert fitted(X, "auto", max_clusters=5).n_clusters_ <= 5
    with pytest.raises(ValueError, match="min_clusters=7"):
        fitted(X, "auto", min_clusters=7, max_clusters=6)


@pytest.mark.parametrize(
    "stages",
    [
        {"representation": "lsr"},
        {"representation": "omp"},
        {"affinity": "ssm"},
        {"affinity": "svdm"},
        {"representation": "lsr", "affinity": "sm"},
    ],
    ids=repr,
)
def test_the_number_is_found_with_named_stages(stages):
    assert fitted(subspaces(300)[0], "auto", **stages).n_clusters_ == 5


def test_perfect_planes_have_full_quality_and_noise_has_little():
    planes, _ = make_subspaces(300, 10, 3, 2, random_state=0)
    assert fitted(planes, 3).quality_ > 0.95
    assert fitted(np.random.default_rng(0).normal(size=(300, 10)), 3).quality_ < 0.3


@pytest.mark.parametrize(("count", "jitter"), [(4, 1.0), (20, 0.0), (20, 1e-3)])
def test_splitting_off_strays_or_copies_has_little_quality(count, jitter):
    X, _ = subspaces(300)
    rng = np.random.default_rng(1)
    extra = normalize(rng.normal(size=30) + jitter * rng.normal(size=(count, 30)))
    assert cluster_quality(np.r_[X, extra], np.arange(300 + count) >= 300) < 0.3


@pytest.mark.parametrize("model", [SubspaceClustering(5), LSR()], ids=repr)
def test_listing_and_displaying_compute_nothing(model, monkeypatch):
    model.fit(subspaces(100)[0])
    calls = []
    monkeypatch.setattr(SubspaceClustering, "_fitted", calls.append)
    monkeypatch.setattr(Factored, "toarray", lambda self: calls.append(self))
    assert "fit" in dir(model)
    assert type(model).__name__ in model._repr_mimebundle_()["text/html"]
    assert calls == []
