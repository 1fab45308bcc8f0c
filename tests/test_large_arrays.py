"""Memory maps and Dask arrays."""

import os
import signal

import dask.array as da
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from tests.containers import mapped
from tests.planted import fitted, subspaces

from subspan._data import large
from subspan.metrics import clustering_accuracy

X, Y = subspaces(9000)
X = X.astype(np.float32)


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(large, "_MOST_ROWS", 5000)
    monkeypatch.setattr(large, "_ROWS_TO_FIT", 1500)
    monkeypatch.setattr(large, "_ENTRIES_IN_A_SLAB", 30_000)


@pytest.mark.usefixtures("little_memory")
def test_a_large_array_is_fitted_in_part_and_labelled_whole(tmp_path):
    by_class = np.argsort(Y, kind="stable")
    on_disk, lazy = mapped(X[by_class], tmp_path), da.from_array(X[by_class], (777, 20))
    model, lazy_model = fitted(on_disk), fitted(lazy)
    assert clustering_accuracy(Y[by_class], model.labels_) > 0.99
    assert model.approximate_
    assert len(model.sample_indices_) <= 1500 < 8000 < model.sample_indices_.max()
    assert [set(model.labels_[rows]) for rows in model.exemplars_] == [{c} for c in range(5)]
    assert isinstance(lazy_model.labels_, da.Array)
    assert_array_equal(lazy_model.labels_.compute(), model.labels_)
    assert_array_equal(model.predict(X[by_class]), model.labels_)
    assert model.score(lazy) > 0.9
    with pytest.raises(AttributeError, match="max_samples=None"):
        _ = model.confidence_
    assert len(fitted(on_disk, max_samples=None).confidence_) == 9000


def test_a_small_lazy_array_is_fitted_whole():
    lazy = da.from_array(X[:900], 200)
    assert_array_equal(fitted(lazy[lazy[:, 0] < 9]).labels_.compute(), fitted(X[:900]).labels_)


@pytest.mark.usefixtures("little_memory")
@pytest.mark.parametrize(
    "name", ["predict", "predict_proba", "transform", "score_samples", "impute"]
)
def test_every_answer_is_that_of_rows_in_memory(name, tmp_path):
    model, rows = fitted(X[:600]), X[:2500].copy()
    rows[2100:, 3] = np.nan
    for answers in model, model.compact():
        call = getattr(answers, name)
        lazy, on_disk = call(da.from_array(rows, (999, 7))), call(mapped(rows, tmp_path))
        assert (lazy.shape, lazy.dtype) == (on_disk.shape, on_disk.dtype)
        assert_array_equal(lazy.compute(), on_disk)
        assert_allclose(on_disk, call(rows), atol=1e-3)
        with pytest.raises(ValueError, match="29 features"):
            call(da.from_array(rows[:, 1:]))


def test_a_lazy_input_is_not_read_until_its_result_is():
    def unreadable(block):
        raise OSError("it was read")

    labels = fitted(X[:600]).predict(da.from_array(X).map_blocks(unreadable, meta=X[:0]))
    with pytest.raises(OSError, match="it was read"):
        labels.compute()


@pytest.mark.usefixtures("little_memory")
def test_partial_fit_reads_slab_by_slab(tmp_path):
    models = [fitted(X[:600]).compact() for _ in range(3)]
    models[0].partial_fit(mapped(X, tmp_path))
    models[1].partial_fit(da.from_array(X, 1234))
    for slab in np.split(X, 9):
        models[2].partial_fit(slab)
    for model in models[:2]:
        assert_array_equal(model.transform(X[:50]), models[2].transform(X[:50]))


@pytest.mark.parametrize("mode", ["c", "r+"])
def test_changes_to_a_map_survive(mode, tmp_path):
    rows = mapped(X, tmp_path, mode)
    rows[:] = X[::-1]
    fitted(X[:600]).predict(rows)
    assert_array_equal(rows, X[::-1])


def test_the_pages_of_a_map_do_not_stay_in_memory(tmp_path):
    small, rows = fitted(X[:600]).compact(), mapped(np.tile(X, (250, 1)), tmp_path)
    before = psutil.Process().memory_info().rss
    small.predict(rows)
    assert psutil.Process().memory_info().rss - before < rows.nbytes / 2


@pytest.mark.usefixtures("little_memory")
def test_a_cluster_gives_the_same_labels_when_a_worker_is_killed(tmp_path):
    model, mark = fitted(X[:600]), tmp_path / "killed"

    def kill_once(block, block_id=None):
        if block_id[0] == 6 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster):
        lazy = da.from_array(X, (1000, -1)).map_blocks(kill_once, meta=X[:0])
        assert_array_equal(model.predict(lazy).compute(), model.predict(X))
    assert mark.exists()
