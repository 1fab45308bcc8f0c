"""Runs the manual's snippets and the examples, on real files if there are any, or on stand-ins."""

import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from matplotlib import pyplot
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csr_matrix

from subspan.datasets import make_subspaces

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def links(page):
    """The file and the anchor of each link within the project."""
    found = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def planted_counts():
    """Samples of uneven depth in three groups. Each group uses ten features far more often."""
    random = np.random.default_rng(0)
    rates = np.tile(random.gamma(1, 0.4, 300), (180, 1))
    rates[:, :30] += 4 * (np.arange(30) // 10 == np.arange(180)[:, None] % 3)
    names = [f"{group}{i}" for group in ("alpha", "beta", "gamma") for i in range(10)]
    names += [f"common{i}" for i in range(270)]
    return random.poisson(rates * random.uniform(0.5, 2, (180, 1))), names


@pytest.fixture(scope="module")
def counts_folder(tmp_path_factory):
    """The same counts as cells and as documents."""
    folder, (counts, names) = tmp_path_factory.mktemp("counts"), planted_counts()
    cells = AnnData(csr_matrix(counts, dtype=np.float32), var=pd.DataFrame(index=names))
    cells.write_h5ad(folder / "counts.h5ad")
    for index, row in enumerate(counts):
        (folder / f"{index}.txt").write_text(" the ".join(np.repeat(names, row)))
    return folder


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, counts_folder):
    shutil.copy(counts_folder / "counts.h5ad", tmp_path)
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    X, y = make_subspaces(60, 1024, 3, noise=0.1, random_state=0)
    savemat("ORL_32x32.mat", {"fea": X, "gnd": y})
    savemat("3-sources.mat", {"bbc": X, "reuters": X[:, :50], "truth": y})
    for name, width in ("faces", 20), ("digits", 25), ("objects", 30):
        savemat(f"{name}.mat", {"fea": X[:, :width], "gnd": y})
    Path("Hopkins155").mkdir()
    savemat(
        "Hopkins155/1R2RC_truth.mat", {"x": X[:, :60].reshape(60, 3, 20).swapaxes(0, 1), "s": y}
    )
    for index, image in enumerate((128 + 500 * X).astype(np.uint8).reshape(-1, 32, 32)):
        Path(f"CroppedYale/{y[index]}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"CroppedYale/{y[index]}/{index}.pgm")
    if "SUBSPAN_DATA" in os.environ:
        for name in "ORL_32x32.mat", "3-sources.mat", "Hopkins155/1R2RC_truth.mat":
            shutil.copyfile(Path(os.environ["SUBSPAN_DATA"], "mat", Path(name).name), name)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("page", list(filter(snippets, PAGES)), ids=name_of)
def test_snippets(page):
    names = {"__name__": "__main__"}
    for snippet in snippets(page):
        exec(compile(snippet, page.name, "exec"), names)
    assert all(
        Path(name).exists() for name in re.findall(r'savefig\("(.*?)"', page.read_text("utf-8"))
    )


def test_the_first_snippet_needs_no_file(tmp_path_factory, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path_factory.mktemp("empty"))
    exec(snippets(PAGES[0])[0], {})
    assert float(capsys.readouterr().out) > 0.8


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_every_page_is_linked_from_another():
    linked = {path for page in PAGES for path, _ in links(page) if path != page}
    assert set(PAGES[1:]) - linked == set()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("quickstart.py", r"SubspaceClustering +accuracy 100"),
        ("faces.py CroppedYale", r"(?s): (100|9[5-9])\.\d% right.*LRRSC \+ SVDM +(1\.0|0\.9[5-9])"),
        ("motion.py Hopkins155", r"The default: mean error [0-2]\.\d+% over 1 "),
        ("feature_selection.py", r"selected ones: 100"),
        ("how_it_works.py picture.png", r"Self-expression: 100% right\nk-means: [34]\d%"),
        ("own_stage.py", r"Accuracy: (100|99)"),
    ],
)
def test_examples(command, expected, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", command.split())
    runpy.run_path(str(ROOT / "examples" / sys.argv[0]), run_name="__main__")
    assert re.search(expected, capsys.readouterr().out)


@pytest.mark.parametrize(("example", "source"), [("cells", "counts.h5ad"), ("documents", "")])
def test_ten_lines_name_the_clusters_of_counts(example, source, counts_folder, monkeypatch, capsys):
    script = ROOT / "examples" / f"{example}.py"
    monkeypatch.setattr(sys, "argv", [script.name, str(counts_folder / source)])
    runpy.run_path(str(script), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    groups = sorted(sorted(set(re.findall(r"([a-z]+)\d", line))) for line in lines)
    assert groups == [["alpha"], ["beta"], ["gamma"]]
    assert Path(f"{example}.png").exists()
    _docstring, *code = filter(None, script.read_text("utf-8").splitlines())
    assert len(code) <= 10
