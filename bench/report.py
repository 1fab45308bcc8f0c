"""Timing, scoring and Markdown tables."""

import resource
import sys
import time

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


def peak_gigabytes():
    """The most memory that this process has held."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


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
