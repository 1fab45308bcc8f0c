"""Threads, memory and optional libraries: how the package shares a process with others."""

from importlib import import_module

from subspan._runtime.cpus import on_all_cpus

# An OpenMP runtime takes its CPUs from the thread that loads it. With OMP_PROC_BIND, it then binds
# that thread to one, so the next runtime to load sees only that. scikit-learn's goes first.
import_module("sklearn")
with on_all_cpus():
    import_module("subspan._core")
