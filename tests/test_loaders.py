import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

from subspan.datasets import load_hopkins155, load_image_folder, load_mat

X = np.random.default_rng(0).integers(255, size=(6, 20)).astype(float)
Y = np.array([1, 1, 2, 2, 3, 3])
NAMES = np.array(["cat", "cat", "horse", "horse", "é", "é"])
TRACKS = np.concatenate([X.reshape(6, 10, 2).transpose(2, 0, 1), np.ones((1, 6, 10))])


def cell(*values):
    cells = np.empty(len(values), object)
    for index, value in enumerate(values):
        cells[index] = value
    return cells


@pytest.fixture
def save(tmp_path):
    def save(**variables):
        savemat(tmp_path / "data.mat", variables)
        return tmp_path / "data.mat"

    return save


LAYOUTS = {
    "rows": {"fea": X, "gnd": Y[:, None]},
    "columns": {"fea": X.T.astype(np.uint8), "gnd": Y.astype(float)},
    "struct": {"obj": {"X": X.T, "cids": Y}},
    "cell": {"views": cell(X), "Y": Y},
    "stack": {"x": X.reshape(6, 4, 5).transpose(1, 2, 0), "label": Y},
    "motion": {"x": TRACKS, "y": 2 * TRACKS, "s": Y[:, None], "K": np.eye(3), "frames": 10},
    "clutter": {
        **{"X": X, "Y": Y, "K": np.eye(3), "note": "text", "empty": [], "index": np.arange(6)},
        **{"genes": cell(*(f"g{i}" for i in range(20))), "mean": X.mean(axis=0) + 0.1},
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(save, layout):
    samples, y = load_mat(save(**LAYOUTS[layout]))
    assert_array_equal(samples, X, strict=True)
    assert_array_equal(y, Y, strict=True)


@pytest.mark.parametrize("names", [NAMES, cell(*NAMES)], ids=["char", "cell"])
def test_sparse_samples_and_text_labels(save, names):
    samples, y = load_mat(save(X=csc_array(X.T), names=names))
    assert_array_equal(samples.toarray(), X)
    assert_array_equal(y, NAMES)


@pytest.mark.parametrize(
    ("variables", "settled", "expected"),
    [
        ({"a": X, "b": X[:, :7], "y": Y}, {"variable": "b"}, (X[:, :7], Y)),
        ({"v": cell(X, X[:, :7].T), "y": Y}, {"variable": "v{2}"}, (X[:, :7], Y)),
        ({"X": X, "y": Y, "sex": Y % 2}, {"labels": "sex"}, (X, Y % 2)),
        ({"X": X[:, :6], "y": Y}, {"sample_axis": 1}, (X[:, :6].T, Y)),
        ({"X": X}, {"sample_axis": 0}, (X, None)),
        ({"X": X, "y": Y[:5]}, {"labels": False, "sample_axis": 0}, (X, None)),
    ],
)
def test_an_ambiguous_file_says_what_settles_it(save, variables, settled, expected):
    with pytest.raises(ValueError, match=next(iter(settled))) as error:
        load_mat(save(**variables))
    assert all(name in str(error.value).partition("holds:")[2] for name in variables)
    for found, wanted in zip(load_mat(save(**variables), **settled), expected, strict=True):
        assert_array_equal(found, wanted)


@pytest.mark.parametrize("wrong", [{"variable": "Z"}, {"labels": "X"}, {"sample_axis": 2}])
def test_wrong_arguments(save, wrong):
    with pytest.raises(ValueError, match=f"{next(iter(wrong))}=.*X \\(6 x 20\\)"):
        load_mat(save(X=X, y=Y), **wrong)


def test_version_7_3(tmp_path):
    path, sparse = tmp_path / "new.mat", csc_array(X[:, :7])
    with h5py.File(path, "w", userblock_size=512) as file:
        file["obj/X"], file["y"] = X.T, Y[None].astype(float)
        file["S/data"] = sparse.data
        file["S/ir"], file["S/jc"] = sparse.indices.astype("u8"), sparse.indptr.astype("u8")
        file["S"].attrs["MATLAB_sparse"] = np.uint64(6)
        for index, name in enumerate(NAMES):
            file[f"#refs#/{index}"] = np.frombuffer(name.encode("utf-16-le"), "u2")[:, None]
            file[f"#refs#/{index}"].attrs["MATLAB_class"] = np.bytes_("char")
        references = [[file[f"#refs#/{index}"].ref for index in range(6)]]
        file.create_dataset("names", data=references, dtype=h5py.ref_dtype)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    samples, y = load_mat(path, "obj.X", "y")
    assert_array_equal(samples, X)
    assert_array_equal(y, Y)
    samples, y = load_mat(path, "S", "names")
    assert_array_equal(samples.toarray(), X[:, :7])
    assert_array_equal(y, NAMES)


def test_unreadable_files(save):
    path = save(X=X, y=Y)
    for content in b"", b"1,2\n3,4\n" * 50, path.read_bytes()[:300]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"data\.mat cannot be read"):
            load_mat(path)
    with pytest.raises(FileNotFoundError):
        load_mat(path.with_name("missing.mat"))


def test_hopkins155_folder(tmp_path):
    with pytest.raises(ValueError, match="no file named"):
        load_hopkins155(tmp_path)
    for name in "cars1", "arm":
        (tmp_path / name).mkdir()
        savemat(tmp_path / name / f"{name}_truth.mat", LAYOUTS["motion"])
        (tmp_path / name / f"._{name}_truth.mat").write_text("resource fork")
    sequences = load_hopkins155(tmp_path)
    assert list(sequences) == ["arm", "cars1"]
    assert_array_equal(sequences["arm"][0], X)


@pytest.fixture
def faces(tmp_path):
    for index, (image, label) in enumerate(zip(X.reshape(6, 4, 5), Y, strict=True)):
        folder = tmp_path / f"yaleB0{label}"
        folder.mkdir(exist_ok=True)
        Image.fromarray(image.astype(np.uint8)).save(
            folder / f"{index}.{['pgm', 'PNG'][index % 2]}"
        )
        Image.new("L", (9, 9)).save(folder / "yaleB_P00_Ambient.pgm")
        for stray in "WS_FTP.LOG", "P00.info", "DEADJOE", "7.pgm.bad", "._0.pgm", "../README":
            (folder / stray).write_text("stray")
    return tmp_path


def test_image_folder(faces):
    samples, y = load_image_folder(faces)
    assert_array_equal(samples, X)
    assert_array_equal(y, [f"yaleB0{label}" for label in Y])
    assert load_image_folder(faces, (2, 3), exclude=None, flatten=False)[0].shape == (9, 2, 3)


def test_colour_and_deep_images_keep_their_levels(tmp_path):
    (tmp_path / "a").mkdir()
    Image.new("RGB", (2, 2), (90, 90, 90)).save(tmp_path / "a/1.png")
    Image.new("RGB", (2, 2), (90, 90, 90)).quantize().save(tmp_path / "a/2.gif")
    Image.fromarray(np.full((2, 2), 40_000, np.uint16)).save(tmp_path / "a/3.png")
    assert_allclose(load_image_folder(tmp_path)[0][:, 0], [90, 90, 40_000])


def test_bad_image_folders(faces):
    with pytest.raises(ValueError, match=r"Ambient.*image_shape"):
        load_image_folder(faces, exclude=None)
    with pytest.raises(ValueError, match="no subfolder"):
        load_image_folder(faces / "yaleB01")
    (faces / "yaleB02/9.pgm").write_bytes(b"P5 5 4 255 cut")
    with pytest.raises(ValueError, match=r"9\.pgm cannot be read"):
        load_image_folder(faces)


def test_real_files(data):
    folder = Path(os.environ["SUBSPAN_DATA"]) / "mat"
    for name, shape in {
        "ORL_32x32": (400, 1024),
        "YaleB": (2414, 1024),
        "yaleb10": (640, 2016),
        "iris": (150, 4),
        "GT": (750, 1200),
        "smtp": (95156, 3),
    }.items():
        samples, y = load_mat(folder / f"{name}.mat")
        assert (samples.shape, y.shape) == (shape, shape[:1])
    with data.open_archive("hopkins155") as sequences:
        assert_allclose(load_mat(folder / "1R2RC_truth.mat")[0], sequences["1R2RC/X"], atol=1e-6)
    with pytest.raises(ValueError, match=r"variable.*guardian"):
        load_mat(folder / "3-sources.mat")
    assert load_mat(folder / "3-sources.mat", "bbc")[0].shape == (169, 3560)
    with pytest.raises(ValueError, match="cannot be read"):
        load_mat(folder / "BBC4view.mat")
