"""A graph of the caller's own."""

import pickle
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import SpectralClustering
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from tests.methods import unfit_checks

from subspan import SubspaceClustering
from subspan._graph.ties import strongest
from subspan.metrics import clustering_accuracy

X, Y = make_blobs([60, 90, 120, 70], 6, cluster_std=2.0, random_state=3)
DIRECTED = kneighbors_graph(X, 8)
GRAPH, KERNEL = DIRECTED.maximum(DIRECTED.T), rbf_kernel(X, gamma=0.002)
BOTH = pytest.mark.parametrize("W", [GRAPH, KERNEL], ids=["neighbours", "kernel"])


def model(n_clusters=4, **options):
    return SubspaceClustering(n_clusters, affinity="precomputed", random_state=0, **options)


def block_model(y, inside, outside):
    chances = np.where(y[:, None] == y, inside, outside)
    upper = np.triu(np.random.default_rng(0).random(chances.shape) < chances, 1)
    return upper | upper.T


@parametrize_with_checks(
    [SubspaceClustering(2, affinity="precomputed")],
    expected_failed_checks=lambda model: (
        unfit_checks(model) | {"check_clustering": "It passes features to any estimator."}
    ),
)
@pytest.mark.filterwarnings("ignore:The affinity is not symmetric")
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@BOTH
@pytest.mark.parametrize("options", [{}, {"refine": False}, {"cut": "modularity"}, {"n_init": 9}])
def test_each_cut_finds_the_clusters(W, options):
    fitted = model(**options).fit(W)
    assert clustering_accuracy(Y, fitted.labels_) > 0.98
    np.testing.assert_array_equal(fitted.predict(W), fitted.labels_)
    np.testing.assert_array_equal(fitted.labels_at(4), fitted.labels_)
    assert len(set(fitted.labels_at(7))) == 7
    assert fitted.embedding_.shape == (len(X), 4)
    assert np.median(fitted.confidence_) > (0.9 if W is GRAPH else 0)
    assert 0 < fitted.quality_ <= 1


@pytest.mark.parametrize(
    "store",
    [
        *(sparse.coo_array, sparse.csc_matrix, sparse.lil_array, lambda W: W.astype(bool)),
        *(lambda W, t=t: W.toarray().astype(t) for t in (bool, "u1", "i8", "f2", "f4")),
        *(lambda W, f=f: W * f for f in (1e-300, 1e300)),
        lambda W: np.asfortranarray(W.toarray()),
        lambda W: pd.DataFrame(W.toarray()),
        lambda W: W.toarray().tolist(),
        lambda W: W + 5 * sparse.eye(len(X)),
    ],
)
def test_storage_scale_and_loops_do_not_matter(store):
    fitted, plain = model(6).fit(store(GRAPH)), model(6).fit(GRAPH)
    np.testing.assert_array_equal(fitted.labels_, plain.labels_)
    np.testing.assert_array_equal(fitted.predict(store(GRAPH)), plain.labels_)
    assert fitted.quality_ == pytest.approx(plain.quality_)


@pytest.mark.parametrize("store", [sparse.csr_array, lambda K: K * 1e-300, lambda K: K * 1e300])
def test_a_kernel_is_cut_alike_however_it_is_stored(store):
    np.testing.assert_array_equal(model().fit_predict(store(KERNEL)), model().fit_predict(KERNEL))


def test_a_directed_graph_is_averaged_with_a_warning_and_left_unchanged():
    given = DIRECTED.copy()
    with pytest.warns(UserWarning, match="not symmetric") as caught:
        fitted = model().fit(given)
    assert caught[0].filename == __file__
    np.testing.assert_array_equal(given.indices, DIRECTED.indices)
    np.testing.assert_array_equal(
        fitted.affinity_matrix_.toarray(), (DIRECTED + DIRECTED.T).toarray() / 2
    )


def test_digits_are_found_better_than_by_scikit_learn():
    digits, y = load_digits(return_X_y=True)
    W = kneighbors_graph(digits, 10)
    W = W + W.T
    theirs = SpectralClustering(10, affinity="precomputed", random_state=0).fit_predict(W)
    assert clustering_accuracy(y, model(10).fit_predict(W)) >= clustering_accuracy(y, theirs)


def test_a_wide_kernel_follows_curved_clusters():
    moons, y = make_moons(300, noise=0.05, random_state=0)
    assert clustering_accuracy(y, model(2).fit_predict(rbf_kernel(moons, gamma=0.5))) == 1


@pytest.mark.parametrize("n_clusters", [4, "auto"])
def test_evidence_that_is_spread_over_all_ties_is_kept(n_clusters):
    y = np.arange(400) % 4
    noise = np.random.default_rng(0).normal(size=(400, 400))
    noisy = 9 + noise + noise.T + 0.8 * (y[:, None] == y)
    for W in noisy, block_model(y, 0.5, 0.25), block_model(y, 0.15, 0.02):
        assert clustering_accuracy(y, model(n_clusters).fit_predict(W)) > 0.97


