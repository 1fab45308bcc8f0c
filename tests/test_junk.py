"""Junk takes no cluster from the real rows, and is marked on request."""

import numpy as np
import pytest
from sklearn.metrics import f1_score
from tests.planted import documents, fitted, subspaces
from tests.references.data import with_random_gaps

from subspan._select.junk import _upper_group
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy


def shuffled_documents():
    X, y = documents(960)
    X, is_junk = X.toarray(), np.arange(960) % 6 == 0
    X[is_junk] = np.random.default_rng(0).permuted(X[is_junk], axis=1)
    return X, np.where(is_junk, -1, y)


def with_empty_rows():
    X, y = subspaces(960)
    X[::6], y[::6] = 0, -1
    return X, y


KINDS = {
    "noise": subspaces(800, n_outliers=160),
    "shuffled": shuffled_documents(),
    "empty": with_empty_rows(),
}


@pytest.mark.parametrize("kind", KINDS)
def test_by_default_every_row_keeps_a_label(kind):
    X, y = KINDS[kind]
    labels = fitted(X[:480]).predict(X)
    assert labels.min() == 0
    assert clustering_accuracy(y[y >= 0], labels[y >= 0]) >= 0.99


@pytest.mark.parametrize("kind", KINDS)
def test_junk_is_marked_in_the_fit_and_in_predict(kind):
    X, y = KINDS[kind]
    model = fitted(X[:480], outliers=True)
    for truth, labels in (y[:480], model.labels_), (y[480:], model.predict(X[480:])):
        assert f1_score(truth < 0, labels < 0) >= 0.9
        assert clustering_accuracy(truth, labels) >= 0.95
    assert np.array_equal(model.labels_at(3) < 0, model.labels_ < 0)


def test_a_fit_on_clean_rows_marks_only_new_junk():
    X, y = KINDS["noise"]
    model = fitted(X[y >= 0][:400], outliers=True)
    assert model.labels_.min() == 0
    assert f1_score(y < 0, model.predict(X) < 0) >= 0.9


def test_the_screen_can_be_turned_off():
    X, _ = KINDS["noise"]
    assert len(fitted(X[:300], screen=False).sample_indices_) == 300


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("seed", range(3))
def test_a_subspace_that_nearly_fills_the_space_is_no_junk(seed, noise):
    X, _ = make_subspaces([54, 150], 7, dim=[5, 2], noise=noise, random_state=seed)
    assert fitted(X, 2, outliers=True).labels_.min() == 0


@pytest.mark.parametrize("seed", [1, 3, 4])
def test_loose_clusters_among_many_features_are_no_junk(data, seed):
    if not data.fields():
        pytest.skip("SUBSPAN_DATA has no folder named fields")
    cells = data.load("fields/sc_ting")[0]
    kept = np.random.default_rng(seed).random(cells.shape[1]) < 0.9
    for X in cells[:, kept], with_random_gaps(cells, 0.1, seed):
        assert fitted(X, 7, outliers=True).labels_.min() == 0


def test_scores_that_differ_by_rounding_show_no_junk():
    scores = np.repeat([1 + 2.0**-52, 1 + 2.0**-51], [45, 15])  # Their midpoint rounds up.
    assert _upper_group(scores, 0.01) is None
    assert _upper_group(np.repeat([1.0, 2.0], [45, 15]), 0.01) == 1.5
