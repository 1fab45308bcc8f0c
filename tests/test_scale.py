"""Memory, size limits and the subset path."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array

from subspan import SubspaceClustering, TooLargeError
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import LSR, SSC

GROWTH = """
import numpy as np, scipy.sparse
from tests.references.memory import peak_gigabytes
from subspan import SubspaceClustering
from subspan.affinity import *
from subspan.datasets import make_subspaces
from subspan.representation import *
X = {}
before = peak_gigabytes()
{}.fit(X)
print(peak_gigabytes() - before)
"""
TALL = "make_subspaces(16_000, 20, noise=0.05, random_state=0)[0]"  # n x n is 2 GB.
SPARSE = "scipy.sparse.random_array(({}, {}), density={}, rng=0, format='csr')"


@pytest.mark.parametrize(
    ("data", "model", "gigabytes"),
    [
        *(
            (TALL, f"SubspaceClustering(5, representation={stages})", 0.4)
            for stages in [
                "'omp'",
                "'ensc'",
                "SSC(20)",
                "'lsr'",
                "'lsr', affinity='svdm'",
                "'lsr', affinity='ipm'",
            ]
        ),
        (SPARSE.format(2000, 100_000, 0.0005), "OMP(3, cache_mb=0)", 0.4),
        (SPARSE.format(2000, 100_000, 0.0005), "EnSC(2, cache_mb=0)", 0.4),
        (SPARSE.format(30_000, 1500, 0.004), "SubspaceClustering(2, representation='lsr')", 0.3),
        (SPARSE.format(2000, 100_000, 0.0005), "SubspaceClustering(2)", 0.5),
        ("make_subspaces(200, 20_000, noise=0.1, random_state=0)[0]", "SCUFS()", 0.6),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory(data, model, gigabytes, request):
    command = [sys.executable, "-c", GROWTH.format(data, model)]
    assert float(subprocess.check_output(command, cwd=request.config.rootpath)) < gigabytes


@pytest.mark.parametrize(
    "stages",
    [{"representation": "lsr", "affinity": "sm"}, {"representation": SSC(None, 20)}],
    ids=repr,
)
def test_dense_work_that_cannot_fit_is_refused(stages):
    X = np.random.default_rng(0).normal(size=(1_000_000, 2))
    with pytest.raises(TooLargeError, match=r"GB.*1,000,000 samples.*OMP"):
        SubspaceClustering(2, **stages).fit(X)


def test_dense_coefficients_that_cannot_fit_are_refused():
    model = LSR().fit(np.random.default_rng(0).normal(size=(1_000_000, 2)))
    with pytest.raises(TooLargeError, match="coef_"):
        _ = model.coef_


def test_the_default_takes_a_subset_and_says_so():
    X, y = make_subspaces(30_000, 30, 8, noise=0.2, random_state=0)
    model = SubspaceClustering(8, random_state=0).fit(X)
    assert model.approximate_
    assert len(model.sample_indices_) == 10_000
    assert clustering_accuracy(y, model.labels_) > 0.99
    assert not SubspaceClustering(8).fit(X[:500]).approximate_


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize(("representation", "offset"), [("ensc", 0), (SSC(800, affine=True), 3)])
def test_any_method_runs_on_a_subset(storage, representation, offset):
    X, y = make_subspaces(2000, 15, 3, 3, noise=0.01, offset=offset, random_state=0)
    X, y = np.vstack([X, X[:50], 0 * X[:1]]), np.r_[y, y[:50]]
    model = SubspaceClustering(3, representation=representation, max_samples=300, random_state=0)
    labels = model.fit_predict(storage(X))
    assert clustering_accuracy(y, labels[:-1]) > 0.99
    assert_array_equal(labels[np.sort(np.unique(labels, return_index=True)[1])], [0, 1, 2])
    graph = model.affinity_matrix_
    assert graph.shape == (2051, 2051)
    assert abs(graph - graph.T).max() < 1e-12
    rows, columns = graph[:-1, :-1].nonzero()
    assert np.mean(y[rows] == y[columns]) > 0.9
