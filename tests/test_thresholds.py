"""On either side of each size threshold, how X is stored changes neither clusters nor cost."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csc_array, csr_array
from sklearn.datasets import make_blobs
from tests.containers import mapped
from tests.planted import documents, fitted, subspaces

from subspan._data import frames, preparation, samples
from subspan._data.preparation import SHARED_AXES
from subspan._model import new_rows, voter
from subspan._select import constants, junk
from subspan.metrics import clustering_accuracy
from subspan.representation import KernelLSR

THRESHOLDS = {
    "none": [],
    "trial": [(constants, "TRIAL_ROWS", 160)],
    "subset": [
        (constants, "TRIAL_ROWS", 150),
        (constants, "SUBSET_ROWS", 170),
        (constants, "SUBSET_ROWS_PER_CLUSTER", 1),
        (new_rows, "_ROWS_AT_ONCE", 50),
        (voter, "_MOST_ATOMS", 120),
        (voter, "_ROWS_TO_CHOOSE_ON", 60),
    ],
    "blocks": [
        (samples, "_ENTRIES_IN_A_BLOCK", 1),
        (preparation, "_ROWS_TO_FIT", (150, 200)),
        (frames, "_LARGEST_EXACT_SIDE", 10),
    ],
}


FORMS = {
    "float32": lambda X, _: X.astype("f4"),
    "uint8": lambda X, _: X.astype("u1"),
    "int64 by columns": lambda X, _: np.asfortranarray(X, "i8"),
    "big-endian": lambda X, _: X.astype(">f8"),
    "strided": lambda X, _: np.repeat(X.astype(">u2"), 2, axis=1)[:, ::2],
    "memmap": lambda X, folder: mapped(X.astype("u1"), folder),
    "CSR": lambda X, _: csr_array(X),
    "CSC": lambda X, _: csc_array(X.astype("f4")),
    "DataFrame": lambda X, _: pd.DataFrame(X.astype("i2")),
}


def as_bytes(X, y):
    """Every form holds these values exactly."""
    return np.round(255 * (X - X.min()) / np.ptp(X)), y


KINDS = {
    "narrow": as_bytes(*subspaces(400, SHARED_AXES - 1)),
    "wide": as_bytes(*subspaces(400, SHARED_AXES + 2)),
    "text": (documents()[0].toarray(), documents()[1]),
}


def lower(monkeypatch, thresholds):
    for module, name, value in thresholds:
        monkeypatch.setattr(module, name, value)


@pytest.mark.parametrize("thresholds", THRESHOLDS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_form_gives_the_same_clusters(kind, thresholds, monkeypatch, tmp_path):
    lower(monkeypatch, THRESHOLDS[thresholds])
    X, y = KINDS[kind]
    expected = fitted(X[:360])
    assert clustering_accuracy(y, expected.predict(X)) >= 0.97
    for name, form in FORMS.items():
        model = fitted(form(X[:360], tmp_path))
        assert_array_equal(model.labels_, expected.labels_, name)
        assert_array_equal(model.predict(form(X, tmp_path)), expected.predict(X), name)


def test_flat_clusters_are_fitted_on_a_subset(monkeypatch):
    lower(monkeypatch, THRESHOLDS["subset"])
    X, y = subspaces()
    model = fitted(X)
    assert model.approximate_
    assert len(model.sample_indices_) == 170
    assert clustering_accuracy(y, model.labels_) == 1


def test_junk_beyond_the_trial_is_found_in_blocks(monkeypatch, tmp_path):
    lower(monkeypatch, [(constants, "TRIAL_ROWS", 400), (junk, "_ROWS_AT_ONCE", 70)])
    X, y = subspaces(600, n_outliers=100)
    X = np.round(100 * X)
    expected = fitted(X, outliers=True).labels_
    assert clustering_accuracy(y, expected) >= 0.98
    for name in "float32", "big-endian", "CSR":
        assert_array_equal(fitted(FORMS[name](X, tmp_path), outliers=True).labels_, expected, name)


@pytest.mark.parametrize("n", [5000, 5001])
def test_the_neighbour_search_turns_approximate(n, tmp_path):
    X, y = as_bytes(*make_blobs(n, 20, centers=5, cluster_std=2, random_state=0))
    stages = {"representation": KernelLSR(n_neighbors=15), "affinity": "ssm"}
    for name in "uint8", "big-endian", "CSR":
        model = fitted(FORMS[name](X, tmp_path), **stages)
        assert model.approximate_ == (n > 5000)
        assert clustering_accuracy(y, model.labels_) == 1


def peak_of(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_bytes_are_never_copied_whole(monkeypatch):
    lower(monkeypatch, [(constants, "TRIAL_ROWS", 300), (preparation, "_ROWS_TO_FIT", (300, 300))])
    rng = np.random.default_rng(0)
    X = rng.integers(60, size=(8000, 4000), dtype="u1")
    X += rng.integers(190, size=(5, 4000), dtype="u1")[np.arange(8000) % 5]
    # Even a float32 copy would take four times X.
    assert peak_of(lambda: fitted(X, n_jobs=1).predict(X)) < 2 * X.nbytes


def test_memory_follows_the_entries_and_not_the_columns():
    def use(n_columns):
        X, y = documents(n_columns=n_columns)
        model = fitted(X[:300], n_jobs=1)
        assert clustering_accuracy(y, model.predict(X)) >= 0.99
        assert model.bases_[0].shape[1] == n_columns
        assert len(model.outlier_scores_) == 300

    # A few vectors as long as a row are allowed, but none for each sample or axis.
    assert peak_of(lambda: use(2**20)) < peak_of(lambda: use(1000)) + 6 * 8 * 2**20
