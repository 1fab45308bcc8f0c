"""Several views of the same samples."""

import pickle
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_circles, make_moons
from sklearn.exceptions import NotFittedError
from tests.containers import as_array
from tests.references.views import load_views, with_absent_samples

from subspan import MultiViewSubspaceClustering, SubspaceClustering
from subspan._views.absent import Block, filled
from subspan.datasets import load_mat, make_subspaces
from subspan.metrics import clustering_accuracy

N = 360
Y = np.arange(N) % 6


def blobs(groups, width, seed, noise=0.4):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(groups.max() + 1, width))
    return centres[groups] + noise * rng.normal(size=(len(groups), width))


def texts(groups, width, seed):
    rng = np.random.default_rng(seed)
    topics = 0.02 + 0.6 * (rng.random((groups.max() + 1, width)) < 0.03)
    return sparse.csr_array(rng.poisson(topics[groups]))


# Each view confuses some clusters, and only all together tell the six apart.
VIEWS = [blobs(Y // 2, 20, 0), 1e4 * np.exp(blobs((Y + 1) % 6 // 2, 40, 1)), texts(Y // 3, 800, 2)]
TEXTS = [texts(Y, 600, seed) for seed in range(3)]
BOTH = pytest.mark.parametrize("views", [VIEWS, TEXTS], ids=["mixed", "texts"])


def fit(views, n_clusters=6, **options):
    return MultiViewSubspaceClustering(n_clusters, random_state=0, **options).fit(views)


def accuracy(model, y=Y):
    return clustering_accuracy(y, model.labels_[: len(y)])


def test_views_together_show_what_none_shows_alone():
    assert max(accuracy(SubspaceClustering(6, random_state=0).fit(X)) for X in VIEWS) < 0.7
    model = fit(VIEWS)
    assert accuracy(model) > 0.98
    assert model.view_weights_.min() > 0
    assert model.view_weights_.sum() == pytest.approx(1)


def test_subspaces_that_share_only_their_labels():
    drawn = [make_subspaces(300, d, 5, dim=4, noise=0.3, random_state=d) for d in (20, 60)]
    model = fit([X[np.argsort(y)] for X, y in drawn], 5)
    assert accuracy(model, np.sort(drawn[0][1])) > 0.98
    assert model.view_weights_.min() > 0.2


def test_curved_clusters_in_the_plane():
    options = {"shuffle": False, "noise": 0.08, "random_state": 0}
    (rings, y), (moons, _) = make_circles(300, factor=0.5, **options), make_moons(300, **options)
    assert accuracy(fit([rings, moons], 2), y) == 1


def test_independent_views_both_count():
    model = fit([blobs(Y % 2, 20, 0), blobs(Y % 3, 30, 1)])
    assert model.view_weights_ == pytest.approx([0.5, 0.5])
    assert accuracy(model) > 0.98


@pytest.mark.parametrize("views", [VIEWS, TEXTS, TEXTS[:1], [blobs(Y, 50, 0, noise=2)]])
@pytest.mark.parametrize("kind", ["normal", "plane", "sparse", "constant", "absent"])
def test_a_useless_view_changes_nothing(views, kind):
    rng = np.random.default_rng(0)
    useless = {
        "normal": 1e6 * rng.normal(size=(N, 200)),
        "plane": rng.random((N, 2)),
        "sparse": sparse.csr_array(rng.poisson(0.03, (N, 900))),
        "constant": np.ones((N, 5)),
        "absent": np.full((N, 5), np.nan),
    }[kind]
    model = fit([useless, *views])
    assert model.view_weights_[0] == 0
    np.testing.assert_array_equal(model.labels_, fit(views).labels_)


def test_a_view_of_other_samples_hardly_counts():
    model = fit([*TEXTS, blobs(np.random.default_rng(0).permutation(Y), 20, 0)])
    assert model.view_weights_[-1] < 0.02
    assert accuracy(model) > 0.98


@pytest.mark.parametrize("factor", [1e-200, 1e6, 1e200])
def test_scales_do_not_matter(factor):
    scaled, plain = fit([X * factor for X in VIEWS]), fit(VIEWS)
    np.testing.assert_allclose(scaled.view_weights_, plain.view_weights_, atol=0.01)
    np.testing.assert_array_equal(scaled.labels_, plain.labels_)


def test_storage_and_order_do_not_matter():
    order, plain = np.random.default_rng(0).permutation(N), fit(VIEWS)
    stored = VIEWS[2].toarray().astype("u1"), sparse.csr_matrix(VIEWS[1]), VIEWS[0].astype("f4")
    model = fit(tuple(X[order] for X in stored))
    np.testing.assert_allclose(model.view_weights_[::-1], plain.view_weights_, atol=0.01)
    assert accuracy(model, plain.labels_[order]) == 1


@BOTH
def test_absent_samples_do_better_than_means(views):
    views = [*views, blobs(Y, 8, 5)] if views is VIEWS else views
    gappy = with_absent_samples(views)
    kept, model = [X.copy() for X in gappy], fit(gappy)
    means = [np.where(np.isnan(X), np.nanmean(X, axis=0), X) for X in gappy]
    assert accuracy(model) > max(accuracy(fit(means)), 0.9)
    for X, copy in zip(gappy, kept, strict=True):
        np.testing.assert_array_equal(X, copy)
    for store in sparse.csr_array, np.ma.masked_invalid, pd.DataFrame:
        assert accuracy(fit([store(X) for X in gappy]), model.labels_) > 0.99


def test_groups_with_no_view_in_common_are_named():
    first, second = (X.copy() for X in VIEWS[:2])
    first[:90], second[90:] = np.nan, np.nan
    with pytest.warns(UserWarning, match="2 groups.*no observed view"):
        fit([first, second])


@pytest.mark.parametrize("store", [np.array, sparse.csr_array, np.ma.masked_invalid])
def test_gaps_within_views(store):
    rng, whole = np.random.default_rng(0), [*VIEWS[:2], VIEWS[2].toarray()]
    gappy = [np.where(rng.random(X.shape) < 0.25, np.nan, X) for X in whole]
    gappy[2][::5] = np.nan
    gappy = [store(X) for X in gappy]
    model = fit(gappy)
    assert accuracy(model) > 0.97
    np.testing.assert_array_equal(model.predict([X[7:30] for X in gappy]), model.labels_[7:30])
    assert clustering_accuracy(Y, model.predict(whole)) > 0.97
    assert clustering_accuracy(Y, fit(whole).predict(gappy)) > 0.97


def test_filling_matches_a_slow_search():
    rng = np.random.default_rng(0)
    has = rng.random((3, 80)) < 0.7
    values = [
        0.3 * rng.normal(size=(80, d)).astype("f4") * h[:, None]
        for d, h in zip((2, 3, 4), has, strict=True)
    ]
    blocks = [Block(*pair) for pair in zip(values, has, strict=True)]
    expected = [block.copy() for block in values]
    for view, row in np.argwhere(~has & has.any(axis=0)):
        distances = np.where(has[view], 0, np.inf)
        for other in np.flatnonzero(has[:, row]):
            typical = np.sum(values[other] ** 2) / has[other].sum()
            distances += np.sum((values[other] - values[other][row]) ** 2, axis=1)
            distances += typical * ~has[other]
        if np.diff(np.sort(distances)[9:11]) < 1e-6:  # Donors that lack the same views tie.
            expected[view][row] = np.nan
        else:
            expected[view][row] = values[view][np.argsort(distances)[:10]].mean(axis=0)
    is_decided = ~np.isnan(np.hstack(expected))
    assert is_decided.mean() > 0.9
    np.testing.assert_allclose(
        filled(blocks, blocks)[is_decided], np.hstack(expected)[is_decided], atol=1e-6
    )


@BOTH
def test_new_samples(views):
    old, new = [X[:240] for X in views], [X[240:] for X in views]
    model = pickle.loads(pickle.dumps(fit(old)))
    labels = model.predict(new)
    assert clustering_accuracy(Y, np.append(model.labels_, labels)) > 0.98
    np.testing.assert_array_equal(model.predict(views), np.append(model.labels_, labels))
    assert model.predict([X[[5]] for X in new]) == labels[5]
    assert np.mean(model.predict([*new[:2], None]) == labels) > 0.95
    assert 0.5 < model.score(new) <= 1
    np.testing.assert_array_equal(model.predict_proba(new).argmax(axis=1), labels)
    assert np.mean(model.transform(new).argmin(axis=1) == labels) > 0.95
    junk = [np.random.default_rng(0).permuted(as_array(X), axis=1) for X in new]
    assert np.median(model.score_samples(junk)) < np.quantile(model.score_samples(new), 0.1)
    assert [set(model.labels_[rows]) for rows in model.exemplars_] == [{c} for c in range(6)]


@BOTH
def test_the_number_of_clusters_and_other_answers(views):
    model = fit(views, "auto")
    assert model.n_clusters_ == 6
    assert len(set(model.labels_at(3))) == 3
    assert model.affinity_matrix_.shape == (N, N)
    assert model.embedding_.shape == (N, 6)
    assert model.confidence_.shape == model.outlier_scores_.shape == (N,)
    assert model.quality_ > 0.8
    again = clone(model).set_params(**model.best_params_)
    np.testing.assert_array_equal(again.fit_predict(views), model.labels_)


@pytest.mark.parametrize("views", [VIEWS[:2], TEXTS], ids=["dense", "texts"])
def test_outliers(views):
    rng = np.random.default_rng(0)
    views = [as_array(X) for X in views]
    junk = [rng.permuted(X[:60], axis=1) for X in views]
    absent = [np.full((1, X.shape[1]), np.nan) for X in views]
    whole = [np.vstack([X, J[:30], A]) for X, J, A in zip(views, junk, absent, strict=True)]
    model = fit(whole, outliers=True)
    assert accuracy(model) > 0.95
    assert np.mean(model.labels_[N:] == -1) > 0.9
    assert model.labels_[-1] == -1
    assert np.mean(model.predict([J[30:] for J in junk]) == -1) > 0.8
    np.testing.assert_array_equal(model.predict(whole), model.labels_)
    assert fit(whole).labels_.min() == 0


def test_more_samples_than_one_block_and_than_the_stages_see():
    y = np.arange(9000) % 6
    views = with_absent_samples([blobs(y, width, width) for width in (6, 12, 20)])
    model = fit(views, max_samples=600)
    assert model.approximate_
    assert len(model.sample_indices_) <= 600
    assert accuracy(model, y) > 0.98


def test_texts_never_get_a_linear_fit_for_their_templates():
    rng, views = np.random.default_rng(1), []
    for _ in range(2):
        topics = 0.02 + 0.15 * (rng.random((6, 600)) < 0.03)
        documents, templates = rng.poisson(topics[Y]), rng.poisson(topics[:5]).repeat(12, axis=0)
        views.append(np.vstack([documents, templates + rng.poisson(0.012, templates.shape)]))
    model = fit(views)
    unbound = SubspaceClustering(6, preparation=None).fit(model.join(views))
    assert type(unbound.representation_).__name__ == "LSR"
    assert {type(row["representation"]).__name__ for row in model.candidates_} == {"KernelLSR"}
    assert type(model.estimator_.representation_).__name__ == "KernelLSR"
    again = clone(model).set_params(**model.best_params_)
    np.testing.assert_array_equal(again.fit_predict(views), model.labels_)


def test_distances_as_a_data_frame():
    model = MultiViewSubspaceClustering(6, random_state=0).set_output(transform="pandas")
    distances = model.fit_transform(VIEWS)
    assert list(distances) == [f"cluster{label}" for label in range(6)]
    assert np.mean(distances.to_numpy().argmin(axis=1) == model.labels_) > 0.95


def test_the_callers_choices():
    model = fit(
        VIEWS,
        view_weights=[3, 1, 0],
        preparation=[None, "counts", "auto"],
        representation="kernellsr",
    )
    assert model.view_weights_ == pytest.approx([0.75, 0.25, 0])
    assert type(model.estimator_.representation_).__name__ == "KernelLSR"
    assert accuracy(model) > 0.95


@pytest.mark.parametrize("n", [3, 8, 14, 30])
def test_few_samples(n):
    views = [blobs(Y[:n] % 2, 6, 0, 0.05), blobs(Y[:n] % 2, 1, 3, 0.05), texts(Y[:n] % 2, 900, 0)]
    assert accuracy(fit(views, 2), Y[:n] % 2) == 1


@pytest.mark.parametrize(
    ("views", "options", "message"),
    [
        ([VIEWS[0], VIEWS[1][:50]], {}, "view 0 has 360, view 1 has 50"),
        (VIEWS[0], {}, "list of matrices.*use SubspaceClustering"),
        ([], {}, "list of matrices"),
        ([VIEWS[0], Y], {}, "In view 1: Expected 2D"),
        ([VIEWS[0], np.where(VIEWS[0] > 2, np.inf, 1)], {}, "In view 1: .*infinity"),
        ([np.ones((9, 2))], {}, "two different rows"),
        ([X[:4] for X in VIEWS], {}, "more than n_samples=4"),
        (VIEWS, {"view_weights": [1, 2]}, "view_weights must be"),
        (VIEWS, {"view_weights": [1, -1, 1]}, "view_weights must be"),
        (VIEWS, {"preparation": ["unit"]}, "1 entries for 3 views"),
        (VIEWS, {"preparation": "log"}, "preparation must be"),
        (VIEWS, {"affinity": "precomputed"}, "cannot be 'precomputed'"),
        (VIEWS, {"cut": "best"}, "cut must be"),
    ],
)
def test_bad_input_is_refused(views, options, message):
    with pytest.raises(ValueError, match=message):
        fit(views, **options)


def test_other_views_than_the_fits_are_refused():
    with pytest.raises(NotFittedError):
        MultiViewSubspaceClustering().predict(VIEWS)
    table = pd.DataFrame(VIEWS[0]).add_prefix("x")
    model = fit([table, VIEWS[1]])
    for views, message in [
        (VIEWS, "saw 2 views"),
        (VIEWS[1::-1], "View 0 has 40 features, but the fit saw 20"),
        ([table.iloc[:, ::-1], VIEWS[1]], "feature names"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(views)


def test_views_without_weight_are_not_enough_to_predict():
    with pytest.raises(ValueError, match=r"Only the views \[0\] have any weight"):
        fit(VIEWS[:2], view_weights=[1, 0]).predict([None, VIEWS[1]])


def test_tables_in_different_orders_get_a_warning():
    first, second = (pd.DataFrame(X).add_prefix("row", axis=0) for X in VIEWS[:2])
    with pytest.warns(UserWarning, match="Views 0 and 2 have the same index") as caught:
        fit([first, VIEWS[2], second[::-1]])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "n_views", "least"),
    [("MSRC-v5", 5, 0.87), ("BBCSport", 2, 0.92), ("3-sources", 3, 0.7)],
)
def test_real_files(name, n_views, least, data):
    views, y = load_mat(data.folder() / f"mat/{name}.mat", views=True)
    assert len(views) == n_views
    assert accuracy(fit(views, len(set(y))), y) > least


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("name", "least"), [("handwritten", 0.97), ("100leaves", 0.95), ("ngs", 0.96)]
)
def test_real_views(name, least):
    views, y = load_views(name)
    assert accuracy(fit(views, len(set(y))), y) > least


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "examples/several_views.py"))
    assert re.search(r"(?s)noise +weighs 0\.00.*All views: (8[5-9]|9)", capsys.readouterr().out)
