import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from subspan import SubspaceClustering, compare
from subspan._select import constants
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import LSR

X, Y = make_subspaces(150, 12, 5, 4, noise=0.4, random_state=0)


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


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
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
        ({"n_seeds": 0}, "n_seeds"),
        ({"n_clusters": 151}, "n_clusters"),
        ({"normalize": "yes"}, "normalize"),
        ({"representation": "lsr"}, "representations"),
        ({"X": X * np.nan}, "NaN"),
    ],
)
def test_bad_arguments_fail_before_any_work(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        compare(**{"X": X, **arguments})
