import dask.array as da
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, diags_array
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import NearestNeighbors

from subspan import MultiViewSubspaceClustering, SubspaceClustering, compare, plot
from subspan._data import large
from subspan.datasets import make_subspaces
from subspan.plot import _layout, _scatter
from subspan.representation import CIL2, LSR, SCUFS

X, Y = make_subspaces(60, 12, 3, 2, angle=90, noise=0.01, random_state=0)


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.draw_without_rendering()


@pytest.fixture(scope="module")
def model():
    return SubspaceClustering(3, representation="scufs", affinity="ssm").fit(X)


def picture(ax):
    return ax.images[0].get_array()


def test_the_affinity_is_block_diagonal(ax, model):
    assert plot.affinity(model, ax=ax) is ax
    order = np.argsort(model.labels_, kind="stable")
    assert_allclose(picture(ax), model.affinity_matrix_.toarray()[order][:, order])


def test_a_large_sparse_graph_is_pooled(ax):
    n = 320_000
    graph = diags_array([np.ones(n - 2)] * 2, offsets=[-2, 2])
    image = picture(plot.affinity(graph, np.arange(n) % 2, ax))
    assert image.sum() * 1000**2 == pytest.approx(graph.sum())
    assert not image[:160, 160:].any()


def test_the_gap_follows_the_last_cluster(ax, model):
    values = plot.eigengap(model, ax=ax).lines[0].get_ydata()
    assert values[2] < 1e-6 < 1e-3 < values[3]


def test_convergence(ax, model):
    history = model.representation_.objective_history_
    assert_array_equal(plot.convergence(model, ax).lines[0].get_ydata(), history)
    with pytest.raises(ValueError, match="iterative"):
        plot.convergence(LSR().fit(X), ax)


@pytest.mark.parametrize("draw", [plot.heatmap, plot.bars])
def test_comparisons_show_names_as_text_and_failures(ax, draw):
    names = {"_cost $\\bad{ and $": "ssm", "sm": "sm"}
    result = compare(X, Y, representations={"$a^^$": "lsr", "b": LSR(-1)}, affinities=names)
    draw(result, "nmi_mean", ax)
    values = picture(ax)[0] if ax.images else [bar.get_height() for bar in ax.patches[::2]]
    assert_allclose(values, [row["nmi_mean"] for row in result[:2]])
    assert sum("failed" in text.get_text() for text in ax.texts) == 2
    with pytest.raises(ValueError, match="accuracy_mean"):
        draw(result, "error", ax)


@pytest.mark.parametrize("draw", [plot.heatmap, plot.bars])
def test_several_data_sets_are_drawn_against_the_methods(ax, draw):
    sets = {"$a^^$": (X, Y), "b": (X[:, :3], Y)}
    result = compare(sets, representations="omp", affinities="own", baselines=KMeans())
    draw(result, ax=ax)
    values = picture(ax).T.ravel() if ax.images else [bar.get_height() for bar in ax.patches]
    assert_allclose(values, [row["accuracy_mean"] for row in result])
    names = ax.get_yticklabels() if ax.images else ax.get_xticklabels()
    assert [name.get_text() for name in names] == ["SSC-OMP", "KMeans"]


@pytest.mark.parametrize("order", ["C", "F"])
def test_feature_scores(ax, model, order):
    expected = model.representation_.feature_scores_.reshape((3, 4), order=order)
    assert_allclose(picture(plot.feature_scores(model, (3, 4), order, ax)), expected)
    with pytest.raises(ValueError, match="12 features"):
        plot.feature_scores(model, (3, 5), ax=ax)


@pytest.mark.parametrize("stage", [SCUFS(), CIL2(), CIL2(form="row")], ids=repr)
def test_weights(ax, stage):
    first = np.atleast_2d(stage.fit(X).weights_)[0].reshape(3, 4)
    assert_allclose(picture(plot.weights(stage, (3, 4), [0], ax=ax)), first)
    with pytest.raises(ValueError, match="samples"):
        plot.weights(stage, (3, 4), [60], ax=ax)


def test_each_cluster_gets_a_row_of_its_members(ax):
    image = picture(plot.clusters(X, np.array(["$", "b$$", "c"])[Y], (3, 4), 5, ax=ax))
    assert image.shape == (11, 24)
    members = X[Y == 1]
    member = members[np.corrcoef(members).sum(axis=1).argmax()].reshape(3, 4)
    assert_allclose(image[4:7, :4], (member - member.min()) / np.ptp(member))


@pytest.mark.parametrize("store", [np.uint8, csr_array])
def test_a_row_opens_with_a_typical_member_and_not_a_stray(ax, store):
    digits, y = load_digits(return_X_y=True)
    labels = np.r_[(y[:30] + 1) % 10, y[30:]]
    image = picture(plot.clusters(store(digits), labels, (8, 8), 1, ax=ax))
    scaled = digits / digits.max(axis=1, keepdims=True)
    shown = [np.abs(scaled - image[9 * i : 9 * i + 8].ravel()).sum(1).argmin() for i in range(10)]
    assert_array_equal(y[shown], range(10))


