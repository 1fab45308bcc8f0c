"""The file of a compact model."""

import io
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tests.planted import documents, fitted, subspaces
from tests.references.data import with_random_gaps

from subspan import SubspaceModel
from subspan._model.storage import FORMAT_VERSION

X, _ = subspaces(200, 12)
CALLS = "predict", "predict_proba", "transform", "score_samples", "impute"
FILES = Path(__file__).parent / "files"


@pytest.fixture(scope="module")
def small():
    return fitted(X).compact()


@pytest.fixture
def path(small, tmp_path):
    small.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def assert_same_answers(a, b, rows):
    for name in CALLS:
        assert abs(getattr(a, name)(rows) - getattr(b, name)(rows)).max() == 0


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (with_random_gaps(X, 0.2), {"outliers": True}),
        (documents(n_columns=5000)[0], {}),
        (pd.DataFrame(X, columns=list("äβ中defghijkl")), {"preparation": "standardize"}),
        *((abs(X), {"preparation": name}) for name in ("counts", "sqrt", "select", None)),
    ],
)
def test_a_model_comes_back_whole(samples, options, tmp_path):
    small = fitted(samples, **options).compact()
    small.save(str(tmp_path / "any name"))
    loaded = SubspaceModel.load(tmp_path / "any name")
    assert_same_answers(small, loaded, samples)
    assert_array_equal(small.top_features(3), loaded.top_features(3))
    assert_same_answers(small.partial_fit(samples), loaded.partial_fit(samples), samples)
    assert os.listdir(tmp_path) == ["any name"]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_file_gives_the_answers_that_it_gave_when_it_was_written(version):
    model = SubspaceModel.load(FILES / f"model_v{version}.npz")
    with np.load(FILES / f"model_v{version}_answers.npz") as expected:
        rows = pd.DataFrame(expected["rows"], columns=model.feature_names_in_)
        for name in CALLS:
            assert_allclose(getattr(model, name)(rows), expected[name], rtol=1e-3, atol=1e-4)
        assert np.mean(model.partial_fit(rows).predict(rows) == expected["predict"]) > 0.95


def test_the_manual_names_every_array(path):
    manual = (FILES.parents[1] / "docs/model-file.md").read_text(encoding="utf-8")
    with np.load(path, allow_pickle=False) as archive:
        assert [name for name in archive.files if f"`{name}`" not in manual] == []


def test_a_failed_save_leaves_the_previous_file(small, path, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"half of a file")
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(OSError, match=r"No space left.*model\.npz"):
        small.save(path)
    assert path.read_bytes() == before
    assert os.listdir(path.parent) == [path.name]


def test_a_save_keeps_a_link_and_the_permissions(small, path):
    path.chmod(0o600)
    (link := path.with_name("link.npz")).symlink_to(path)
    small.save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_newer_version_is_named(path):
    np.savez(path, subspan_format=99)
    with pytest.raises(ValueError, match=r"format version 99.*Upgrade"):
        SubspaceModel.load(path)


def test_a_cut_or_changed_file_is_refused_or_unharmed(small, path):
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    other = io.BytesIO()
    np.savez(other, X=X)
    for content in b"", b"text", other.getvalue(), whole[:100], whole[:-30]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"model\.npz is damaged"):
            SubspaceModel.load(path)
    for place in rng.integers(len(whole), size=150):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert_same_answers(small, SubspaceModel.load(path), X[:5])
        except ValueError as error:
            assert "model.npz is damaged" in str(error)  # noqa: PT017


def test_arrays_that_do_not_fit_together_are_refused(path):
    with np.load(path) as archive:
        arrays = dict(archive)
    changes = [{name: None} for name in arrays]
    changes += [
        {name: values[1:]} for name, values in arrays.items() if values.ndim and len(values)
    ]
    changes += [{"part_clusters": arrays["part_clusters"] + 5}, {"axes": np.nan * arrays["axes"]}]
    changes += [{"scaling": np.array([{}], object)}]
    for change in changes:
        np.savez(path, **{k: v for k, v in (arrays | change).items() if v is not None})
        with pytest.raises(ValueError, match="is damaged"):
            SubspaceModel.load(path)
