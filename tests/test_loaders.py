import os
import warnings
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

from subspan.datasets import _mat_variables, load_hopkins155, load_image_folder, load_mat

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


def save_version_7_3(path, sparse, names=NAMES):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["obj/X"], file["y"] = X.T, Y[None].astype(float)
        file["S/data"] = sparse.data
        file["S/ir"], file["S/jc"] = sparse.indices.astype("u8"), sparse.indptr.astype("u8")
        file["S"].attrs["MATLAB_sparse"] = np.uint64(6)
        for index, name in enumerate(names):
            letters = np.frombuffer(name.encode("utf-16-le"), "u2")[:, None]
            node = file.create_dataset(
                f"#refs#/{index}", data=letters if name else np.zeros(2, "u8")
            )
            node.attrs["MATLAB_class"] = np.bytes_("char")
            if not name:
                node.attrs["MATLAB_empty"] = np.uint8(1)
        references = [[file[f"#refs#/{index}"].ref for index in range(6)]]
        file.create_dataset("names", data=references, dtype=h5py.ref_dtype)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return path


def test_version_7_3(tmp_path):
    path = save_version_7_3(tmp_path / "new.mat", csc_array(X[:, :7]))
    samples, y = load_mat(path, "obj.X", "y")
    assert_array_equal(samples, X)
    assert_array_equal(y, Y)
    samples, y = load_mat(path, "S", "names")
    assert_array_equal(samples.toarray(), X[:, :7])
    assert_array_equal(y, NAMES)


def test_an_empty_string_among_the_labels(save, tmp_path):
    names = ["cat", "", "horse", "horse", "", "cat"]
    for stored in (
        np.array(names),
        cell(*names),
        cell(*(name or np.empty((0, 0)) for name in names)),
    ):
        assert_array_equal(load_mat(save(X=X, y=stored))[1], names)
    path = save_version_7_3(tmp_path / "new.mat", csc_array(X), names)
    assert_array_equal(load_mat(path, "S", "names")[1], names)


def test_labels_in_a_cell_of_numbers(save):
    assert_array_equal(load_mat(save(X=X, y=cell(*Y)))[1], Y, strict=True)


@pytest.mark.parametrize("integer", [np.int8, np.uint8, np.uint64])
def test_any_integer_type_serves_as_an_argument(save, faces, integer):
    assert_array_equal(load_mat(save(X=X.T), sample_axis=integer(1))[0], X)
    shape = np.array([100, 120], integer)
    assert_array_equal(load_image_folder(faces, shape)[0], load_image_folder(faces, (100, 120))[0])


@pytest.mark.parametrize(
    ("array", "position", "value"),
    [
        ("indices", 1, 2**30),
        ("indices", 1, 6),
        ("indices", 1, -1),
        ("indptr", 1, 2**30),
        ("indptr", 2, 0),
    ],
)
def test_a_sparse_variable_with_damaged_indices(save, tmp_path, array, position, value):
    intact, damaged = csc_array(X), csc_array(X)
    getattr(damaged, array)[position] = value
    path = save(X=intact, y=Y)
    stored = (getattr(matrix, array).astype("i4").tobytes() for matrix in (intact, damaged))
    path.write_bytes(path.read_bytes().replace(*stored))
    for file in path, save_version_7_3(tmp_path / "new.mat", damaged):
        with pytest.raises(ValueError, match=r"cannot be read.*sparse variable"):
            load_mat(file)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    "samples", [X, csc_array(X), cell(csc_array(X))], ids=["dense", "sparse", "cell"]
)
def test_a_variable_with_a_damaged_type(save, samples, compressed):
    path = save(X=samples)
    header, variable = path.read_bytes()[:128], bytearray(path.read_bytes()[128:])
    variable[variable.index(X[:2, 0].tobytes()) - 8] = 0  # The tag of the values.
    if compressed:
        variable = zlib.compress(variable)
        header += np.array([15, len(variable)], "u4").tobytes()
    path.write_bytes(header + variable)
    with pytest.raises(ValueError, match=r"cannot be read.*unknown type"):
        load_mat(path, sample_axis=0)


@pytest.mark.filterwarnings("error")
def test_a_warning_from_scipy_is_not_a_damaged_file(save, monkeypatch):
    path = save(X=csc_array(X), y=Y)
    assert_array_equal(load_mat(path)[0].toarray(), X)

    def loadmat(*_, **__):
        warnings.warn("A default will change.", DeprecationWarning, stacklevel=2)

    monkeypatch.setattr(_mat_variables, "loadmat", loadmat)
    with pytest.raises(DeprecationWarning):
        load_mat(path)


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
    (tmp_path / "again").symlink_to("arm")
    sequences = load_hopkins155(tmp_path)
    assert list(sequences) == ["arm", "cars1"]
    assert_array_equal(sequences["arm"][0], X)
    (tmp_path / "chosen").mkdir()
    (tmp_path / "chosen/cars1").symlink_to("../cars1")
    assert list(load_hopkins155(tmp_path / "chosen")) == ["cars1"]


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


