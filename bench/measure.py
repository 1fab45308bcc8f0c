"""Fits, and their time, memory and scores. Scores are in %."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score
from tests.references.memory import peak_gigabytes

from subspan import SubspaceClustering, spectral
from subspan.metrics import clustering_accuracy


def fit(X, y, **options):
    """Fit the default, or what the options make of it, with as many clusters as y has classes."""
    return SubspaceClustering(len(np.unique(y)), random_state=0, **options).fit(X)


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


def fit_with_peak(make_data, options):
    """The seconds, the process's peak gigabytes and the accuracy. It is for `in_new_process`."""
    X, y = make_data()
    seconds, model = timed(partial(fit, X, y, **options))
    return seconds, peak_gigabytes(), accuracy(y, model.labels_)


def accuracy(y, labels):
    return 100 * clustering_accuracy(y, labels)


def ari(a, b):
    return 100 * adjusted_rand_score(a, b)


def graph_accuracy(y, graph):
    k = len(np.unique(y))
    return accuracy(y, spectral.assign_labels(spectral.embed(graph, k).vectors, k, random_state=0))
