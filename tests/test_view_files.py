"""Reading several views from a MATLAB file."""

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat
from tests.containers import cell
from tests.planted import documents, subspaces

from subspan.datasets import load_mat

A, B = subspaces(12, 20)[0], documents(12)[0]
LINKS, LABELS = np.triu(np.ones((12, 12))), np.arange(12) % 6


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ({"X": cell(A, B), "y": LABELS, "onehot": np.eye(6)[LABELS]}, {}, [A, B]),
        ({"data": cell(A.T, B.T, LINKS.T), "truth": cell(LABELS, LABELS)}, {}, [A, B, LINKS]),
        ({"a": A, "b": B.T, "truth": LABELS, "other": np.eye(3)}, {}, [A, B]),
        ({"a": A, "b": B, "c": LINKS, "y": LABELS}, {"variable": ["b", "a"]}, [B, A]),
        ({"s": {"a": A, "b": B, "y": LABELS}, "c": LINKS}, {"variable": "s"}, [A, B]),
        ({"X": cell(A, B.sum(axis=1)[:, None] > 0), "y": LABELS}, {}, [A, np.ones((12, 1))]),
        ({"X": cell(*(A + i for i in range(11))), "y": LABELS}, {}, [A + i for i in range(11)]),
        ({"X": cell(A.T, B.T), "y": LABELS}, {"labels": False}, [A, B]),
        ({"X": cell(LINKS, LINKS), "y": LABELS}, {"sample_axis": 1}, [LINKS.T, LINKS.T]),
    ],
)
def test_views_are_read(content, options, expected, tmp_path):
    savemat(tmp_path / "views.mat", content)
    views, y = load_mat(tmp_path / "views.mat", views=True, **options)
    np.testing.assert_array_equal(y, None if "labels" in options else LABELS)
    for found, wanted in zip(views, expected, strict=True):
        assert sparse.issparse(found) == sparse.issparse(wanted)
        assert abs(found - wanted).max() == 0


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ({"X": cell(A, B), "Z": cell(B, A), "y": LABELS}, {}, r"any of \['X', 'Z'\]"),
        ({"X": cell(A, B[:7]), "y": LABELS}, {}, "differ in length"),
        ({"X": cell(A, B), "y": cell(LABELS, LABELS // 2)}, {}, "argument labels"),
        ({"X": cell(A, B), "y": LABELS[:9]}, {}, "labels=False"),
        ({"X": cell(A, A)}, {}, "sample_axis=0"),
        ({"X": cell(A, B)}, {"variable": "Z"}, "names no views"),
        ({"X": cell(A, B)}, {"sample_axis": 2}, "not an axis"),
        ({"X": cell(A, B), "y": LABELS}, {"views": False}, "views=True"),
    ],
)
def test_unclear_files_are_refused(content, options, message, tmp_path):
    savemat(tmp_path / "views.mat", content)
    with pytest.raises(ValueError, match=message):
        load_mat(tmp_path / "views.mat", **{"views": True} | options)
