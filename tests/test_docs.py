"""Runs the manual's snippets and the examples, on real files if there are any, or on stand-ins."""

import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image
from scipy.io import savemat

from subspan.datasets import make_subspaces

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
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


@pytest.mark.parametrize("page", list(filter(snippets, PAGES)), ids=lambda page: page.name)
def test_snippets(page):
    names = {"__name__": "__main__"}
    for snippet in snippets(page):
        exec(compile(snippet, page.name, "exec"), names)
    assert all(
        Path(name).exists() for name in re.findall(r'savefig\("(.*?)"', page.read_text("utf-8"))
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