def test_feature_scores_without_an_image(ax, model):
    scores = model.representation_.feature_scores_
    assert_array_equal(plot.feature_scores(model, ax=ax).lines[0].get_ydata(), scores)
    with pytest.raises(ValueError, match="12 scores"):
        plot.feature_scores(model, feature_names=["a", "b"], ax=ax)


def test_named_features_are_ranked(ax):
    frame = pd.DataFrame(X, columns=[f"$\\bad{{{i}$" for i in range(12)])
    model = SubspaceClustering(3, representation="scufs", affinity="ssm").fit(frame)
    best = np.argsort(-model.representation_.feature_scores_)[:4]
    shown = plot.feature_scores(model, ax=ax, count=4).get_yticklabels()
    assert [text.get_text().replace("\\$", "$") for text in shown] == list(frame.columns[best])


def points(ax):
    """The places of a scatter plot's points, and a number for each one's colour."""
    dots = ax.collections[0]
    return dots.get_offsets().data, np.unique(dots.get_facecolors(), axis=0, return_inverse=True)[1]


def share_beside_their_own(ax):
    places, colours = points(ax)
    neighbours = NearestNeighbors(n_neighbors=5).fit(places).kneighbors()[1]
    return np.mean(colours[neighbours] == colours[:, None])


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(("k", "affinity"), [(4, "ssm"), (4, "sm"), (50, "ssm")])
def test_scatter_sets_the_clusters_apart(ax, k, affinity):
    samples, _ = make_subspaces(600, 60, k, 2, noise=0.05, random_state=0)
    model = SubspaceClustering(k, representation="lsr", affinity=affinity, random_state=0)
    assert plot.scatter(model.fit(samples), ax=ax) is ax
    assert_array_equal(*(np.sort(np.bincount(v)) for v in (points(ax)[1], model.labels_)))
    assert share_beside_their_own(ax) > 0.95
    assert [text.get_text() for text in ax.texts] == [str(label) for label in range(k)]


def test_scatter_follows_the_graph_within_a_cluster(ax):
    samples, y = make_subspaces(300, 30, 6, 3, noise=0.05, random_state=0)
    model = SubspaceClustering(2, representation="lsr", affinity="ssm", random_state=0).fit(samples)
    assert share_beside_their_own(plot.scatter(model, y, ax=ax)) > 0.95


def test_a_large_graph_is_laid_out_through_landmarks(ax, monkeypatch):
    monkeypatch.setattr(_layout, "_MOST_LANDMARKS", 200)
    monkeypatch.setattr(_scatter, "_MOST_POINTS", 1500)
    samples, y = make_subspaces(2000, 30, 6, 3, noise=0.05, random_state=0)
    model = SubspaceClustering(3, representation="lsr", affinity="ssm", max_samples=900)
    plot.scatter(model.fit(samples), y, ax=ax)
    assert len(np.unique(points(ax)[0], axis=0)) > 1400
    assert len(points(ax)[0]) == 1500
    assert share_beside_their_own(ax) > 0.95


def test_scatter_names_clusters_and_greys_outliers(ax):
    model = SubspaceClustering(3, outliers=True).fit(np.vstack([X, np.zeros((4, 12))]))
    plot.scatter(model, names=[np.array(["_a", "b"]), "$\\bad{$", 7], ax=ax)
    assert legend(ax) == ["0: _a, b", "1: \\$\\bad{\\$", "2: 7", "Outliers"]
    is_grey = np.ptp(ax.collections[0].get_facecolors()[:, :3], axis=1) == 0
    assert is_grey.sum() == np.sum(model.labels_ == -1) >= 4
    places = points(ax)[0]
    assert np.ptp(places, axis=0).max() < 1.3 * np.ptp(places[~is_grey], axis=0).max()


def test_other_labels_change_only_the_colours(model):
    own, classes, renamed, measure = Figure().subplots(4)
    plot.scatter(model, ax=own)
    plot.scatter(model, pd.Series(np.array(["T", "B", "NK"])[Y], dtype="category"), ax=classes)
    plot.scatter(model, Y + 1.0, {2: "two"}, renamed)
    counts = np.round(100 * X[:, 0])
    plot.scatter(model, counts, ax=measure)
    assert legend(classes) == ["0: B", "1: NK", "2: T"]
    assert legend(renamed) == ["1: 1", "2: two", "3: 3"]
    assert_array_equal(np.sort(measure.collections[0].get_array()), np.sort(counts))
    for other in classes, renamed, measure:
        assert_array_equal(other.collections[0].get_offsets(), points(own)[0])


