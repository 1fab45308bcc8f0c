"""What the host program sets and expects: BLAS limits, containers, OpenMP's binding and exiting."""

import math
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from subspan import _core
from subspan._runtime import cgroups, cpus
from subspan._runtime.memory import TooLargeError, require_memory
from subspan._runtime.threads import map_on_threads, run, settings, thread_count

needs_two_cpus = pytest.mark.skipif(cpus.cpu_count() < 2, reason="needs two CPUs")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def blas_threads():
    """SCS, which other tests load, brings an OpenBLAS that is built without threads."""
    pools = [pool for pool in threadpool_info() if pool.get("threading_layer") != "disabled"]
    return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}


def output_of(program, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", dedent(program)]
    ended = subprocess.run(
        command, env=inherited | variables, capture_output=True, text=True, timeout=120
    )
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout.split()


@pytest.fixture
def two_blas_threads():
    with threadpool_limits(2, "blas"):
        yield


@needs_two_cpus
def test_a_limit_works_while_another_thread_has_set_one(two_blas_threads):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(run, blas_threads).result() == {1}
    assert blas_threads() == {2}


@needs_two_cpus
def test_the_users_limit_works_after_a_fit_in_a_pool():
    before = blas_threads()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(run, int).result()
        for limit in 2, 1:
            with threadpool_limits(limit):
                assert blas_threads() == {limit}
    assert blas_threads() == before


@needs_two_cpus
def test_limits_nest_and_leave_the_cores_threads_alone(two_blas_threads):
    def state():
        return thread_count(), *blas_threads()

    def state_with_one_job():
        with settings(1):
            return run(state)

    default = thread_count()
    assert run(lambda: run(state)) == (default, 1)
    with settings(np.uint8(2)):
        assert run(lambda: (state_with_one_job(), state())) == ((1, 1), (2, 1))
        assert state() == (2, 2)
    with threadpool_limits(1, "blas"), settings(2):
        assert state() == (2, 1)


@needs_two_cpus
def test_a_map_uses_its_threads_and_all_within_it_is_serial(two_blas_threads):
    both = threading.Barrier(2, timeout=60)

    def describe(item):
        both.wait()
        with settings(2):
            inner = set(map_on_threads(lambda _: threading.get_ident(), range(4)))
            return item, inner == {threading.get_ident()}, thread_count(), blas_threads()

    with settings(2):
        assert map_on_threads(describe, range(4)) == [(i, True, 1, {1}) for i in range(4)]
        assert map_on_threads(describe, []) == []
    assert blas_threads() == {2}


@needs_two_cpus
@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_cancels_the_other_items_of_a_map(failing):
    def fail_or_go_on_for_ever(item):
        while item != failing:
            run(int)
        raise KeyError(item)

    before = threading.active_count()
    with settings(2), pytest.raises(KeyError):
        map_on_threads(fail_or_go_on_for_ever, range(2))
    assert threading.active_count() <= before


@pytest.mark.parametrize(
    "fit",
    [
        "endless.fit(X)",
        "map_on_threads(lambda stage: stage.fit(X), [endless, clone(endless)])",
        "[LSR().fit(X[:50]) for _ in range(10**9)]",
        "run(lambda: [time.sleep(1e-4) for _ in range(10**9)])",
    ],
    ids=["in the core", "in a map", "between calls", "in a user's code"],
)
def test_exiting_during_a_daemon_threads_fit(fit):
    program = f"""
        import atexit, threading, time
        atexit.register(lambda: print(len(map_on_threads(LSR().fit, [X, X]))))
        from sklearn.base import clone
        from subspan._runtime.threads import map_on_threads, run
        from subspan.datasets import make_subspaces
        from subspan.representation import LSR, SSC

        class SlowToFinalise:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)

        time.keepsake = SlowToFinalise()
        X, _ = make_subspaces(600, 100, noise=0.6, random_state=0)
        endless = SSC(None, 20, max_iter=10**9, tol=0)
        threading.Thread(target=lambda: {fit}, daemon=True).start()
        time.sleep(0.2)
    """
    assert output_of(program) == ["2"]


def test_a_thread_goes_on_after_the_main_one_has_ended():
    program = """
        import threading
        from subspan._runtime.threads import map_on_threads

        def late():
            threading.main_thread().join()
            print(*map_on_threads(abs, [-1, -2, -3]))

        threading.Thread(target=late).start()
    """
    assert output_of(program) == ["1", "2", "3"]


@needs_linux
@needs_two_cpus
@pytest.mark.parametrize("first", ["subspan", "sklearn"])
def test_openmps_binding_takes_no_cpus_away(first):
    program = f"""
        import os, threading, {first}
        from subspan._runtime.threads import map_on_threads, settings, thread_count
        both, bound = threading.Barrier(2, timeout=60), os.sched_getaffinity(0)

        def cpus(_):
            both.wait()
            return os.sched_getaffinity(0)

        print(thread_count() > 1)
        with settings(2):
            print(thread_count(), len(set.union(*map_on_threads(cpus, [0, 1]))) > 1)
        print(os.sched_getaffinity(0) == bound)
    """
    assert output_of(program, OMP_PROC_BIND="true") == ["True", "2", "True", "True"]


GB = 10**9
CONTAINERS = {
    "version 2, limited from above": (
        "0::/job/step",
        [("/", "", "cgroup2", "rw")],
        {
            "job/memory.max": 3 * GB,
            "job/memory.current": 2 * GB,
            "job/memory.stat": f"anon 7\nactive_file {GB // 2}\ninactive_file {GB // 2}",
            "job/cpu.max": "50000 100000",
            "job/step/memory.max": "max",
            "job/step/memory.current": GB,
            "job/step/cpu.max": "max 100000",
        },
    ),
    "version 2, in a namespace": (
        "0::/",
        [("/", "", "cgroup2", "rw")],
        {"memory.max": 3 * GB, "memory.current": GB, "cpu.max": "50000 100000"},
    ),
    "version 1": (
        "4:memory:/docker/a\n3:cpuset:/other\n2:cpu,cpuacct:/docker/a\n0::/",
        [
            ("/docker/a", "memory", "cgroup", "rw,memory"),
            ("/docker", "cpu", "cgroup", "rw,cpu,cpuacct"),
            ("/", "unified", "cgroup2", "rw"),
        ],
        {
            "memory/memory.limit_in_bytes": 3 * GB,
            "memory/memory.usage_in_bytes": 2 * GB,
            "memory/memory.stat": f"inactive_file 5\ntotal_inactive_file {GB}",
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100_000,
            "cpu/a/cpu.cfs_quota_us": 50_000,
            "cpu/a/cpu.cfs_period_us": 100_000,
        },
    ),
}


@pytest.fixture(params=CONTAINERS)
def container(request, tmp_path, monkeypatch):
    """The files of a container that has 2 GB left, and half a CPU."""
    memberships, mounts, files = CONTAINERS[request.param]
    mountinfo = "\n".join(
        f"36 27 0:32 {root} {tmp_path / folder} rw shared:9 - {kind} cgroup {options}"
        for root, folder, kind, options in mounts
    )
    for name, content in {**files, "cgroup": memberships, "mountinfo": mountinfo}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)
    cpus.cpu_count.cache_clear()
    yield
    cpus.cpu_count.cache_clear()


def test_a_containers_memory_limit(container):
    assert cgroups.free_memory() == 2 * GB
    with pytest.raises(TooLargeError, match=r"2\.1 GB"):
        require_memory(2.1 * GB, "A fit", 1)


def test_a_containers_cpu_quota(container, monkeypatch):
    monkeypatch.setattr(_core, "default_thread_count", lambda: 64)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert thread_count() == 1
    with settings(-1):
        assert thread_count() == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "64")
    assert thread_count() == 64


def test_a_system_without_control_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)
    assert cgroups.free_memory() == cgroups.cpu_quota() == math.inf


@needs_linux
def test_a_limit_on_the_address_space():
    program = """
        import psutil
        from subspan._runtime.memory import available_memory
        process = psutil.Process()
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 10**8,) * 2)
        print(available_memory())
    """
    assert 5e7 < float(*output_of(program)) < 1.1e8
