"""The per-sample solvers on other processes."""

import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from joblib import parallel_config
from numpy.testing import assert_allclose
from scipy.sparse import block_diag, csr_array
from sklearn.base import clone

from subspan._runtime.workers import map_on_workers
from subspan.datasets import make_subspaces
from subspan.representation import L0SSC, OMP, SSC, EnSC

X, _ = make_subspaces(1500, 30, noise=0.2, random_state=0)
# Rows that are mostly full would be made dense.
SPARSE = block_diag(list(map(csr_array, np.split(X[:, :10], 15))), "csr")


def start_client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        yield client


client = pytest.fixture(start_client, scope="module", name="client")
# For a test that counts transfers or kills a worker. Dask's own restart of workers sometimes fails.
new_client = pytest.fixture(start_client, name="new_client")


def assert_same_as_local(model, samples, **config):
    local = clone(model).fit(samples)
    with parallel_config(**config):
        remote = clone(model).fit(samples)
    assert_allclose(remote.coef_.toarray(), local.coef_.toarray(), atol=1e-9)
    assert_allclose(remote.objective_history_, local.objective_history_)


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading", "sequential"])
@pytest.mark.parametrize("samples", [X, SPARSE], ids=["dense", "sparse"])
def test_joblibs_own_backends(backend, samples):
    assert_same_as_local(EnSC(), samples, backend=backend, n_jobs=2, max_nbytes=0)


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading", "sequential"])
def test_results_come_in_order_and_errors_come_through(backend):
    with parallel_config(backend):
        assert list(map_on_workers(pow, [(2, n) for n in range(5)], 2)) == [1, 2, 4, 8, 16]
        with pytest.raises(ZeroDivisionError):
            list(map_on_workers(pow, [(1, -1), (0, -1)], 2))


@pytest.mark.parametrize("model", [OMP(), EnSC(), SSC(20), L0SSC()], ids=repr)
@pytest.mark.parametrize("samples", [X, SPARSE], ids=["dense", "sparse"])
def test_dask(client, model, samples):
    assert_same_as_local(model, samples, backend="dask")


@pytest.mark.parametrize(("samples", "arrays"), [(X, 1), (SPARSE, 3)], ids=["dense", "sparse"])
def test_x_reaches_each_worker_once(new_client, samples, arrays):
    with parallel_config(backend="dask"):
        EnSC().fit(samples)

    def arrivals(dask_worker):
        keys = [entry[0] for entry in dask_worker.state.log if entry[1] == "receive-from-scatter"]
        keys += [key for transfer in dask_worker.transfer_incoming_log for key in transfer["keys"]]
        return sum(key.startswith("ndarray") for key in keys)

    assert max(new_client.run(arrivals).values()) == arrays


def test_a_worker_is_killed_midway(new_client, tmp_path):
    marker = str(tmp_path / "killed")

    class KillTheHolderOfX(WorkerPlugin):
        def setup(self, worker):
            self.worker = worker

        def transition(self, key, start, finish, **kwargs):
            holds_x = any(entry[1] == "receive-from-scatter" for entry in self.worker.state.log)
            if finish == "executing" and holds_x and not os.path.exists(marker):
                os.mkdir(marker)
                os.kill(os.getpid(), signal.SIGKILL)

    new_client.register_plugin(KillTheHolderOfX())
    assert_same_as_local(EnSC(), X, backend="dask")
    assert os.path.exists(marker)