@pytest.mark.parametrize(("rows", "k"), [(X[:1], 1), (X[:3], 3), (np.eye(9), 2), (X[[0] * 9], 1)])
def test_scatter_draws_every_row_of_a_degenerate_fit(ax, rows, k):
    places = points(plot.scatter(SubspaceClustering(k).fit(rows), ax=ax))[0]
    assert np.isfinite(places).sum() == 2 * len(rows)


def test_scatter_refuses_bad_arguments(ax, model):
    with pytest.raises(NotFittedError):
        plot.scatter(SubspaceClustering(), ax=ax)
    with pytest.raises(ValueError, match="59 labels for 60"):
        plot.scatter(model, Y[1:], ax=ax)
    with pytest.raises(ValueError, match="2 entries for 3"):
        plot.scatter(model, names=["a", "b"], ax=ax)
    with pytest.raises(ValueError, match="fractions"):
        plot.scatter(model, X[:, 0], ["a"], ax)


@pytest.mark.parametrize("container", [np.array, csr_array])
def test_a_precomputed_graph_is_drawn(container):
    graph = np.pad((X @ X.T) ** 2, (0, 1))  # The last node has no tie.
    model = SubspaceClustering(3, affinity="precomputed", outliers=True).fit(container(graph))
    dots, blocks, values = Figure().subplots(3)
    assert share_beside_their_own(plot.scatter(model, ax=dots)) > 0.95
    assert picture(plot.affinity(model, ax=blocks)).sum() == pytest.approx(graph.sum())
    assert np.sum(plot.eigengap(model, ax=values).lines[0].get_ydata() < 1e-6) == 3


def test_several_views_are_drawn():
    model = MultiViewSubspaceClustering(3, random_state=0).fit([X[:, :6], X[:, 6:]])
    dots, blocks, values = Figure().subplots(3)
    assert share_beside_their_own(plot.scatter(model, ax=dots)) > 0.9
    image = picture(plot.affinity(model, ax=blocks))
    assert image.sum() == pytest.approx(model.affinity_matrix_.sum())
    assert len(plot.eigengap(model, 7, values).lines[0].get_ydata()) == 7


@pytest.mark.parametrize("n_fitted", [200, 600])
@pytest.mark.parametrize("is_lazy", [False, True], ids=["memory map", "Dask"])
def test_a_fit_of_an_array_outside_memory_is_drawn(is_lazy, n_fitted, monkeypatch, tmp_path):
    monkeypatch.setattr(large, "_MOST_ROWS", 100)
    monkeypatch.setattr(large, "_ROWS_TO_FIT", n_fitted)
    samples, y = make_subspaces(600, 12, 2, 3, noise=0.02, random_state=0)
    np.save(tmp_path / "X.npy", samples)
    stored = da.from_array(samples, 250) if is_lazy else np.load(tmp_path / "X.npy", "r")
    model = SubspaceClustering(2, random_state=0).fit(stored)
    own, true, blocks, values, read, whole = Figure().subplots(6)
    assert share_beside_their_own(plot.scatter(model, ax=own)) > 0.95
    assert share_beside_their_own(plot.scatter(model, y, ax=true)) > 0.95
    assert 0.9 * n_fitted < len(points(own)[0]) <= n_fitted
    image = picture(plot.affinity(model, y, blocks))
    assert image[: len(image) // 3, -len(image) // 3 :].sum() < 0.01 * image.sum()
    assert len(plot.eigengap(model, 7, values).lines[0].get_ydata()) == 7
    plot.clusters(stored, model.labels_, (3, 4), ax=read)
    plot.clusters(samples, np.asarray(model.labels_), (3, 4), ax=whole)
    assert_array_equal(picture(read), picture(whole))


def test_missing_pixels_are_blank(ax):
    holed = np.where(np.arange(12) == 5, np.nan, X)
    holed[0] = np.nan
    image = picture(plot.clusters(holed, Y, (3, 4), 1, ax=ax))
    assert_array_equal(np.flatnonzero(np.ma.getmaskarray(image[:3])), [5])
    assert (image.min(), image.max()) == (0, 1)


@pytest.mark.parametrize("draw", [plot.affinity, plot.eigengap, plot.scatter])
def test_a_model_with_no_graph_is_refused_by_name(draw, model):
    for other in model.compact(), KMeans(3, n_init=1).fit(X):
        with pytest.raises(ValueError, match=f"A {type(other).__name__} has no graph"):
            draw(other)


@pytest.mark.parametrize("image_shape", [(3.0, 4.0), ("3", "4")])
def test_an_image_shape_must_be_integers(image_shape):
    with pytest.raises(ValueError, match=r"image_shape=.*as integers"):
        plot.clusters(X, Y, image_shape)