@BOTH
def test_the_number_of_clusters_is_found_and_the_fit_can_be_repeated(W):
    fitted = model("auto").set_params(random_state=None).fit(W)
    assert fitted.n_clusters_ == 4
    assert max(fitted.count_evidence_, key=lambda row: row["score"])["n_clusters"] == 4
    again = clone(fitted).set_params(**fitted.best_params_)
    np.testing.assert_array_equal(again.fit_predict(W), fitted.labels_)
    assert 6 <= model("auto", min_clusters=6, max_clusters=9).fit(W).n_clusters_ <= 9


@pytest.mark.parametrize("size", [4, 10, 60])
@pytest.mark.parametrize("between", [0, 0.01])
def test_cliques_are_counted(size, between):
    y = np.arange(5 * size) % 5
    assert clustering_accuracy(y, model("auto").fit_predict((y[:, None] == y) + between)) == 1


@pytest.mark.parametrize("store", [sparse.csr_array, lambda W: W.toarray()])
def test_isolated_nodes_take_no_cluster(store):
    W = store(sparse.block_diag([np.diag([0.0, 1, 0]), GRAPH]))
    fitted, marked = model().fit(W), model(outliers=True).fit(W)
    assert clustering_accuracy(Y, fitted.labels_[3:]) > 0.98
    assert set(fitted.labels_[:3]) == {np.bincount(fitted.labels_).argmax()}
    np.testing.assert_array_equal(np.flatnonzero(marked.labels_ < 0), [0, 1, 2])
    np.testing.assert_array_equal(marked.sample_indices_, 3 + np.arange(len(X)))
    assert not fitted.confidence_[:3].any()
    for each in fitted, marked:
        np.testing.assert_array_equal(each.predict(W), each.labels_)


def test_new_nodes_follow_their_ties():
    fitted = pickle.loads(pickle.dumps(model().fit(KERNEL[::2, ::2])))
    assert clustering_accuracy(Y[1::2], fitted.predict(KERNEL[1::2, ::2])) > 0.98
    with pytest.raises(ValueError, match="one column for each fitted sample"):
        fitted.predict(KERNEL[1::2])
    graph = KNeighborsTransformer(mode="connectivity", n_neighbors=8)
    with pytest.warns(UserWarning, match="not symmetric"):
        pipeline = make_pipeline(graph, model()).fit(X[::2])
    assert clustering_accuracy(Y[1::2], pipeline.predict(X[1::2])) > 0.98


def test_shares_are_those_of_the_weight():
    fitted = model().fit(GRAPH)
    ties = np.random.default_rng(0).random((5, len(X))) ** 8
    expected = ties @ np.eye(4)[fitted.labels_] / ties.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(fitted.predict_proba(ties), expected)
    np.testing.assert_array_equal(fitted.predict(ties), expected.argmax(axis=1))


@BOTH
def test_cross_validation_slices_both_axes(W):
    assert cross_val_score(model(), W, Y, scoring="adjusted_rand_score", cv=3).min() > 0.9
    assert GridSearchCV(model(), {"n_clusters": [4, 12]}, cv=3).fit(W).best_params_ == {
        "n_clusters": 4
    }


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_the_strongest_ties_include_their_equals(store):
    W = np.random.default_rng(0).integers(0, 9, (30, 30)) * (np.arange(30) > 0)[:, None] / 7
    others = W - np.diag(W.diagonal())
    expected = others * (others >= np.sort(others, axis=1)[:, [-5]])
    np.testing.assert_array_equal(strongest(store(W), 5, True).toarray(), expected)


def test_distances_get_a_warning():
    with pytest.warns(UserWarning, match="distances"):
        model().fit(pairwise_distances(X))
    assert clustering_accuracy(Y, model().fit_predict(KERNEL - np.eye(len(X)))) > 0.98


@pytest.mark.parametrize(
    ("W", "message"),
    [
        (X**2, "square"),
        (KERNEL - 0.9, "Negative"),
        (np.where(KERNEL > 0.99, np.nan, KERNEL), "NaN"),
        (np.eye(9), "no tie"),
        (np.ones((3, 3)), "more than n_samples"),
    ],
)
def test_bad_graphs_are_refused(W, message):
    with pytest.raises(ValueError, match=message):
        model().fit(W)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("representation", "lsr"), ("cut", "compact"), ("cut", "flat"), ("preparation", "tfidf")),
        *(("center", True), ("normalize", True), ("screen", True)),
        ("max_samples", 100),
    ],
)
def test_steps_on_features_are_refused(name, value):
    with pytest.raises(ValueError, match=f"no features, so {name}"):
        model(**{name: value}).fit(GRAPH)


@pytest.mark.parametrize("name", ["bases_", "dimensions_", "offsets_", "outlier_scores_"])
def test_answers_about_features_are_refused(name):
    fitted = SubspaceClustering(4).fit(X).set_params(affinity="precomputed").fit(GRAPH)
    assert not hasattr(fitted, "representation_")
    with pytest.raises(AttributeError, match=f"{name} needs the samples' features"):
        getattr(fitted, name)


def test_n_components_counts_eigenvectors():
    assert model(n_components=7, refine=False).fit(GRAPH).embedding_.shape == (len(X), 7)


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "examples/own_graph.py"))
    assert re.search(r"(?s)Fitted digits: 9.*New digits: (8[5-9]|9)", capsys.readouterr().out)
