"""Flats that cross or fill most of the space, which no graph can part."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn import datasets
from sklearn.base import clone
from sklearn.decomposition import PCA
from tests.planted import fitted
from tests.references import flats as slow
from tests.references.flats import best_accuracy, crossing_flats

from subspan import _core
from subspan._fit.flats import Flats
from subspan.datasets import make_subspaces
from subspan.metrics import cluster_quality, clustering_accuracy

CROSSING = {
    "lines in a plane": lambda: crossing_flats([100] * 4, 2, 1, offset=0.5),
    "noiseless planes": lambda: crossing_flats([200] * 3, 3, 2, noise=0),
    "mixed dimensions": lambda: crossing_flats([100, 200, 400], 4, [1, 2, 3], offset=0.2),
    "hyperplanes": lambda: crossing_flats([300] * 2, 9, 8),
    "unequal sizes": lambda: crossing_flats([80, 200, 600], 10, 7, noise=0.05),
    "50 of 60 dimensions": lambda: make_subspaces(1200, 60, 2, 50, noise=0.03, random_state=0),
    "more rows than are searched": lambda: crossing_flats([1300] * 3, 6, 5),
}


def planes(size=300):
    return crossing_flats([size] * 3, 3, 2, seed=6)


def test_the_densities_are_those_of_each_label():
    X, y = crossing_flats([40, 60, 90], 5, 3, noise=0.1, offset=1)
    rows = X.astype(float) * [1, 10, 100, 0.1, 1] + 7
    ours = Flats(_core.fit_flats(rows, y.astype("i4")), 1.0).log_densities(rows)
    theirs = slow.log_densities(rows, y, rows)
    assert_allclose(log_softmax(ours, axis=1), log_softmax(theirs, axis=1), rtol=1e-6, atol=1e-6)


def test_the_evidence_is_that_of_leaving_each_row_out():
    X, y = crossing_flats([25, 40], 4, 2, noise=0.05, offset=3)
    rows = X.astype(float)
    expected = slow.left_out_evidence(rows, y)
    assert _core.flat_evidence(rows, y.astype("i4")) == pytest.approx(expected, abs=0.005)
    # A row that is not left out would seem this much likelier.
    own = slow.log_densities(rows, y, rows).max(axis=1) - slow.log_densities(rows, 0 * y, rows).T
    assert own.mean() > expected + 0.3


@pytest.mark.parametrize("name", CROSSING)
def test_the_default_matches_the_true_gaussians(name):
    X, y = CROSSING[name]()
    model = fitted(X, y.max() + 1)
    assert clustering_accuracy(y, model.labels_) >= best_accuracy(X, y) - 0.02
    assert_array_equal(clone(model).set_params(**model.best_params_).fit_predict(X), model.labels_)


FORMS = {
    "huge": lambda X, rng: X * 1e30,
    "tiny": lambda X, rng: X.astype(float) * 1e-200,
    "far from the origin": lambda X, rng: X.astype(float) + 1e7,
    "in different units": lambda X, rng: X * [1, 100, 1e4],
    "uint8": lambda X, rng: np.clip(30 * X + 128, 0, 255).astype(np.uint8),
    "sparse": lambda X, rng: csr_array(X),
    "with idle features": lambda X, rng: np.c_[
        X, X[:, 0], np.ones(len(X)), rng.normal(size=len(X))
    ],
    "within 100 features": lambda X, rng: rng.normal(X @ rng.normal(size=(3, 100)), 0.03),
    "with junk": lambda X, rng: np.r_[X, rng.uniform(-3, 3, (90, 3)), [[1e6, 0, 0], [0, 0, 0]]],
}


@pytest.mark.parametrize("form", FORMS)
def test_planes_in_any_form(form):
    X, y = planes()
    labels = fitted(FORMS[form](X, np.random.default_rng(0)), 3).labels_
    assert clustering_accuracy(y, labels[: len(y)]) >= 0.95


def test_a_few_gaps_leave_the_whole_rows_on_their_planes():
    X, y = planes()
    X[np.random.default_rng(0).random(X.shape) < 0.02] = np.nan
    is_whole = ~np.isnan(X).any(axis=1)
    assert clustering_accuracy(y[is_whole], fitted(X, 3).labels_[is_whole]) >= 0.95


def test_planes_along_the_axes():
    X, y = np.random.default_rng(0).normal(size=(450, 3)), np.arange(450) % 3
    X[np.arange(450), y] = 0
    assert clustering_accuracy(y, fitted(X, 3).labels_) == 1


def test_new_rows_and_those_beyond_a_subset_follow_the_flats():
    X, y = planes(600)
    model, least = fitted(X[:900], 3), best_accuracy(X, y) - 0.02
    for answers in model, model.compact(), pickle.loads(pickle.dumps(model)):
        assert clustering_accuracy(y[900:], answers.predict(X[900:])) >= least
    assert clustering_accuracy(y, fitted(X, 3, max_samples=200).labels_) >= least


def test_confidence_is_low_only_at_a_crossing():
    X, y = planes()
    chances = np.sort(np.exp(log_softmax(slow.log_densities(X, y, X), axis=1)), axis=1)
    confidence = fitted(X, 3).confidence_
    assert np.abs(confidence - (chances[:, -1] - chances[:, -2])).mean() < 0.02
    assert confidence.min() < 0.2


def test_quality_prefers_the_flats_to_a_graph_cut():
    X, y = planes()
    assert fitted(X, 3).quality_ > 0.9
    assert cluster_quality(X, y) > cluster_quality(X, fitted(X, 3, cut="normalized").labels_) + 0.3


def test_quality_is_highest_for_the_true_number_of_flats():
    X, _ = crossing_flats([150] * 4, 8, 3)
    assert np.argmax([fitted(X, k).quality_ for k in range(2, 7)]) == 2


@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_flats_are_counted(count):
    assert fitted(crossing_flats([200] * count, 4, 3)[0], "auto").n_clusters_ == count


def some_digits():
    """Their borders are zero in some classes only, so each class lies on an exact flat."""
    X, y = datasets.load_digits(return_X_y=True)
    return X[np.isin(y, [2, 3, 8])], 3


def with_blocks_of_gaps():
    """The filled rows lie on two exact flats."""
    X = np.random.default_rng(0).normal(size=(400, 4))
    X[:200, 0] = X[200:, 1] = np.nan
    return X, 2


NO_FLATS = {
    "moons": lambda: (datasets.make_moons(400, noise=0.1, random_state=0)[0], 2),
    "a spiral": lambda: (datasets.make_swiss_roll(400, random_state=0)[0][:, ::2], 4),
    "a table": lambda: (datasets.load_breast_cancer().data, 2),
    "answers on a scale": lambda: (np.random.default_rng(0).integers(3, size=(400, 6)), 3),
    "digits": some_digits,
    "filled gaps": with_blocks_of_gaps,
}


@pytest.mark.parametrize("name", NO_FLATS)
def test_other_data_is_not_taken_for_flats(name):
    assert fitted(*NO_FLATS[name]()).best_params_["cut"] != "flat"


@pytest.mark.parametrize("left_out", range(3))
def test_thin_cores_among_many_strays_are_no_flats(data, left_out):
    X, y = data.load("fields/bulk_christensen")
    rows = PCA(3, random_state=0).fit_transform(X[y != left_out].astype(float))
    assert clustering_accuracy(y[y != left_out], fitted(rows, 2).labels_) >= 0.95


def test_a_cluster_too_small_for_a_gaussian_is_kept():
    X, y = make_subspaces([217, 69, 314, 30], 30, dim=[1, 6, 2, 8], noise=0.01, random_state=0)
    assert clustering_accuracy(y, fitted(X, 4).labels_) >= 0.99


def test_the_cut_by_name():
    X, y = planes()
    for options in {}, {"representation": "lsr", "affinity": "ssm"}:
        assert clustering_accuracy(y, fitted(X, 3, cut="flat", **options).labels_) >= 0.96
    assert fitted(X[:12], 3, cut="flat").n_clusters_ == 3
    X, y = make_subspaces(300, 200, 3, 3, random_state=0)
    assert clustering_accuracy(y, fitted(X, 3, cut="flat").labels_) == 1
    with pytest.raises(ValueError, match="at most 64 features, not 200"):
        fitted(X, 3, cut="flat", representation="lsr")
