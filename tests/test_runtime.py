"""Threads, interrupts and progress."""

import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal
from tests.methods import REPRESENTATIONS
from threadpoolctl import threadpool_info

from subspan import SubspaceClustering
from subspan.affinity import SM
from subspan.datasets import make_subspaces
from subspan.representation import LRR, LSR, SCUFS, SSC, LatLRR

X, _ = make_subspaces(400, 40, noise=0.6, random_state=0)


def fit(representation="auto", n_jobs=None):
    model = SubspaceClustering(5, representation=representation, random_state=0, n_jobs=n_jobs)
    return model.fit_predict(X)


def limits(api):
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == api]


@pytest.mark.parametrize("representation", ["auto", *REPRESENTATIONS], ids=repr)
def test_the_thread_count_does_not_change_the_labels(representation):
    assert_array_equal(fit(representation, 1), fit(representation, 2))


def test_n_jobs_reaches_blas_and_is_undone_after_an_error():
    class Spy(LSR):
        def fit(self, X, y=None):
            raise RuntimeError(max(limits("blas")))

    before = limits("blas"), limits("openmp")
    with pytest.raises(RuntimeError, match=r"^1$"):
        fit(Spy(), n_jobs=1)
    assert (limits("blas"), limits("openmp")) == before


def test_fits_from_several_threads():
    jobs = [(name, n_jobs) for name in ("lsr", "ssc", "lrr", "omp") for n_jobs in (1, 2)]
    before, expected = limits("blas"), [fit(*job) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(lambda job: fit(*job), jobs)), expected)
    assert limits("blas") == before


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_after_a_threaded_fit():
    expected = fit("ssc", 2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fit, ("ssc", 2)).get(timeout=60), expected)


@pytest.fixture
def ctrl_c():
    """A shell's background job starts with SIGINT ignored, so an endless fit would never stop."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    "endless", [SSC(None, 20), LRR(0.5), LatLRR(), SCUFS(tol=0)], ids=lambda r: type(r).__name__
)
def test_ctrl_c_from_another_thread_stops_a_fit(endless, ctrl_c):
    # The timer can only fire if the core has released the GIL.
    before = limits("blas")
    samples, _ = make_subspaces(1500, 300, noise=0.6, random_state=0)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        endless.set_params(max_iter=10**9, tol=0).fit(samples)
    assert limits("blas") == before


def test_verbose_draws_a_bar_for_each_stage(capfd):
    SubspaceClustering(5, representation="ensc").fit(X)
    assert capfd.readouterr() == ("", "")
    SubspaceClustering(5, representation="ensc", affinity="ssm", verbose=True).fit(X)
    bars = capfd.readouterr().err
    assert all(f"{stage}: 100%" in bars for stage in ("EnSC", "SSM", "Eigenvectors", "k-means"))


def test_ctrl_c_reaches_the_searchs_threads(ctrl_c):
    class Endless(SM):
        def _build(self, coef, X, n_clusters):
            return SSC(None, 20, max_iter=10**9, tol=0).fit(X)

    before = threading.active_count()
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        SubspaceClustering(5, affinity=Endless()).fit(X)
    timer.join()
    assert threading.active_count() <= before
