import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import diags_array

from subspan import SubspaceClustering, compare, plot
from subspan.datasets import make_subspaces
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
    member = X[Y == 1][0].reshape(3, 4)
    assert_allclose(image[4:7, :4], (member - member.min()) / np.ptp(member))
