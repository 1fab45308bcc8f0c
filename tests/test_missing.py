"""Rows with gaps, through the plain calls."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score
from tests.methods import DEFAULTS
from tests.planted import accuracy, documents, fitted, subspaces
from tests.references.data import occluded, with_random_gaps

from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy

WHOLE, Y = subspaces(500, noise=0.02)
X = with_random_gaps(WHOLE, 0.4)


def error(filled, whole, gaps):
    return np.sqrt(np.mean((filled - whole)[np.isnan(gaps)] ** 2))


@pytest.mark.parametrize("seed", range(3))
def test_a_union_of_full_rank_with_most_entries_missing(seed):
    whole, y = make_subspaces(1500, 60, 12, 5, random_state=seed)
    gaps = with_random_gaps(whole, 0.65, seed)
    model = fitted(gaps, 12)
    assert clustering_accuracy(y, model.labels_) >= 0.99
    assert error(model.impute(gaps), whole, gaps) < 0.1 * whole.std()


def test_subspaces_of_more_dimensions_than_a_part_starts_with():
    whole, y = make_subspaces(1200, 100, 4, 18, random_state=0)
    gaps = with_random_gaps(whole, 0.4)
    model = fitted(gaps, 4)
    assert clustering_accuracy(y, model.labels_) >= 0.99
    assert error(model.impute(gaps), whole, gaps) < 0.1 * whole.std()


@pytest.mark.parametrize("stage", DEFAULTS, ids=repr)
def test_a_named_representation_does_as_well_as_on_whole_rows(stage):
    whole, y = make_subspaces(240, 40, 3, 5, noise=0.02, random_state=0)
    on_whole = accuracy(whole, y, representation=stage)
    assert accuracy(with_random_gaps(whole, 0.3), y, representation=stage) >= on_whole - 0.02


def test_the_number_of_clusters_is_found():
    assert fitted(X, "auto").n_clusters_ == 5


@pytest.mark.parametrize("fitted_on", [X, WHOLE], ids=["gaps", "whole"])
def test_new_rows_are_labelled_and_filled(fitted_on):
    model, new = fitted(fitted_on[:400]), X[400:]
    by_neighbours = KNNImputer().fit(fitted_on[:400]).transform(new)
    for answers in model, model.compact():
        labels, filled = answers.predict(new), answers.impute(new)
        assert clustering_accuracy(Y, np.r_[model.labels_, labels]) > 0.99
        assert error(filled, WHOLE[400:], new) < 0.2 * error(by_neighbours, WHOLE[400:], new)
        assert_array_equal(filled[~np.isnan(new)], new[~np.isnan(new)])
        assert_allclose(answers.impute(new[7:8]), filled[7:8])
    assert_array_equal(model.predict(fitted_on[:400]), model.labels_)


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.astype(np.float32),
        lambda X: np.asfortranarray(1e150 * X),
        lambda X: np.ma.array(np.nan_to_num(X, nan=np.inf), mask=np.isnan(X)),
        lambda X: np.ma.array(np.nan_to_num(100 * X + 128).astype(np.uint8), mask=np.isnan(X)),
        lambda X: pd.DataFrame(X).astype("Float64"),
        csr_array,
    ],
    ids=["float32", "huge", "masked", "masked bytes", "nullable", "sparse"],
)
def test_any_form_of_gap_works_and_is_not_changed(form):
    given, again = form(X), form(X)
    model = fitted(given)
    assert clustering_accuracy(Y, model.labels_) > 0.99
    assert np.isfinite(model.impute(given).sum())
    assert repr(given) == repr(again)
    if isinstance(given, np.ndarray | csr_array):
        assert np.asarray(given.data).tobytes() == np.asarray(again.data).tobytes()


def test_the_order_of_the_rows_does_not_matter():
    noisy = with_random_gaps(subspaces(noise=0.6)[0], 0.5)
    assert adjusted_rand_score(fitted(noisy).labels_, fitted(noisy[::-1]).labels_[::-1]) == 1


def test_a_row_with_one_entry_is_not_placed_with_confidence():
    model, rows = fitted(X), np.where(np.arange(30) == 0, WHOLE, np.nan)
    for answers in model, model.compact():
        chances = answers.predict_proba(rows)
        assert chances.max(axis=1).mean() < np.mean(chances.argmax(axis=1) == model.labels_) + 0.1
        assert answers.predict_proba(X).max(axis=1).mean() > 0.98


def test_gaps_alone_make_no_clusters():
    with pytest.warns(ConvergenceWarning, match="Only 1 of the 5"):
        model = fitted(0 * X + 1)
    assert_array_equal(model.transform(0 * X + 1), 0)


def test_a_row_of_nothing_is_empty():
    gaps = np.vstack([X, np.full((30, 30), np.nan)])
    model = fitted(gaps, outliers=True)
    assert_array_equal(model.labels_[500:], -1)
    assert clustering_accuracy(Y, model.labels_[:500]) > 0.98
    assert model.compact().predict(gaps[-1:]) == -1
    assert_allclose(model.impute(gaps[-1:])[0], np.nanmean(X, axis=0), atol=0.01)


def test_a_column_of_nothing_is_ignored():
    model = fitted(np.c_[np.full(500, np.nan), X])
    assert clustering_accuracy(Y, model.labels_) > 0.99
    new = np.c_[np.full(500, 1e6), WHOLE]
    for answers in model, model.compact():
        assert clustering_accuracy(model.labels_, answers.predict(new)) > 0.99
        assert_array_equal(answers.impute(new), new)


def test_a_feature_that_one_row_has_is_filled_with_its_value():
    gaps = np.c_[with_random_gaps(subspaces(6000)[0], 0.1), np.full(6000, np.nan)]
    gaps[4321, -1] = 0.25
    assert_array_equal(fitted(gaps).impute(gaps[:5])[:, -1], 0.25)


@pytest.mark.parametrize(
    "whole", [np.c_[WHOLE, np.ones(500)], documents(500)[0].toarray()], ids=["dense", "counts"]
)
@pytest.mark.parametrize("container", [np.array, csr_array])
def test_groups_with_no_feature_in_common_are_named(whole, container):
    gaps, half = whole.astype(float), whole.shape[1] // 2
    gaps[:200, :half] = gaps[200:, half:] = np.nan
    gaps[200:, -1] = 1 if whole[:, -1].all() else np.nan
    with pytest.warns(UserWarning, match="2 groups.*no observed feature") as caught:
        fitted(container(gaps))
    assert Path(caught[0].filename).name == "planted.py"


@pytest.mark.filterwarnings("error")
def test_a_chain_of_overlaps_joins_the_rows():
    start = np.arange(500)[:, None] % 21
    is_seen = (start <= np.arange(30)) & (np.arange(30) < start + 10)
    fitted(np.vstack([np.where(is_seen, WHOLE, np.nan), np.full(30, np.nan)]))


def test_a_block_of_gaps_in_smooth_rows_is_filled_better_than_by_means(data):
    digits = data.load("usps1000")[0]
    gaps = digits.astype(float)
    gaps[np.random.default_rng(0).random(1000) < 0.3, :102] = np.nan
    means = np.broadcast_to(np.nanmean(gaps, axis=0), gaps.shape)
    assert error(fitted(gaps, 10).impute(gaps), digits, gaps) < 0.9 * error(means, digits, gaps)


def test_a_few_huge_entries_harm_no_other_row():
    gaps = X.copy()
    gaps[:5, 3] = 1e200
    assert clustering_accuracy(Y[5:], fitted(gaps).labels_[5:]) > 0.99


def test_counts_stay_counts():
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    rates = np.exp(rng.normal(1, 2, 200) + 0.7 * rng.normal(size=(3, 200)))
    gaps = with_random_gaps(rng.poisson(rates[y] * rng.uniform(0.3, 3, (300, 1))), 0.4)
    model = fitted(gaps, 3)
    assert clustering_accuracy(y, model.labels_) > 0.99
    assert model.impute(gaps).min() >= 0


def test_sparse_documents_stay_sparse():
    counts, y = documents(n_columns=1_000_000)
    counts.data[::7] = np.nan
    model = fitted(counts)
    assert clustering_accuracy(y, model.labels_) > 0.99
    assert model.impute(counts).nnz == np.isfinite(counts.data).sum()


def test_occluded_motion(data):
    sequences = data.hopkins()[::8]
    assert np.mean([accuracy(occluded(tracks), y) for tracks, y in sequences]) > 0.96


@pytest.mark.parametrize(("share", "least"), [(0.5, 0.92), (0.8, 0.82)])
def test_faces_with_few_of_their_pixels(data, share, least):
    faces, y = data.load("yaleb10")
    assert accuracy(with_random_gaps(faces, share), y) > least


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parents[1] / "examples/missing.py"))
    assert re.search(r"subspan: accuracy (100|99).*error 0\.0", capsys.readouterr().out)
