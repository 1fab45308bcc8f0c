import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag, subspace_angles
from scipy.sparse import csr_array

from subspan._data import large
from subspan.datasets import make_subspaces
from subspan.metrics import (
    cluster_quality,
    clustering_accuracy,
    connectivity,
    subspace_preserving_error,
)


def test_quality_of_rows_with_gaps_and_outside_memory(monkeypatch):
    monkeypatch.setattr(large, "_MOST_ROWS", 100)
    monkeypatch.setattr(large, "_ROWS_TO_FIT", 300)
    X, y = make_subspaces(600, 30, 3, 3, noise=0.02, random_state=0)
    rng = np.random.default_rng(0)
    X[rng.random(X.shape) < 0.2] = np.nan
    for stored in X, da.from_array(X, 250):
        assert cluster_quality(stored, y) > 0.9
        assert cluster_quality(stored, rng.permutation(y)) < 0.1


def test_accuracy_matches_labels_one_to_one():
    assert clustering_accuracy(["a", "a", "b", "b"], [7, 7, -1, -1]) == 1
    assert clustering_accuracy([0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 2, 2]) == pytest.approx(4 / 6)
    assert clustering_accuracy([[1], [2]], [0, 0]) == 0.5


@pytest.mark.parametrize(
    ("y", "cause"), [([0], "2 labels for 1"), ([], "empty"), ([0, np.nan], "NaN")]
)
def test_bad_labels(y, cause):
    with pytest.raises(ValueError, match=cause):
        clustering_accuracy(y, [0, 1])


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
def test_subspace_preserving_error(storage):
    coef = storage([[0, 3.0, -1], [2, 0, 0], [0, 0, 0]])
    assert subspace_preserving_error(coef, [0, 0, 1]) == pytest.approx((0.25 + 0 + 1) / 3)


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
def test_connectivity(storage):
    ring = np.roll(np.eye(8), 1, axis=1)
    graph = storage(block_diag(ring + ring.T, 1 - np.eye(4), [[0]]))
    assert connectivity(graph, [0] * 8 + [1] * 4 + [2]) == pytest.approx(1 - np.cos(np.pi / 4))
    assert connectivity(graph, [0] * 12 + [1]) == pytest.approx(0)
    assert connectivity(graph, [0] * 8 + [1] * 5) == 0


def test_sizes_dimensions_and_outliers():
    X, y = make_subspaces([10, 20, 30], 15, dim=[1, 2, 5], n_outliers=7, random_state=0)
    assert_array_equal(np.bincount(y + 1), [7, 10, 20, 30])
    assert [np.linalg.matrix_rank(X[y == c]) for c in (-1, 0, 1, 2)] == [7, 1, 2, 5]
    assert len(np.unique(X, axis=0)) == 67


@pytest.mark.parametrize("angle", [10, 45, 90])
def test_angles(angle):
    X, y = make_subspaces(60, 20, 3, 3, angle=angle, random_state=0)
    for a, b in (0, 1), (0, 2), (1, 2):
        assert_allclose(np.degrees(subspace_angles(X[y == a].T, X[y == b].T)), angle, atol=1e-5)


def test_noise_corruption_and_offsets():
    clean, _ = make_subspaces(random_state=0)
    noise = make_subspaces(noise=0.2, random_state=0)[0] - clean
    assert np.sqrt(np.mean(np.sum(noise**2, axis=1))) == pytest.approx(0.2, rel=0.03)
    assert np.mean(make_subspaces(corruption=0.1, random_state=0)[0] != clean) == pytest.approx(0.1)
    assert_allclose(np.linalg.norm(make_subspaces(offset=3, random_state=0)[0] - clean, axis=1), 3)


@pytest.mark.parametrize(
    "options",
    [
        {"dim": 31},
        {"dim": [1, 2], "n_subspaces": 3},
        {"angle": 30, "n_features": 9},
        {"noise": -1},
        {"n_samples": 2},
    ],
    ids=str,
)
def test_bad_requests(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        make_subspaces(**options)
