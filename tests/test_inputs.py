"""Awkward and bad input, for every representation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import coo_matrix, csc_array, csr_matrix
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from tests.methods import AFFINITIES, DEFAULTS, REPRESENTATIONS

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import LSR, SSC

X, Y = make_subspaces(90, 24, 3, 4, angle=90, noise=0.01, random_state=0)


@pytest.fixture(params=["auto", *REPRESENTATIONS], ids=repr)
def model(request):
    affinity = "auto" if request.param == "auto" else request.param.default_affinity()
    return SubspaceClustering(3, representation=request.param, affinity=affinity, random_state=0)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unsorted_csr(array):
    n, d = array.shape
    return csr_matrix(
        (array[:, ::-1].ravel(), np.tile(np.arange(d)[::-1], n), d * np.arange(n + 1))
    )


FORMS = {
    "float32": lambda X: X.astype(np.float32),
    "integers": lambda X: np.round(1e4 * X).astype(np.int16),
    "read-only": read_only,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "fortran": np.asfortranarray,
    "lists": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "coo": coo_matrix,
    "csc": csc_array,
    "unsorted csr": unsorted_csr,
    **{f"times {scale}": lambda X, scale=scale: X * scale for scale in (1e-200, 1e-8, 1e8, 1e200)},
    "float32 times 1e30": lambda X: (1e30 * X).astype(np.float32),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("normalize", ["auto", False])
def test_the_form_of_the_data_changes_nothing(model, form, normalize):
    labels = model.set_params(normalize=normalize).fit_predict(X)
    assert clustering_accuracy(Y, labels) > 0.95
    assert_array_equal(model.fit_predict(FORMS[form](X)), labels)


def test_the_callers_data_is_not_changed(model):
    dense, sparse = X.copy(), unsorted_csr(X)
    model.set_params(normalize=False).fit(dense).fit(sparse)
    assert_array_equal(dense, X)
    assert_array_equal(sparse.indices, unsorted_csr(X).indices)


SHAPES = {
    "zero rows": lambda: (np.vstack([X, np.zeros((4, 24))]), Y),
    "duplicates": lambda: (np.vstack([X, X, X[:7]]), np.r_[Y, Y, Y[:7]]),
    "constant features": lambda: (np.c_[X, np.zeros(90), np.full(90, 0.01)], Y),
    "low rank": lambda: make_subspaces(90, 24, 3, 4, angle=90, random_state=0),
    "wide": lambda: make_subspaces(90, 300, 3, 4, noise=0.01, random_state=0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_awkward_data_is_clustered(model, shape):
    samples, y = SHAPES[shape]()
    assert clustering_accuracy(y, model.fit_predict(samples)[: len(y)]) > 0.95
    assert model.affinity_matrix_.shape == (len(samples),) * 2
    assert model.embedding_.shape == (len(samples), 3)


@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 1), (2, 2), (5, 5), (90, 1)])
def test_trivial_numbers_of_clusters(model, n, k):
    assert_array_equal(model.set_params(n_clusters=k).fit_predict(X[:n]), np.arange(n) % k)


@pytest.mark.parametrize("value", [0, 1])
def test_identical_rows_give_one_cluster(model, value):
    with pytest.warns(ConvergenceWarning, match="Only 1 of the 3"):
        assert not model.fit_predict(np.full((10, 4), value)).any()


@pytest.mark.parametrize("representation", REPRESENTATIONS, ids=repr)
@pytest.mark.parametrize(
    "samples",
    [
        np.zeros((6, 3)),
        np.zeros((3, 6)),
        np.ones((6, 3)),
        np.eye(8),
        X[:, :1],
        np.vstack([X, X, 0 * X[:1]]),
    ],
    ids=["zero", "zero wide", "ones", "orthogonal", "one feature", "twins"],
)
def test_a_stage_alone_survives_degenerate_data(representation, samples):
    coef = clone(representation).fit(samples).coef_
    assert coef.shape == (len(samples),) * 2
    assert np.isfinite(coef.sum())


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.full_like(X, np.nan), "no observed entry"),
        (np.where(X > 0.5, np.inf, X), "infinity"),
        (np.where(X > 0.5, np.inf, np.where(X < -0.5, np.nan, X)), "infinity"),
        ([X, X], "MultiViewSubspaceClustering"),
        (np.empty((0, 4)), "0 sample"),
        (np.empty((4, 0)), "0 feature"),
        (X[0], "2D array"),
        (X[:2], "n_clusters=3 is more than n_samples=2"),
        (X + 1j, "Complex"),
    ],
)
def test_bad_data(model, samples, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(samples)


STAGE_PARAMETERS = [
    pytest.param(kind, stage, name, id=f"{type(stage).__name__}.{name}")
    for kind, stages in [("representation", DEFAULTS), ("affinity", AFFINITIES[:6])]
    for stage in stages
    for name in stage.get_params()
]


@pytest.mark.parametrize(("kind", "stage", "name"), STAGE_PARAMETERS)
def test_bad_stage_parameters(kind, stage, name):
    for value in -1, np.nan, np.inf, "unknown", [1]:
        with pytest.raises(ValueError, match=name):
            SubspaceClustering(3, **{kind: clone(stage).set_params(**{name: value})}).fit(X)


@pytest.mark.parametrize("name", SubspaceClustering().get_params())
def test_bad_estimator_parameters(name):
    for value in -2.5, "unknown", LSR:
        with pytest.raises(ValueError, match=name):
            SubspaceClustering(3).set_params(**{name: value}).fit(X)


@pytest.mark.parametrize(
    ("representation", "cause"),
    [
        (SSC(None, None), "both are None"),
        (SSC(20, 20, solver="active_set"), "alpha_outliers=None"),
        (SSC(solver="newton"), "affine=True"),
        (LSR(1e-200), "proportion"),
    ],
)
def test_parameters_that_conflict(representation, cause):
    with pytest.raises(ValueError, match=cause):
        representation.fit(X)


@pytest.mark.parametrize(
    "representation",
    [r for r in REPRESENTATIONS if "max_iter" in r.get_params() and repr(r) != "LRSC()"],
    ids=repr,
)
def test_stopping_short_warns(representation):
    noisy, _ = make_subspaces(300, 24, noise=0.3, random_state=0)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        clone(representation).set_params(max_iter=1).fit(noisy)
