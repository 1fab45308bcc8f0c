import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_digits

from subspan import SubspaceClustering
from subspan._model.exemplars import find_exemplars
from subspan.datasets import make_subspaces


@pytest.mark.parametrize("container", [np.array, csr_array])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_hub_comes_first_and_the_border_and_a_stray_last(container, scale):
    # Two stars, with hubs 2 and 7, meet at their tips 4 and 5. Node 10 has only a loop.
    weights = np.zeros((11, 11))
    weights[2, [0, 1, 3, 4]] = weights[7, [5, 6, 8, 9]] = weights[4, 5] = 1
    weights[10, 10] = 100
    graph, labels = container(scale * (weights + weights.T)), np.repeat([0, 1], [5, 6])
    first, second = find_exemplars(graph, labels, np.ones(11), np.arange(11))
    assert first[[0, -1]].tolist() == [2, 4]
    assert second[[0, -2, -1]].tolist() == [7, 5, 10]


def test_exemplars_have_the_class_of_their_cluster():
    X, y = load_digits(return_X_y=True)
    model = SubspaceClustering(10, random_state=0).fit(X)
    for label, rows in enumerate(model.exemplars_):
        assert_array_equal(model.labels_[rows], [label] * 10)
        assert_array_equal(y[rows], np.bincount(y[model.labels_ == label]).argmax())


@pytest.mark.parametrize("affinity", ["ssm", "sm"])
def test_exemplars_are_distinct_and_ignore_the_order_of_the_rows(affinity):
    X, _ = make_subspaces(90, 20, 3, noise=0.1, random_state=0)
    X = np.vstack([X, X[:30]])
    found = []
    for rows in X, X[::-1]:
        model = SubspaceClustering(3, representation="lsr", affinity=affinity, random_state=0)
        found.append(sorted(rows[chosen, 0].tolist() for chosen in model.fit(rows).exemplars_))
    assert found[0] == found[1]
    assert len(np.unique(found[0])) == 30