@pytest.fixture
def reread(tmp_path):
    """Saves images as one file, alone in its folder, and loads them."""

    def reread(name, first, *rest, image_shape=None, **options):
        (tmp_path / name / "a").mkdir(parents=True)
        options |= {"save_all": True, "append_images": rest} if rest else {}
        first.save(tmp_path / name / "a" / name, **options)
        samples, y = load_image_folder(tmp_path / name, image_shape, flatten=False)
        assert list(y) == ["a"] * len(samples)
        return samples

    return reread


PAGES = X.reshape(6, 4, 5).astype(np.uint8)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "CMYK", "I", "F"])
def test_every_mode_keeps_its_levels(reread, mode):
    assert_array_equal(reread("1.tif", Image.fromarray(PAGES[0]).convert(mode)), PAGES[:1])


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("1.png", "<u2"), ("1.pgm", "<u2"), ("1.tif", "<u2"), ("1.tif", ">u2"), ("1.tif", "f4")],
)
def test_deep_images_keep_their_levels(reread, name, dtype):
    levels = (257.0 * PAGES[0] - 3 * (dtype == "f4")).astype(dtype)
    assert_array_equal(reread(name, Image.fromarray(levels))[0], levels)


def test_colour_of_16_bits_warns_of_its_loss(tmp_path):
    def chunk(content):
        size, checksum = len(content) - 4, zlib.crc32(content)
        return size.to_bytes(4) + content + checksum.to_bytes(4)

    header = b"IHDR" + 2 * (1).to_bytes(4) + bytes([16, 2, 0, 0, 0])
    pixel = b"IDAT" + zlib.compress(b"\0" + 3 * (40_000).to_bytes(2))
    (tmp_path / "a").mkdir()
    (tmp_path / "a/1.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, pixel, b"IEND"]))
    )
    with pytest.warns(UserWarning, match="upper 8"):
        assert load_image_folder(tmp_path)[0].item() == 40_000 // 256


@pytest.mark.parametrize("name", ["1.png", "1.tif", "1.webp"])
@pytest.mark.parametrize("mode", ["RGBA", "LA"])
@pytest.mark.parametrize(
    ("ink", "expected"), [(0, 255 - PAGES[0]), (255, PAGES[0])], ids=["black", "white"]
)
def test_ink_on_a_transparent_ground(reread, name, mode, ink, expected):
    image = Image.new(mode[:-1], (5, 4), f"rgb({ink}, {ink}, {ink})")
    image.putalpha(Image.fromarray(PAGES[0]))
    assert_allclose(reread(name, image, lossless=True)[0], expected, atol=1e-4)


def test_a_colour_that_stands_for_transparent(reread):
    levels = np.array([[0, 1, 100]], np.uint8)
    grey, deep = Image.fromarray(levels), Image.fromarray(levels.astype(np.uint16))
    for name, image, key, white in [
        ("grey.png", grey, 0, 255),
        ("colour.png", grey.convert("RGB"), (0, 0, 0), 255),
        ("palette.png", grey.convert("P"), 0, 255),
        ("palette.gif", grey.convert("P"), 0, 255),
        ("deep.png", deep, 0, 65535),
    ]:
        assert_array_equal(reread(name, image, transparency=key), [[[white, 1, 100]]])


@pytest.mark.parametrize("name", ["1.tif", "1.gif", "1.png", "1.webp"])
def test_each_page_or_frame_is_a_sample(reread, name):
    assert_array_equal(reread(name, *map(Image.fromarray, PAGES), lossless=True), PAGES)


def test_previews_are_no_samples(reread):
    page, preview = Image.fromarray(PAGES[0]), Image.new("L", (2, 2))
    assert reread("1.jpg", page.copy(), preview.copy(), format="MPO").shape == (1, 4, 5)
    with pytest.raises(ValueError, match=r"1\.tif has an image of the shape \(2, 2\)"):
        reread("1.tif", page, preview)
    preview.encoderinfo = {"tiffinfo": {254: 1}}  # This tag marks a thumbnail.
    assert_array_equal(reread("2.tif", page, preview), PAGES[:1])


@pytest.mark.parametrize("name", ["1.png", "1.tif"])
def test_an_image_is_turned_upright(reread, name):
    exif = Image.Exif()
    exif[0x0112] = 3  # Upside down.
    assert_array_equal(reread(name, Image.fromarray(PAGES[0]), exif=exif)[0], PAGES[0, ::-1, ::-1])


@pytest.mark.parametrize("image_shape", [(7, 7), (40, 40)])
def test_resizing_stays_within_the_images_range(reread, image_shape):
    edge = Image.fromarray(np.tile(np.repeat(np.uint8([10, 255]), 8), (16, 1)))
    samples = reread("1.png", edge, image_shape=image_shape)
    assert (samples.min(), samples.max()) == (10, 255)


def test_linked_folders_are_followed_but_not_in_circles(faces, tmp_path_factory):
    root = tmp_path_factory.mktemp("links")
    (root / "a").symlink_to(faces / "yaleB01")
    (root / "b").mkdir()
    (root / "b/more").symlink_to(faces / "yaleB02")
    (root / "b/back").symlink_to("..")
    (root / "b/up").symlink_to("../..")
    (faces / "yaleB02/round").symlink_to(root / "b")
    (root / "c").symlink_to("gone")
    with pytest.warns(UserWarning, match="c is a link to nothing"):
        samples, y = load_image_folder(root)
    assert_array_equal(samples, X[:4])
    assert list(y) == ["a", "a", "b", "b"]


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
