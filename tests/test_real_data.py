"""Published figures. These tests need SUBSPAN_DATA."""

import numpy as np
import pytest
from tests.references import objectives
from tests.references.fu_et_al import TABLES, cells

from subspan import SubspaceClustering
from subspan.affinity import L1Share
from subspan.metrics import clustering_accuracy
from subspan.representation import LRR, SSC


def test_affine_ssc_on_hopkins155(data):
    errors = []
    for X, y in data.hopkins():
        stages = {"representation": SSC(800, affine=True), "affinity": L1Share(0.7)}
        labels = SubspaceClustering(len(set(y)), **stages, random_state=0).fit_predict(X)
        errors.append(1 - clustering_accuracy(y, labels))
    assert len(errors) == 155
    assert np.mean(errors) <= 0.023


def test_lrr_reaches_the_authors_objective(data):
    X = data.load("yaleb10")[0] / 255
    assert objectives.lrr(X, LRR(0.18).fit(X).coef_, 0.18) == pytest.approx(232.674, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "method", "affinity", "published"),
    [("yaleb10", 2, "SSM", 93.6), ("ar20", 2, "IPM", 81.0), ("usps1000", 2, "SVDM", 90.3)],
)
def test_fu_et_als_best_accuracy_is_reached(data, name, method, affinity, published):
    scores = next(found for a, found, _ in cells(name, TABLES[name][method]) if a == affinity)
    assert scores[0] >= published


@pytest.mark.parametrize("representation", ["auto", "scufs", "lsr", "lrr"])
def test_defaults_on_faces(data, representation):
    X, y = data.load("yaleb10")
    labels = SubspaceClustering(10, representation=representation, random_state=0).fit_predict(X)
    assert clustering_accuracy(y, labels) >= 0.95


@pytest.mark.parametrize("representation", ["lsr", "smr", "omp", SSC(None, 20)], ids=repr)
def test_float32_gives_the_same_clusters(data, representation):
    X = data.load("yaleb10")[0][:192]
    model = SubspaceClustering(3, representation=representation, random_state=0)
    assert clustering_accuracy(model.fit_predict(X), model.fit_predict(X.astype("f4"))) >= 0.99


def test_the_fields_load_as_they_are_stored(data):
    sets = [data.load(name) for name in data.fields()]
    if not sets:
        pytest.skip("SUBSPAN_DATA has no folder named fields")
    assert all(X.shape[0] == len(y) for X, y in sets)
    assert {type(X).__name__ for X, _ in sets} == {"ndarray", "csr_array"}
    assert data.load("usps")[0].dtype == np.float32


def test_the_default_on_the_six(data):
    autosc = {
        "yaleb10": 96.9,
        "ar20": 57.9,
        "usps1000": 77.6,
        "coil20": 83.8,
        "orl": 80,
        "yaleb": 90,
    }
    scores = []
    for name, baseline in autosc.items():
        X, y = data.load(name)
        labels = SubspaceClustering(len(set(y)), random_state=0).fit_predict(X)
        scores.append(100 * clustering_accuracy(y, labels))
        assert scores[-1] >= baseline - 2, name
    assert np.mean(scores) >= 92


def test_the_default_on_hopkins155(data):
    fits = ((y, SubspaceClustering(len(set(y)), random_state=0).fit(X)) for X, y in data.hopkins())
    assert np.mean([clustering_accuracy(y, model.labels_) for y, model in fits]) >= 0.97


def test_the_default_on_every_field(data):
    if not data.fields():
        pytest.skip("SUBSPAN_DATA has no folder named fields")
    scores = []
    for X, y in map(data.load, data.fields()):
        labels = SubspaceClustering(len(set(y)), random_state=0).fit_predict(X)
        scores.append(100 * clustering_accuracy(y, labels))
    assert np.mean(scores) >= 72.5


def test_the_default_on_all_of_usps(data):
    X, y = data.load("usps")
    assert clustering_accuracy(y, SubspaceClustering(10, random_state=0).fit_predict(X)) >= 0.96


@pytest.mark.parametrize("name", ["lsr", "ssc"])
def test_a_named_representation_gets_a_graph_that_suits_digits(data, name):
    """Under their own affinities, both score less than 0.65."""
    X, y = data.load("usps1000")
    labels = SubspaceClustering(10, representation=name, random_state=0).fit_predict(X)
    assert clustering_accuracy(y, labels) > 0.78
