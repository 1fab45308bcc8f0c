"""Labels of any kind, and parameters of any numeric type."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, clone

from subspan import plot
from subspan._data.labels import by_first_appearance
from subspan._data.parameters import BuiltinParameters
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy

INTEGERS = [np.int8, np.uint8, np.int16, np.uint32, np.int64, np.uint64]
NAMES = ["b", "", "b", "a"]
COMPLETE = {
    "list": NAMES,
    "objects": np.array(NAMES, object),
    "pandas strings": pd.Series(NAMES, dtype="string"),
    "categories": pd.Categorical(NAMES),
    "nullable integers": pd.array([5, 0, 5, 1], "Int64"),
    "dates": np.array([5, 0, 5, 1], "datetime64[D]"),
}
INCOMPLETE = {
    "None": ["a", "b", None, "a"],
    "None among numbers": [0, 1, None, 0],
    "NaN among strings": ["a", "b", np.nan, "a"],
    "infinity": [0, 1, np.inf, 0],
    "NA": pd.Series(["a", "b", pd.NA, "a"], dtype="string"),
    "NA among numbers": pd.array([0, 1, pd.NA, 0], "Int64"),
    "no category": pd.Categorical(["a", "b", None, "a"]),
    "NaT": np.array([0, 1, "NaT", 0], "datetime64[D]"),
}
COMPLETE["StringDType"] = np.array(NAMES, np.dtypes.StringDType())
for absent in None, np.nan, pd.NA:
    INCOMPLETE[f"StringDType with {absent}"] = np.array(
        ["a", "b", absent, "a"], np.dtypes.StringDType(na_object=absent)
    )


def draw(labels):
    return plot.affinity(np.diag([1.0, 2, 3, 4]), labels, Figure().subplots())


@pytest.mark.parametrize("kind", COMPLETE)
def test_labels_of_any_kind(kind):
    assert clustering_accuracy(COMPLETE[kind], [0, 1, 0, 2]) == 1
    assert_array_equal(draw(COMPLETE[kind]).images[0].get_array().diagonal(), [2, 4, 1, 3])


@pytest.mark.parametrize("kind", INCOMPLETE)
def test_a_missing_label_is_named(kind):
    with pytest.raises(ValueError, match=r"y_true has .* at position 2"):
        clustering_accuracy(INCOMPLETE[kind], [0, 1, 0, 2])
    with pytest.raises(ValueError, match=r"labels has .* at position 2"):
        draw(INCOMPLETE[kind])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(np.array([1, "a"], object), "int, str"), (np.ma.array([0, 1], mask=[0, 1]), "masked")],
)
def test_labels_that_cannot_be_compared(labels, cause):
    with pytest.raises(ValueError, match=cause):
        clustering_accuracy(labels, [0, 1])


@pytest.mark.parametrize(("dtype", "largest"), [("i1", 127), ("i4", 5), ("i8", 2**60)])
@pytest.mark.parametrize("repeats", [1, 50])
def test_numbering_by_first_appearance(dtype, largest, repeats):
    labels = np.array([-1, largest, 0, largest, -1, 3, 0] * repeats, dtype)
    expected = np.array([-1, 0, 1, 0, -1, 2, 1] * repeats, np.int32)
    assert_array_equal(by_first_appearance(labels), expected, strict=True)


@pytest.mark.parametrize("integer", INTEGERS)
def test_make_subspaces_takes_any_integer_type(integer):
    def draw_with(kind):
        shared = {"noise": kind(1), "n_outliers": kind(127), "random_state": kind(3)}
        return [
            *make_subspaces(kind(127), kind(127), kind(3), kind(30), angle=kind(45), **shared),
            *make_subspaces([kind(127), 127], kind(120), dim=np.array([100, 99], kind), **shared),
        ]

    for found, expected in zip(draw_with(integer), draw_with(int), strict=True):
        assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("integer", INTEGERS)
def test_an_estimators_parameters_do_not_overflow(integer):
    class Stage(BuiltinParameters, BaseEstimator):
        def __init__(self, count=1, weight=1.0):
            self.count = count
            self.weight = weight

    stage = clone(Stage(integer(100)).set_params(weight=np.float16(1000)))
    assert (-(stage.count**10), stage.weight**2) == (-(10**20), 1e6)
