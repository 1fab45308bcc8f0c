import json
import shutil
import subprocess
from collections import Counter
from unittest.mock import Mock
from xml.etree import ElementTree

import joblib
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy.sparse import csr_array, dok_array
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

from subspan import SubspaceClustering, affinity, compare, representation
from subspan._select import constants, gaps
from subspan.datasets import make_subspaces
from subspan.metrics import cluster_quality, clustering_accuracy
from subspan.representation import LSR, OMP, SCUFS, Representation

X, Y = make_subspaces(150, 12, 5, 4, noise=0.4, random_state=0)
SETS = {"noisy": (X, Y), "clean": make_subspaces(60, 20, 3, 2, noise=0.01, random_state=1)}
ODD_NAMES = [
    r"a&b 5% $x^2$ #1 _{y}_ ~ \input{z}",
    r"[x](y) *a* **b** `c` <b>d</b> &amp; ~~e~~ | \| \\",
    "* -- ,, !` '' \"q\" www.a.org",
    "λ = 1, ℓ₁, é",
]


class Counted:
    fits = 0

    def fit(self, X):
        Counted.fits += 1
        self.coef_ = X @ X.T


class Broken:
    def fit(self, X):
        X[:] = 0
        raise RuntimeError("no <b>fit</b>")

    def build(self, coef, X=None, n_clusters=None):
        coef *= 0
        raise KeyError("no graph")


def test_the_figures_are_those_of_separate_fits():
    result = compare(X, Y, representations="omp", affinities=["sm", "ipm"], n_seeds=4, n_init=1)
    scorers = clustering_accuracy, normalized_mutual_info_score, adjusted_rand_score
    for row in result:
        model = SubspaceClustering(5, representation="omp", affinity=row["affinity"], n_init=1)
        runs = [model.set_params(random_state=seed).fit_predict(X) for seed in range(4)]
        for metric, scorer in zip(["accuracy", "nmi", "ari"], scorers, strict=True):
            for statistic in np.mean, np.std, np.max, np.min:
                expected = statistic([scorer(Y, labels) for labels in runs])
                assert row[f"{metric}_{statistic.__name__}"] == pytest.approx(expected)


def test_seeds_differ_where_the_data_leaves_room():
    noise = np.random.default_rng(1).normal(size=(200, 20))
    (row,) = compare(noise, np.arange(200) % 12, representations="lsr", affinities="ssm", n_init=8)
    assert row["accuracy_std"] > 0
    assert row["nmi_std"] > 0
    assert row["stability"] < 1


@pytest.mark.parametrize(("n", "fits"), [(150, 1), (400, 2)], ids=["whole", "and a trial"])
def test_each_representation_is_solved_once(n, fits, monkeypatch):
    monkeypatch.setattr(constants, "TRIAL_ROWS", 300)
    Counted.fits = 0
    samples, y = make_subspaces(n, random_state=0)
    result = compare(samples, y, representations=[Counted()], affinities=["ssm", "auto", "snn"])
    assert Counted.fits == fits
    assert [row["representation"] for row in result] == ["Counted"] * 3


def test_a_failure_loses_no_other_pair():
    stages = {"representations": [Broken(), "omp"], "affinities": [Broken(), "ssm"]}
    result = compare(X, Y, **stages, normalize=False)
    assert [row["error"].partition(":")[0] for row in result] == ["RuntimeError"] * 2 + [
        "KeyError",
        "",
    ]
    alone = compare(X, Y, representations="omp", affinities="ssm", normalize=False)
    assert result.best["accuracy_mean"] == alone.best["accuracy_mean"]
    assert "no <b>fit</b>" in repr(result)
    assert "no &lt;b&gt;fit" in result._repr_html_()


def test_without_labels_quality_ranks_the_pairs():
    samples, _ = make_subspaces(200, 30, 4, noise=0.2, random_state=0)

    class Shuffled:
        def fit(self, X):
            self.coef_ = np.random.default_rng(0).random((len(X), len(X)))

    result = compare(samples, representations=[Shuffled(), "auto"], affinities="ssm")
    assert result.best["representation"] == "auto"
    assert result.best["quality_mean"] > 0.5 > result[0]["quality_mean"]
    assert "accuracy_mean" not in result.best


