"""The CPUs that this process may use."""

import ctypes
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

from subspan._runtime.cgroups import cpu_quota

_BINDING_VARIABLES = ("OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY")


@cache
def cpu_count() -> int:
    """How many threads can run at once, given the affinity mask and a container's quota."""
    with on_all_cpus():
        return math.ceil(min(int(joblib.cpu_count()), cpu_quota()))


@contextmanager
def on_all_cpus() -> Iterator[None]:
    """Undo OpenMP's binding of the calling thread within the block.

    OMP_PROC_BIND narrows the main thread's affinity mask to one place, and every thread that it
    starts inherits that mask.
    """
    cpus = _cpus_of_openmp_places()
    if not cpus:
        yield
        return
    bound = os.sched_getaffinity(0)
    try:
        with suppress(OSError):  # The places may since have been taken from the process.
            os.sched_setaffinity(0, cpus)
        yield
    finally:
        os.sched_setaffinity(0, bound)


@cache
def _cpus_of_openmp_places() -> frozenset[int]:
    """The CPUs that the loaded OpenMP runtimes bind their threads to, if they bind any."""
    if not hasattr(os, "sched_setaffinity") or os.environ.keys().isdisjoint(_BINDING_VARIABLES):
        return frozenset()
    cpus: set[int] = set()
    for controller in ThreadpoolController().select(user_api="openmp").lib_controllers:
        openmp = controller.dynlib
        for place in range(openmp.omp_get_num_places()):
            members = (ctypes.c_int * openmp.omp_get_place_num_procs(place))()
            openmp.omp_get_place_proc_ids(place, members)
            cpus.update(members)
    return frozenset(cpus)
