"""The choice of stages, and of the number of clusters."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import pairwise_distances_argmin
from tests.planted import accuracy

from subspan import SubspaceClustering
from subspan.affinity import IPM, SNN, SSM
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import LSR, OMP, KernelLSR

DIGITS = load_digits().data[:500]


@pytest.mark.parametrize("seed", range(40))
def test_noiseless_independent_subspaces_are_exact(seed):
    rng = np.random.default_rng(seed)
    dims = rng.integers(1, 8, rng.integers(2, 9))
    sizes = dims + rng.integers(3, [20, 150][seed % 2], len(dims))
    d = int(dims.sum() * rng.choice([1, 1.2, 3]))
    X, y = make_subspaces(sizes, d, dim=dims, random_state=seed)
    assert clustering_accuracy(y, SubspaceClustering(len(dims)).fit_predict(X)) == 1


@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_subspaces(400, 20, 5, 5, noise=0.25, random_state=0),
        make_subspaces([200, 60, 20], 30, dim=[6, 3, 1], noise=0.1, random_state=0),
        make_subspaces(300, 30, 3, 3, offset=1, noise=0.003, random_state=0),
        make_blobs(300, centers=[[0, 0], [6, 6], [12, 12]], random_state=0),
        make_moons(300, noise=0.04, random_state=0),
    ],
    ids=["noisy", "unbalanced", "affine", "blobs on a line", "curves"],
)
def test_one_default_suits_many_kinds(X, y):
    labels = SubspaceClustering(len(set(y)), random_state=0).fit_predict(X)
    assert clustering_accuracy(y, labels) > 0.97


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_clusters": "auto"},
        {"max_samples": 300},
        {"n_components": 30, "normalize": False},
        {"representation": OMP(6)},
        {"affinity": IPM(4), "refine": True},
    ],
    ids=repr,
)
def test_best_params_repeat_the_fit_without_a_search(options):
    model = SubspaceClustering(10).set_params(**options).fit(DIGITS)
    again = clone(model).set_params(**model.best_params_).fit(DIGITS)
    assert_array_equal(again.labels_, model.labels_)
    assert not again.candidates_
    for name in {"representation", "affinity", "normalize", "refine"} & set(options):
        assert {repr(row[name]) for row in model.candidates_} == {repr(options[name])}


def test_the_table_leads_with_the_choice():
    # Among fewer than 100 features, linear fits that have not earned a vote leave the table.
    model = SubspaceClustering(10).fit(np.tile(DIGITS, 2))
    frame = pd.DataFrame(model.candidates_)
    assert frame["score"].round(4).is_monotonic_decreasing
    assert repr(frame["affinity"][0]) == repr(model.affinity_)
    assert repr(frame["representation"][0]) == repr(model.representation_)
    assert {type(stage) for stage in frame["representation"]} == {LSR, KernelLSR}


def test_the_order_and_scale_of_the_rows_change_nothing():
    order = np.random.default_rng(0).permutation(len(DIGITS))
    model = SubspaceClustering(10, random_state=0)
    labels = model.fit_predict(DIGITS)
    assert clustering_accuracy(labels[order], model.fit_predict(DIGITS[order])) == 1
    assert_array_equal(model.fit_predict(3.7e-8 * DIGITS), labels)


@pytest.mark.parametrize(("seed", "least"), [(0, 0.87), (1, 0.9)])
def test_overlapping_blobs_are_parted_as_well_as_their_true_centres_do(seed, least):
    """The nearest true centre is the best rule. It scores 0.883 and 0.960 on these draws."""
    X, y, centres = make_blobs(
        4500,
        10,
        centers=3,
        cluster_std=6,
        center_box=(0, 20),
        random_state=seed,
        return_centers=True,
    )
    best = clustering_accuracy(y, pairwise_distances_argmin(X, centres))
    model = SubspaceClustering(3, random_state=0).fit(X)
    assert {row["n_samples"] for row in model.candidates_} == {4000}
    assert clustering_accuracy(y, model.labels_) > max(best - 0.01, least)


@pytest.mark.parametrize("k", [2, 3, 7, 16, 30])
def test_the_number_of_subspaces_is_found(k):
    X, y = make_subspaces(30 * k, 50, k, 4, noise=0.2, random_state=k)
    model = SubspaceClustering("auto").fit(X)
    assert (
        model.n_clusters_ == max(model.count_evidence_, key=lambda r: r["score"])["n_clusters"] == k
    )
    assert clustering_accuracy(y, model.labels_) > 0.99


def test_the_number_of_blobs_is_found():
    X, _ = make_blobs(300, 10, centers=4, random_state=0)
    assert SubspaceClustering("auto").fit(X).n_clusters_ == 4
    assert SubspaceClustering("auto", max_clusters=3).fit(X).n_clusters_ <= 3


@pytest.mark.parametrize("positive", [False, True])
def test_snn_follows_its_definition(positive):
    coef = np.random.default_rng(0).normal(size=(60, 60))
    ties = SSM(6, positive, "l1").build(coef).toarray()
    ties += np.diag(ties.max(axis=1))
    ties /= np.linalg.norm(ties, axis=1, keepdims=True)
    expected = SSM(4, norm="l1").build((ties @ ties.T) ** 2).toarray()
    assert_allclose(SNN(6, 4, positive).build(coef).toarray(), expected, atol=1e-12)


@pytest.mark.parametrize(("n_features", "noise"), [(15, 0.5), (30, 0.7)])
def test_noisy_linear_subspaces_do_as_well_as_plain_least_squares(n_features, noise):
    losses = []
    for seed in range(4):
        X, y = make_subspaces(300, n_features, noise=noise, random_state=seed)
        losses.append(accuracy(X, y, representation="lsr", affinity="sm") - accuracy(X, y))
    assert np.mean(losses) <= 0.02


@pytest.mark.parametrize("n_clusters", [2, 4])
@pytest.mark.parametrize("seed", range(4))
def test_blobs_that_mirror_each_other_are_not_taken_for_lines(n_clusters, seed):
    centres = np.r_[np.eye(n_clusters // 2, 6), -np.eye(n_clusters // 2, 6)]
    X, y = make_blobs(40 * n_clusters, centers=4 * centres, random_state=seed)
    assert accuracy(X, y) >= 0.97


@pytest.mark.parametrize("seed", range(6))
def test_two_spirals_are_not_divided_into_sectors(seed):
    rng, y = np.random.default_rng(seed), np.arange(400) % 2
    angles = 3 * np.pi * np.sqrt(np.linspace(0.05, 1, 400))
    arms = np.c_[np.cos(angles), np.sin(angles)] * (angles * (2 * y - 1))[:, None]
    assert accuracy(rng.normal(arms, 0.15), y) == 1