def test_workers_give_the_same_table(capsys):
    stages = {"representations": {"a\x1b[2J": LSR(0.1), "b": "omp"}, "affinities": ["sm", "sm"]}
    here = compare(X, Y.astype(str), **stages)
    assert "2/2" in capsys.readouterr().err
    assert "\x1b" not in repr(here)
    assert here.grid("nmi_mean")[2].shape == (2, 2)
    for backend in "loky", "multiprocessing", "threading":
        with joblib.parallel_config(backend):
            there = compare(X, Y, **stages, n_jobs=2, verbose=False)
        pd.testing.assert_frame_equal(
            *(
                frame.filter(regex="^(?!.*seconds)")
                for frame in (here.to_pandas(), pd.DataFrame(there))
            )
        )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"y": Y[1:]}, "149 labels for 150"),
        ({"representations": ["lsr", "lrs"]}, "'lrs'"),
        ({"affinities": []}, "affinities is empty"),
        ({"representations": []}, "representations is empty"),
        ({"representations": [KMeans()]}, "in baselines"),
        ({"baselines": [KMeans]}, "instances with a fit_predict"),
        ({"X": {}}, "at least one"),
        ({"X": SETS, "y": Y}, "y is left out"),
        ({"X": SETS | {"bare": X}}, "'bare'"),
        ({"X": SETS | {"short": (X, Y[1:])}}, "'short': y has 149"),
        ({"X": SETS, "n_components": 15}, "'noisy': n_components"),
        ({"X": SETS, "n_clusters": {"nosy": 2}}, "'nosy'"),
        ({"y": Y, "affinities": "precomputed"}, "square"),
        ({"X": np.abs(X @ X.T), "affinities": "precomputed"}, "without y"),
        ({"affinities": ["precomputed", "sm"]}, "X is a graph"),
        ({"affinities": "precomputed", "representations": "lsr"}, "X is a graph"),
        ({"n_seeds": 0}, "n_seeds"),
        ({"n_clusters": 151}, "n_clusters"),
        ({"normalize": "yes"}, "normalize"),
        ({"representation": "lsr"}, "representations"),
        ({"X": X * np.nan}, "NaN"),
        ({"X": X + np.inf}, "infinity"),
    ],
)
def test_bad_arguments_fail_before_any_work(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        compare(**{"X": X, **arguments})


def scores(result):
    return result.to_pandas().filter(regex="^(?!.*seconds|dataset)")


def test_several_data_sets_give_the_rows_of_separate_calls():
    methods = {"representations": ["lsr", "auto"], "affinities": "own", "baselines": KMeans()}
    result = compare(SETS, n_clusters={"noisy": 4}, **methods)
    assert result.datasets == ["noisy", "clean"]
    for name, count in ("noisy", 4), ("clean", None):
        alone = compare(*SETS[name], count, **methods)
        pd.testing.assert_frame_equal(scores(result.on(name)), scores(alone))
    assert [row["n_clusters"] for row in result] == [4] * 3 + [3] * 3
    assert result.grid("nmi_mean")[:2] == (["LSR", "Auto", "KMeans"], ["noisy", "clean"])
    assert json.loads(json.dumps(result))[0]["method"] == "LSR"
    with pytest.raises(ValueError, match="own best"):
        _ = result.best
    with pytest.raises(ValueError, match="'clean'"):
        result.on("other")


def test_a_list_of_pairs_is_several_data_sets_and_other_containers_are_one():
    pair = {"representations": "lsr", "affinities": "sm"}
    assert compare(list(SETS.values()), **pair).datasets == ["Set 1", "Set 2"]
    assert compare((X, Y), **pair, verbose=0).metric == "accuracy_mean"
    for samples in dok_array(X), X[:, :2].tolist():
        assert compare(samples, Y, **pair).datasets == [""]


def test_all_methods_have_their_own_affinities_and_the_papers_names():
    samples, y = SETS["clean"]
    result = compare(samples, y, representations="all", n_seeds=1)
    rows = {row["method"]: row for row in result}
    assert len(rows) == len(representation.__all__)  # "auto" takes the place of the base class.
    assert {"SSC-OMP", "SC-UFS", "EnSC", "L0-SSC", "FSC-NN", "LatLRR", "Auto"} < set(rows)
    assert not any(row["error"] for row in result)
    own, named = compare(X, Y, representations="omp", affinities=["own", OMP().default_affinity()])
    assert own["nmi_mean"] == named["nmi_mean"]
    assert rows["SSC-OMP"]["representation"] == "omp"
    assert "±" not in result.to_markdown()
    crossed = compare(samples, y, representations="lsr", affinities="all")
    assert len(crossed) == len(affinity.__all__) - 1


def test_labels_are_unique_and_the_callers_own_stay_as_they_are():
    stages = [SCUFS(laplacian=True), OMP(3), "lsr", LSR()]
    result = compare(*SETS["clean"], representations=stages, affinities="own")
    expected = ["SC-UFS(L)", "SSC-OMP(n_nonzero=3)", "LSR", "LSR #4"]
    assert [row["method"] for row in result] == expected
    assert compare(X, Y, representations={"OMP": "omp"})[0]["method"] == "OMP + SM"


@pytest.mark.parametrize("n", [150, 400], ids=["whole", "after a trial"])
def test_what_auto_chose_repeats_its_fit(n, monkeypatch):
    monkeypatch.setattr(constants, "TRIAL_ROWS", 300)
    samples, y = make_subspaces(n, 12, 5, 4, noise=0.4, random_state=0)
    stages = {"representations": ["auto", "lsr"], "affinities": ["auto", "sm"]}
    result = compare(samples, y, **stages, n_seeds=1)
    assert [bool(row["chosen"]) for row in result] == [True, True, True, False]
    assert result[0]["chosen"] in repr(result)
    for row in result[:3]:
        chosen = eval(f"dict({row['chosen']})", vars(representation) | vars(affinity))
        labels = SubspaceClustering(5, **{"random_state": 0} | chosen).fit_predict(samples)
        assert adjusted_rand_score(y, labels) == pytest.approx(row["ari_mean"])


@pytest.mark.parametrize("n", [150, 600], ids=["whole", "after a trial"])
@pytest.mark.parametrize("count", [None, 5, "auto"])
@pytest.mark.parametrize("has_labels", [True, False])
def test_auto_solves_nothing_twice(n, count, has_labels, monkeypatch):
    monkeypatch.setattr(constants, "TRIAL_ROWS", 300)
    solves, solve = Counter(), Representation.solved

    def counted(stage, rows):
        solves[repr(stage), rows.tobytes()] += 1
        return solve(stage, rows)

    monkeypatch.setattr(Representation, "solved", counted)
    samples, y = make_subspaces(n, noise=0.1, random_state=0)
    methods = {"representations": "auto", "affinities": ["ssm", "auto", "snn"]}
    compare(samples, y if has_labels else None, count, **methods, baselines=KMeans(3))
    assert set(solves.values()) == {1}


def test_baselines_get_the_seeds_and_the_number_of_clusters():
    given = {
        KMeans(n_init=1): lambda seed: KMeans(5, n_init=1, random_state=seed),
        KMeans(3, random_state=9): lambda seed: KMeans(3, random_state=seed),
        GaussianMixture(): lambda seed: GaussianMixture(5, random_state=seed),
        AgglomerativeClustering(): lambda seed: AgglomerativeClustering(5),
        DBSCAN(0.8): lambda seed: DBSCAN(0.8),
        make_pipeline(PCA(4), KMeans()): lambda seed: make_pipeline(
            PCA(4), KMeans(5, random_state=seed)
        ),
    }
    before = repr(list(given))
    result = compare(X, Y, representations=[], baselines=list(given), n_seeds=3)
    for row, make in zip(result, given.values(), strict=True):
        found = [clustering_accuracy(Y, make(seed).fit_predict(X)) for seed in range(3)]
        assert row["accuracy_mean"] == pytest.approx(np.mean(found))
        assert row["accuracy_std"] == pytest.approx(np.std(found))
    assert result[-1]["method"] == "PCA(n_components=4) + KMeans"
    assert repr(list(given)) == before


def test_a_baseline_can_pick_the_columns_of_a_table_by_name():
    table = pd.DataFrame(X).add_prefix("x").assign(label=100 * Y)
    baseline = make_pipeline(make_column_transformer(("passthrough", ["label"])), KMeans())
    (row,) = compare(table, Y, representations=[], baselines=[baseline], n_seeds=1)
    assert row["accuracy_mean"] == 1


def test_a_baseline_can_fail_but_cannot_change_the_data():
    class Vandal:
        def fit_predict(self, X):
            X[:] = 0
            return [0, 1]

    samples = X.copy()
    result = compare(samples, Y, representations=[], baselines=[Vandal(), KMeans()])
    assert "2 labels for 150" in result[0]["error"]
    assert result.best["method"] == "KMeans"
    assert np.array_equal(samples, X)


def test_without_labels_a_baseline_gets_its_quality():
    samples = np.vstack([SETS["clean"][0]] * 2)
    (row,) = compare(samples, None, 3, representations=[], baselines=KMeans(), n_seeds=1)
    expected = cluster_quality(samples, KMeans(3, random_state=0).fit_predict(samples))
    assert row["quality_mean"] == pytest.approx(expected)


def test_a_methods_quality_does_not_depend_on_the_other_methods():
    samples, _ = make_subspaces(300, 30, 3, 3, noise=0.1, n_outliers=60, random_state=0)
    labels = SubspaceClustering(3, representation="lsr", affinity="sm", random_state=0).fit_predict(
        samples
    )
    for stages in ["lsr"], ["lsr", "auto"]:
        result = compare(samples, None, 3, representations=stages, affinities="sm", n_seeds=1)
        assert result[0]["quality_mean"] == pytest.approx(cluster_quality(samples, labels))


@pytest.mark.parametrize("container", [np.array, csr_array])
def test_a_precomputed_graph_is_cut_beside_the_baselines(container):
    graph = container((X @ X.T) ** 4)
    peer = SpectralClustering(affinity="precomputed")
    ours, theirs = compare(graph, Y, affinities="precomputed", baselines=peer, n_seeds=1)
    for row, model in (ours, SubspaceClustering(affinity="precomputed")), (theirs, peer):
        labels = model.set_params(n_clusters=5, random_state=0).fit_predict(graph)
        assert row["accuracy_mean"] == clustering_accuracy(Y, labels)


@pytest.mark.parametrize("is_masked", [False, True], ids=["NaN", "masked"])
def test_missing_entries_are_filled_as_in_a_fit(is_masked):
    samples, y = make_subspaces(150, 30, 3, 3, noise=0.05, random_state=0)
    is_gap = np.random.default_rng(0).random(samples.shape) < 0.4
    holed = np.where(is_gap, np.nan, samples)
    given = np.ma.array(np.where(is_gap, 1e6, samples), mask=is_gap) if is_masked else holed.copy()
    baselines = [KMeans(), make_pipeline(SimpleImputer(), KMeans())]
    methods = {"representations": ["lsr", "auto"], "affinities": "ssm", "baselines": baselines}
    *ours, bare, imputed = compare(given, y, **methods, n_seeds=1)
    for row in ours:
        model = SubspaceClustering(3, representation=row["representation"], affinity="ssm")
        labels = model.set_params(random_state=0).fit_predict(holed)
        assert row["accuracy_mean"] == clustering_accuracy(y, labels) > 0.95
    assert "NaN" in bare["error"]
    assert imputed["accuracy_mean"] < 0.6
    assert compare(given, representations="lsr", affinities="ssm").best["quality_mean"] > 0.5
    np.testing.assert_array_equal(np.ma.filled(given, np.nan), holed)


@pytest.mark.parametrize("n_junk", [0, 30])
def test_gaps_are_filled_once_for_all_methods(n_junk, monkeypatch):
    samples, y = make_subspaces(150, 30, 3, 3, noise=0.05, n_outliers=n_junk, random_state=0)
    samples[np.random.default_rng(0).random(samples.shape) < 0.2] = np.nan
    counted = Mock(wraps=gaps.fit_completion)
    monkeypatch.setattr(gaps, "fit_completion", counted)
    rows = compare(samples, y, 3, representations=["lsr", "auto"], affinities="ssm", n_seeds=1)
    assert min(row["accuracy_mean"] for row in rows) > 0.95 * np.mean(y >= 0)
    assert counted.call_count == 1


@pytest.fixture(scope="module")
def oddly_named():
    stages = dict(zip(ODD_NAMES, ["lsr", "omp", "smr", Broken()], strict=True))
    sets = dict(zip(ODD_NAMES, SETS.values(), strict=False))
    return compare(sets, representations=stages, affinities="own")


def expected_cells(result):
    """For each method, each data set's text and whether it is the best."""
    frame = result.to_pandas()
    best = frame.groupby("dataset").nmi_mean.transform("max")
    cells = [
        (f"{100 * r.nmi_mean:.1f} ± {100 * r.nmi_std:.1f}", abs(r.nmi_mean - top) < 1e-9)
        for r, top in zip(frame.itertuples(), best, strict=True)
    ]
    return [cells[i::4] for i in range(3)] + [[("–", False)] * 2]


def test_the_markdown_renders_with_names_as_text_and_the_best_in_bold(oddly_named):
    page = MarkdownIt("js-default", {"html": True}).render(oddly_named.to_markdown("nmi"))
    head, *body = ElementTree.fromstring(page).iter("tr")
    assert [cell.text for cell in head] == ["Method", *ODD_NAMES[:2]]
    assert [row[0].text for row in body] == ODD_NAMES
    found = [[("".join(c.itertext()), c.find("strong") is not None) for c in r[1:]] for r in body]
    assert found == expected_cells(oddly_named)


def test_the_latex_has_the_best_in_bold(oddly_named):
    lines = oddly_named.to_latex("nmi_mean").splitlines()[4:-2]
    for line, cells in zip(lines, expected_cells(oddly_named), strict=True):
        texts = [rf"\textbf{{{text}}}" if is_best else text for text, is_best in cells]
        expected = " & ".join(texts).replace("±", r"$\pm$").replace("–", "--")
        assert line.endswith(rf" & {expected} \\")
    assert r"a\&b 5\% \$x\textasciicircum{}2\$ \#1 \_\{y\}\_" in lines[0]
    with pytest.raises(ValueError, match="'nmi'"):
        oddly_named.to_latex("error")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(oddly_named, tmp_path):
    page = rf"\documentclass{{article}}\begin{{document}}{oddly_named.to_latex()}\end{{document}}"
    (tmp_path / "table.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "table.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout
