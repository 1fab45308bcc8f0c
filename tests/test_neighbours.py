"""The neighbour search and the local kernel solve, against brute force."""

import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, issparse
from scipy.spatial.distance import cdist
from tests.containers import as_array, canonical

from subspan import _core
from subspan._neighbours import NeighbourIndex, nearest_neighbours
from subspan._runtime.threads import settings
from subspan.datasets import make_subspaces
from subspan.representation import OMP


def curved(n, d, seed=0):
    """Rows near a curved sheet of dimension 5."""
    rng = np.random.default_rng(seed)
    return np.sin(rng.normal(size=(n, 5)) @ rng.normal(size=(5, d)) / 3)


def documents(n, words=3000, length=20, common=0):
    """Unit rows on topics of 50 words each, which all share the first `common` words."""
    rng = np.random.default_rng(0)
    columns = 50 * rng.integers(words // 50, size=(n, 1)) + rng.integers(50, size=(n, length))
    columns[:, :common] = np.arange(common)
    values = rng.uniform(0.5, 1, columns.shape)
    values[:, :common] /= 4
    X = canonical(csr_array((values.ravel(), columns.ravel(), length * np.arange(n + 1))))
    return canonical(X / np.sqrt(X.power(2).sum(axis=1))[:, None])


def all_distances(X, rows):
    """From some rows to all, with a row's own as NaN, which sorts last."""
    if issparse(X) and X.shape[0] > 1000:
        squares = X.power(2).sum(axis=1)
        distances = squares[rows, None] + squares - 2 * (X[rows] @ X.T).toarray()
    else:
        X = as_array(X)
        distances = cdist(X[rows], X, "sqeuclidean")
    distances[np.arange(len(rows)), rows] = np.nan
    return distances


def recall(X, found, rows=None):
    """The share of true neighbours, after checking that the lists are sound."""
    rows = np.arange(0, X.shape[0], X.shape[0] // 200 + 1) if rows is None else rows
    distances, indices = all_distances(X, rows), found.indices[rows]
    true = np.take_along_axis(distances, indices, axis=1)
    assert not np.isnan(true).any()
    assert_allclose(found.squared_distances[rows], true, rtol=1e-4, atol=1e-12)
    assert np.all(np.diff(found.squared_distances[rows]) >= 0)
    assert np.all(np.diff(np.sort(found.indices)) > 0)
    farthest = np.sort(distances)[:, [indices.shape[1] - 1]]
    return np.mean(true <= farthest * (1 + 1e-5))


def assert_same(a, b):
    assert_array_equal(a.indices, b.indices)
    assert_array_equal(a.squared_distances, b.squared_distances)


SMALL = {
    "dense": lambda: curved(300, 20),
    "float32": lambda: curved(300, 20).astype(np.float32),
    "ties": lambda: np.random.default_rng(0).integers(2, size=(400, 12)).astype(float),
    "full_csr": lambda: canonical(curved(300, 20)),
    "sparse": lambda: canonical(documents(300) * np.linspace(0, 3, 300)[:, None]),
}
LARGE = {
    "cells": lambda: curved(6000, 12),
    "sketch": lambda: curved(5200, 400).astype(np.float32),
    "lists": lambda: documents(5200),
}
KINDS = SMALL | LARGE


@pytest.mark.parametrize("count", [1, 7, 30, 290])
@pytest.mark.parametrize("kind", SMALL)
def test_few_rows_are_searched_exactly(kind, count):
    X = SMALL[kind]()
    found = nearest_neighbours(X, count)
    assert found.is_exact
    assert found.indices.shape == (X.shape[0], count)
    assert (found.indices.dtype, found.squared_distances.dtype) == (np.int32, np.float32)
    assert recall(X, found) == 1


@pytest.mark.parametrize("make", [lambda n: curved(n, 3), documents])
@pytest.mark.parametrize("n", [1, 2, 3, 17])
def test_the_count_is_clipped(make, n):
    X = make(n)
    others = [[i for i in range(n) if i != j] for j in range(n)]
    assert np.sort(nearest_neighbours(X, 50).indices).tolist() == others
    assert np.sort(NeighbourIndex(X).query(X, 50).indices).tolist() == [list(range(n))] * n
    assert NeighbourIndex(X).query(X[:0], 1).indices.shape == (0, 1)


@pytest.mark.parametrize("count", [3, 30, 200])
@pytest.mark.parametrize("kind", LARGE)
def test_many_rows_keep_their_recall(kind, count):
    X = LARGE[kind]()
    assert recall(X, nearest_neighbours(X, count)) > 0.94


def test_many_rows_are_searched_exactly_on_request():
    X = LARGE["cells"]()
    assert not nearest_neighbours(X, 10).is_exact
    found = nearest_neighbours(X, 10, exact=True)
    assert found.is_exact
    assert recall(X, found) == 1


def test_rows_without_structure_keep_their_recall():
    X = np.random.default_rng(0).normal(size=(6000, 60))
    assert recall(X, nearest_neighbours(X, 10)) > 0.94


def test_centres_are_searched_in_cells_of_their_own():
    X = np.random.default_rng(0).integers(2**16, size=(150_000, 3)).astype(np.float32)
    assert recall(X, nearest_neighbours(X, 4), np.arange(60)) > 0.94
    assert not NeighbourIndex(X).query(X[::20].copy(), 1).squared_distances.any()


def test_words_that_all_rows_share_are_read_in_part():
    X = documents(14_000, common=8)
    X = canonical(X[np.r_[0:14_000, 0]])
    found = nearest_neighbours(X, 10)
    assert not found.is_exact
    assert found.indices[0, 0] == 14_000
    assert recall(X, found) > 0.94


def test_unused_columns_cost_nothing():
    X = documents(300)
    wide = csr_array((X.data, X.indices * 2**19, X.indptr), (300, 2**31 - 1))
    assert_allclose(*(nearest_neighbours(rows, 5).squared_distances for rows in (X, wide)))
    assert len(pickle.dumps(NeighbourIndex(wide))) < 50 * X.nnz


@pytest.mark.parametrize("kind", KINDS)
def test_threads_and_row_order_change_nothing(kind):
    X = KINDS[kind]()
    order = np.random.default_rng(0).permutation(X.shape[0])
    with settings(1):
        found = nearest_neighbours(X, 10)
    with settings(2):
        assert_same(nearest_neighbours(X, 10), found)
    shuffled = nearest_neighbours(canonical(X[order]) if issparse(X) else X[order], 10)
    assert_array_equal(shuffled.squared_distances, found.squared_distances[order])
    if kind != "ties":  # Its copies can stand in for each other.
        assert_array_equal(order[shuffled.indices], found.indices[order])


@pytest.mark.parametrize("kind", ["float32", "cells", "sketch"])
def test_type_and_container_change_nothing(kind):
    X = KINDS[kind]().astype(np.float32)
    found = nearest_neighbours(X, 10)
    assert_same(nearest_neighbours(X.astype(np.float64), 10), found)
    assert_same(nearest_neighbours(canonical(X), 10), found)


@pytest.mark.parametrize("kind", ["dense", "cells", "sketch"])
def test_a_common_offset_costs_no_accuracy(kind):
    X = KINDS[kind]().astype(np.float64) + 1e9
    assert recall(X, nearest_neighbours(X, 10)) > 0.94


@pytest.mark.parametrize("scale", [2.0**-200, 2.0**200])
@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_any_scale_gives_the_same_neighbours(kind, scale):
    X = KINDS[kind]()
    found = nearest_neighbours(X * scale, 10)
    assert_array_equal(found.indices[1:], nearest_neighbours(X, 10).indices[1:])


@pytest.mark.parametrize("entries", [1, 10])
@pytest.mark.parametrize("kind", KINDS)
def test_a_huge_row_harms_no_other(kind, entries):
    X = KINDS[kind]()
    (X.data[X.indptr[7] :] if issparse(X) else X[7])[:entries] = 1e20
    found = nearest_neighbours(X, 10)
    assert recall(X, found, np.arange(8, 200)) >= (1 if kind in SMALL else 0.94)
    assert np.all(found.squared_distances[7] == np.inf)
    assert len(set(found.indices[7]) - {7}) == 10


@pytest.mark.parametrize("kind", LARGE)
def test_many_copies_find_each_other(kind):
    X = LARGE[kind]()
    n = X.shape[0]
    X = X[np.r_[0:n, [0] * 3000, 1, 1]]
    found = nearest_neighbours(X, 5)
    assert not found.squared_distances[n : n + 3000].any()
    assert set(found.indices[1, :2]) == {n + 3000, n + 3001}
    assert recall(X, found) > 0.94


@pytest.mark.parametrize("X", [np.zeros((50_000, 4)), canonical(csr_array((50_000, 1000)))])
def test_rows_may_all_be_zero(X):
    found = nearest_neighbours(X, 3)
    assert not found.squared_distances.any()
    assert np.all(found.indices != np.arange(50_000)[:, None])


@pytest.mark.parametrize("kind", KINDS)
def test_an_index_answers_new_rows_alike_in_any_batch(kind, tmp_path):
    X = KINDS[kind]()
    new, rows = X[:150], X[150:]
    index = NeighbourIndex(rows)
    before = pickle.dumps(index)
    found = index.query(new, 8)
    distances = all_distances(X, np.arange(150))[:, 150:]
    true = np.take_along_axis(distances, found.indices, axis=1)
    assert_allclose(found.squared_distances, true, rtol=1e-4)
    assert np.mean(true <= np.sort(distances)[:, [7]] * (1 + 1e-5)) > 0.93
    assert not index.query(rows, 1).squared_distances.any()
    for j in range(1, 150, 37):
        assert_array_equal(index.query(new[j : j + 1], 8).indices[0], found.indices[j])
    assert_same(index.query(new.toarray() if issparse(new) else canonical(new), 8), found)
    assert pickle.dumps(index) == before

    joblib.dump(index, tmp_path / "index")
    assert_same(joblib.load(tmp_path / "index", mmap_mode="r").query(new, 8), found)


def test_bad_requests_are_refused():
    X = curved(20, 4)
    with pytest.raises(ValueError, match="negative"):
        nearest_neighbours(X, -1)
    with pytest.raises(ValueError, match="no samples"):
        NeighbourIndex(X[:0])
    with pytest.raises(ValueError, match="features"):
        NeighbourIndex(X).query(curved(5, 3), 2)


def test_omp_searches_both_signs_and_passes_over_zero_rows():
    X = make_subspaces(6500, 40, dim=8, noise=0.2, random_state=0)[0]
    X[:100], X[100], X[102] = 0, X[101], -X[103]
    exact, searched = (OMP(4, screening=flag).fit(X) for flag in (False, True))
    assert searched.objective_history_[-1] < 1.02 * exact.objective_history_[-1]
    assert_allclose(searched.coef_[100:104].toarray(), exact.coef_[100:104].toarray())


def local_codes(X, neighbours, lam, width):
    X = as_array(X)
    kernel = np.exp(-cdist(X, X, "sqeuclidean") / width)
    codes = np.zeros_like(kernel)
    for j, atoms in enumerate(neighbours):
        system = kernel[np.ix_(atoms, atoms)] + lam * np.eye(len(atoms))
        codes[j, atoms] = np.linalg.solve(system, kernel[atoms, j])
    return codes


@pytest.mark.parametrize("count", [1, 6, 31, 70])
@pytest.mark.parametrize("kind", SMALL)
def test_the_local_solve_matches_its_formula(kind, count):
    X = SMALL[kind]()[:101]
    neighbours = nearest_neighbours(X, count).indices
    coef = _core.local_kernel_lsr(X, neighbours, 0.3, 2.0)
    assert coef.has_canonical_format
    assert_allclose(coef.toarray(), local_codes(X, neighbours, 0.3, 2.0), atol=1e-12)


@pytest.mark.parametrize("container", [np.asarray, canonical])
def test_the_local_solve_bears_an_offset_and_a_huge_row(container):
    X = curved(20, 5) + 1e8
    X[3] = 1e20
    neighbours = nearest_neighbours(X, 19).indices
    coef = _core.local_kernel_lsr(container(X), neighbours, 0.3, 2.0)
    assert_allclose(coef.toarray(), local_codes(X, neighbours, 0.3, 2.0), atol=1e-12)
    assert coef.nnz == 19 * 18


def test_copies_share_their_weight_without_a_ridge():
    X = np.ones((9, 2))
    coef = _core.local_kernel_lsr(X, nearest_neighbours(X, 8).indices, 1e-300, 1.0)
    assert_allclose(coef.data, 1 / 8, rtol=0.01)


@pytest.mark.parametrize("first", [[1, 1], [0, 1], [1, 3], [-1, 1]])
def test_the_local_solve_refuses_bad_lists(first):
    neighbours = np.array([first, [0, 2], [0, 1]], np.int32)
    with pytest.raises(ValueError, match="distinct other"):
        _core.local_kernel_lsr(curved(3, 2), neighbours, 0.3, 1.0)
