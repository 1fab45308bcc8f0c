"""Copies, huge values and empty rows harm no other row, in a fit or in `predict`."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_digits, make_blobs, make_circles
from tests.planted import accuracy, fitted, subspaces

from subspan.metrics import clustering_accuracy

KINDS = {
    "subspaces": subspaces(600, 20),
    "wide subspaces": subspaces(600, 150),
    "blobs": make_blobs(600, 20, centers=5, center_box=(50, 250), cluster_std=10, random_state=0),
}


@pytest.mark.parametrize(("copies", "jitter"), [(5, 0), (5, 1e-12), (5, 1e-3), (50, 1e-3)])
def test_near_copies(copies, jitter):
    X, y = (np.repeat(a, copies, axis=0) for a in subspaces(150 if copies < 50 else 75))
    assert accuracy(X + jitter * np.random.default_rng(0).normal(size=X.shape), y) >= 0.95


@pytest.mark.parametrize("factor", [2, -0.3])
def test_rescaled_copies(factor):
    X, y = subspaces(200)
    assert accuracy(np.r_[X, factor * X], np.r_[y, y], representation="ssc", affinity="sm") >= 0.95


@pytest.mark.parametrize("seed", range(3))
def test_identical_rows_can_be_a_cluster(seed):
    X, y = make_blobs(300, 20, centers=2, random_state=0)
    row = np.random.default_rng(seed).uniform(-10, 10, 20)
    assert accuracy(np.r_[X, np.tile(row, (150, 1))], np.r_[y, [2] * 150]) == 1


def test_the_graph_is_linear_in_repeats():
    model = fitted(np.tile(subspaces(100)[0], (200, 1)))
    graph = model.affinity_matrix_
    assert graph.shape == (20_000, 20_000)
    assert graph.nnz <= model.fitted_graph_.nnz + 2 * 20_000
    assert graph.sum(axis=1).min() > 0


@pytest.mark.parametrize("options", [{}, {"n_components": 20}], ids=["default", "projected"])
@pytest.mark.parametrize(
    ("where", "value"),
    [
        (np.s_[::300, 3], 1e8),
        (np.s_[::300, 3], 1e300),
        (np.s_[::300, :], 1e20),
        (np.s_[::20, :], -9999),
        (np.s_[::20, 3], -9999),
    ],
    ids=["entry", "largest entry", "row", "many rows", "many entries"],
)
@pytest.mark.parametrize("kind", KINDS)
def test_no_data_values(kind, where, value, options):
    X, y = KINDS[kind]
    X, is_sound = X.copy(), np.ones(len(X), bool)
    X[where], is_sound[where[0]] = value, False
    labels = fitted(X[:300], **options).predict(X)
    assert clustering_accuracy(y[is_sound], labels[is_sound]) >= 0.95


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X + 1e6,
        lambda X: np.c_[X, np.full(len(X), 1e7)],
        lambda X: np.c_[X, 1.7e9 + 3600 * np.random.default_rng(0).permutation(len(X))],
    ],
    ids=["offset", "constant column", "timestamps"],
)
@pytest.mark.parametrize("kind", KINDS)
def test_one_direction_dwarfs_the_rest(kind, change):
    X, y = KINDS[kind]
    X = change(X)
    assert clustering_accuracy(y, fitted(X[:300]).predict(X)) >= 0.95


@pytest.mark.parametrize("options", [{}, {"n_components": 30}, {"outliers": True}], ids=repr)
def test_a_prediction_does_not_depend_on_its_batch(options):
    X = load_digits().data[:400]
    model, new = fitted(X[:300], 10, **options), X[300:]
    alone = [model.predict(row[None])[0] for row in new]
    assert_array_equal(model.predict(np.r_[new, 1e200 * new[:1], 0 * new[:1]])[:-2], alone)


def test_an_empty_row_is_no_typical_member():
    X, y = subspaces()
    X[0] = 0
    model = fitted(X)
    assert model.outlier_scores_[0] == model.outlier_scores_.max()
    assert model.confidence_[0] == 0
    assert 0 not in model.sample_indices_
    assert clustering_accuracy(y[1:], model.labels_[1:]) == 1


def test_a_kernel_sees_the_radius():
    X, y = make_circles(400, factor=0.5, noise=0.04, random_state=0)
    assert accuracy(X, y, representation="kernellsr") >= 0.99


def test_the_default_sees_the_position_of_parallel_lines():
    u, y = np.random.default_rng(0).uniform(-1, 1, 300), np.arange(300) % 3
    assert accuracy(np.c_[u, u / 2 + y], y) >= 0.99


@pytest.mark.parametrize("seed", range(3))
def test_no_data_entries_in_many_columns(seed):
    X, y = make_blobs(400, 20, centers=5, cluster_std=2, random_state=0)
    X[np.arange(0, 400, 20), np.random.default_rng(seed).integers(20, size=20)] = -9999
    y[::20] = -1
    assert accuracy(X, y) == 1


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("options", [{}, {"preparation": None, "n_components": 2}], ids=repr)
def test_a_third_of_the_rows_near_the_largest_float(storage, options):
    X, _ = subspaces(90)
    X[::3, 0] = 1e300
    assert np.isfinite(fitted(storage(X), center=False, **options).outlier_scores_).all()
