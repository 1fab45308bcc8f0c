"""Timing, scoring and Markdown tables."""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from subspan import spectral
from subspan.metrics import clustering_accuracy


def timed(call, repeats=1):
    """The least time of some calls, in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def settle():
    """Wait until the other side's idle threads have stopped spinning."""
    time.sleep(0.3)


def in_new_process(function, *arguments):
    """Call a function in a process that starts with only the libraries loaded."""
    context = multiprocessing.get_context("forkserver")
    # subspan is loaded after the fork: in a child forked from it, it would use one thread.
    context.set_forkserver_preload(["sklearn.cluster"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def accuracy(y, labels):
    return 100 * clustering_accuracy(y, labels)


def graph_accuracy(y, graph):
    k = len(np.unique(y))
    return accuracy(y, spectral.assign_labels(spectral.embed(graph, k).vectors, k, random_state=0))


def header(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def run_parts(*parts):
    """Run the functions that the command line names, or all."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        raise SystemExit(f"{sorted(unknown)} are not among {list(by_name)}.")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
