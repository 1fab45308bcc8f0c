import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array, random_array
from sklearn.exceptions import NotFittedError

from subspan import SubspaceClustering
from subspan.affinity import SVDM
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import LRR, LSR, SSC, KernelLSR

TALL = make_subspaces(90, 20, 3, noise=0.3, random_state=0)[0]


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (LSR(), TALL),
        (LSR(), random_array((400, 30), density=0.2, format="csr", random_state=0)),
        (LRR(), TALL.astype(np.float32)),
        (KernelLSR(), TALL),
        (SSC(), TALL),
    ],
    ids=["factors", "sparse factors", "with a diagonal", "dense", "sparse"],
)
def test_a_round_takes_the_least_residual_over_the_other_samples(model, X):
    labels = np.random.default_rng(0).integers(3, size=X.shape[0])
    coef, rows = (csr_array(A).toarray().astype(float) for A in (model.fit(X).coef_, X))
    coef = coef / (1 - coef.diagonal())[:, None] * (1 - np.eye(len(coef)))
    errors = [np.linalg.norm(rows - coef * (labels == c) @ rows, axis=1) for c in range(3)]
    expected = np.where(coef.any(axis=1), np.argmin(errors, axis=0), labels)
    assert_array_equal(model.relabel(X, labels, 1), expected)


def test_wrong_labels_are_corrected_and_keep_their_names():
    X, y = make_subspaces(150, 60, 3, noise=0.05, random_state=0)
    names = np.array(["a", "b", "c"])
    given = names[np.where(np.arange(150) < 10, (y + 1) % 3, y)]
    before = given.copy()
    assert_array_equal(LSR(0.01).fit(X).relabel(X, given), names[y])
    assert_array_equal(given, before)


def test_no_cluster_is_emptied():
    labels = np.arange(90) == 0
    assert set(LSR().fit(TALL + 1).relabel(TALL + 1, labels)) == {False, True}


def test_bad_input_is_named():
    with pytest.raises(NotFittedError):
        LSR().relabel(TALL, [0, 1])
    with pytest.raises(ValueError, match="labels"):
        LSR().fit(TALL).relabel(TALL, [0, 1])
    with pytest.raises(ValueError, match="the fit had 90"):
        LSR().fit(TALL).relabel(TALL[:2], [0, 1])
    with pytest.raises(ValueError, match="n_rounds"):
        LSR().fit(TALL).relabel(TALL, np.zeros(90), 0)


def test_it_corrects_faces_under_extreme_light(data):
    X, y = data.load("yaleb10")
    rows, control = X / np.linalg.norm(X, axis=1, keepdims=True), LSR(0.2, zero_diagonal=False)
    stages = {"representation": control, "affinity": SVDM(0.5, 71, clip=True, n_neighbors=7)}
    labels = SubspaceClustering(10, **stages, random_state=0).fit_predict(X)
    corrected = control.fit(rows).relabel(rows, labels)
    assert 1 - clustering_accuracy(y, corrected) < 0.75 * (1 - clustering_accuracy(y, labels))
