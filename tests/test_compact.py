"""What a fit and its compact model say of new rows."""

import pickle
import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from tests.planted import documents, fitted, subspaces
from tests.references.data import with_random_gaps

from subspan import SubspaceClustering, SubspaceModel
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import KernelLSR

X, Y = subspaces(900)
DIGITS, DIGIT_LABELS = load_digits(return_X_y=True)


@pytest.fixture(scope="module")
def model():
    return fitted(X[:600])


@pytest.fixture(params=["estimator", "compact"])
def answers(request, model):
    return model if request.param == "estimator" else model.compact()


def auc(healthy, odd):
    return roc_auc_score(np.r_[np.ones(len(healthy)), np.zeros(len(odd))], np.r_[healthy, odd])


@pytest.mark.parametrize(
    ("samples", "y"),
    [
        (X, Y),
        documents(900),
        make_moons(900, noise=0.05, random_state=0),
        make_subspaces(900, 100, 3, 30, noise=0.1, random_state=0),
        (1e-200 * X, Y),
        (X + 1e6, Y),
    ],
    ids=["subspaces", "documents", "moons", "wide subspaces", "tiny", "far"],
)
@pytest.mark.parametrize("representation", ["auto", "kernellsr"])
def test_the_compact_model_is_as_accurate_as_its_fit(samples, y, representation):
    fit = fitted(samples[:600], y.max() + 1, representation=representation)
    labels = np.r_[fit.labels_, fit.compact().predict(samples[600:])]
    assert clustering_accuracy(y, labels) > clustering_accuracy(y[:600], fit.labels_) - 0.01


def test_predict_is_the_largest_probability_where_clusters_overlap():
    samples, _ = subspaces(1200, noise=1.2)
    fit = fitted(samples[:600])
    small = fit.compact()
    assert np.mean(small.predict(samples) != fit.predict(samples)) > 0.02
    assert_array_equal(fit.predict_proba(samples[:600]).argmax(axis=1), fit.labels_)
    for answers in fit, small:
        chances = answers.predict_proba(samples)
        assert_array_equal(chances.argmax(axis=1), answers.predict(samples))
        assert_allclose(chances.sum(axis=1), 1)


def test_the_probabilities_are_calibrated_for_a_refit():
    samples, _ = subspaces(3000, noise=1.0)
    fit, refit = fitted(samples[:2000]), fitted(samples).labels_
    renumbered = np.array([np.bincount(fit.labels_[refit[:2000] == c]).argmax() for c in range(5)])
    for answers in fit, fit.compact():
        chances = answers.predict_proba(samples[2000:])
        gaps = chances.max(axis=1) - (chances.argmax(axis=1) == renumbered[refit[2000:]])
        bins = (10 * chances.max(axis=1)).astype(int)
        assert np.abs(np.bincount(bins, gaps)).sum() / 1000 < 0.05
        assert np.mean(chances.max(axis=1) < 0.8) > 0.05


def test_transform_is_the_distance_to_each_subspace():
    samples, _ = subspaces(noise=0)
    fit = fitted(samples)
    left = [samples - samples @ basis.T @ basis for basis in fit.bases_]
    assert_allclose(fit.transform(samples), np.linalg.norm(left, axis=2).T, atol=0.03)


def test_transform_names_its_columns(answers):
    frame = pickle.loads(pickle.dumps(answers)).set_output(transform="pandas").transform(X[:4])
    assert list(frame.columns) == [f"cluster{label}" for label in range(5)]
    assert_array_equal(frame, answers.transform(X[:4]))


def test_a_compact_model_keeps_the_output_setting():
    fit = fitted(X[:200]).set_output(transform="pandas")
    small = fit.compact()
    pd.testing.assert_frame_equal(small.transform(X[:4]), fit.transform(X[:4]))
    small.set_output(transform="default")
    assert isinstance(fit.transform(X[:4]), pd.DataFrame)


def test_odd_rows_score_low(answers):
    healthy = answers.score_samples(X[600:])
    other_subspace = subspaces(random_state=1)[0]
    drifted = X[600:] + 0.15 * (np.arange(30) == 4)
    for odd in other_subspace, drifted, 1.5 * X[600:], np.zeros((9, 30)):
        assert auc(healthy, answers.score_samples(odd)) > 0.95
    assert -3 < np.median(healthy) < -1


def test_sparse_rows_get_the_answers_of_dense_ones(answers):
    assert_allclose(answers.transform(csr_array(X)), answers.transform(X), atol=1e-4)


def test_a_compact_model_marks_outliers_if_its_fit_did():
    samples, y = subspaces(900, n_outliers=100)
    labels = fitted(samples[:700], outliers=True).compact().predict(samples[700:])
    assert np.mean((labels == -1) == (y[700:] == -1)) > 0.98
    labels = fitted(X[:600], outliers=True).compact().predict(X[600:])
    assert labels.min() == 0


def test_answers_change_nothing_and_may_come_from_several_threads():
    fit, names = fitted(X[:600]), ["predict", "predict_proba", "transform", "score_samples"] * 4
    before, alone = pickle.dumps(fit), pickle.loads(pickle.dumps(fit))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda name: getattr(fit, name)(X), names))
    for name, values in zip(names, found, strict=True):
        assert_array_equal(values, getattr(alone, name)(X))
    assert pickle.dumps(fit) == before


def test_a_fit_does_not_follow_later_changes_to_the_callers_rows(model):
    rows = X[:600].copy()
    fit = fitted(rows)
    rows[:] = 0
    assert_array_equal(fit.transform(X), model.transform(X))


@pytest.mark.parametrize("n", [1500, 40_000])
def test_a_pickle_is_about_as_large_as_the_data(n):
    samples = make_subspaces(n, 600, 5, 4, noise=0.1, random_state=0)[0].astype(np.float32)
    fit = fitted(samples)
    restored = pickle.loads(blob := pickle.dumps(fit))
    assert len(blob) < 1.5 * samples.nbytes
    assert_array_equal(restored.predict(samples[:99] / 2), fit.predict(samples[:99] / 2))
    assert_array_equal(restored.outlier_scores_, fit.outlier_scores_)
    assert restored.representation_.n_features_in_ == fit.representation_.n_features_in_


def test_batches_end_near_one_fit_of_all_rows_and_keep_the_numbers():
    samples, y = subspaces(3000, noise=0.9)
    first = fitted(samples[:300])
    small = first.compact()
    before = clustering_accuracy(y, small.predict(samples))
    for batch in np.split(samples[300:], 9):
        assert small.partial_fit(batch) is small
    after = clustering_accuracy(y, small.predict(samples))
    assert after > max(before, clustering_accuracy(y, fitted(samples).labels_) - 0.02)
    assert np.mean(small.predict(samples[:300]) == first.labels_) > 0.85
    assert clustering_accuracy(y, first.compact().predict(samples)) == before


@pytest.mark.parametrize("seed", [2, 4, 5])
def test_batches_learn_the_directions_that_a_kernel_missed(seed, monkeypatch):
    """A large noise repeats a kernel's labels best, so a model may start with one."""
    monkeypatch.setattr("subspan._model.training._NOISES", [(3.0, 0.0, False)])
    samples, y = subspaces(3000, noise=0.9, random_state=seed)
    small = fitted(samples[:300], representation=KernelLSR(n_neighbors=30)).compact()
    before = clustering_accuracy(y, small.predict(samples))
    for batch in np.split(samples[300:], 9):
        small.partial_fit(batch)
    assert clustering_accuracy(y, small.predict(samples)) > before + 0.04


def test_batches_follow_a_drift_in_bounded_memory():
    samples, _ = make_moons(600, noise=0.05, random_state=0)
    small, sizes = fitted(samples, 2).compact(), []
    start = small.transform(samples + 0.15).min(axis=1).mean()
    for seed in range(30):
        small.partial_fit(make_moons(600, noise=0.05, random_state=seed)[0] + 0.15)
        sizes.append(len(pickle.dumps(small)))
    assert small.transform(samples + 0.15).min(axis=1).mean() < 0.8 * start
    assert sizes[-1] <= sizes[14]


def test_a_batch_of_junk_changes_nothing():
    samples, _ = make_blobs(600, 5, random_state=0)
    small = fitted(samples, 3).compact()
    before = small.transform(samples)
    assert_array_equal(small.partial_fit(np.full((50, 5), 1e9)).transform(samples), before)


@pytest.mark.parametrize(
    "samples",
    [X, DIGITS[:900], documents(900)[0].toarray()],
    ids=["subspaces", "digits", "documents"],
)
def test_junk_in_a_batch_is_not_learned_even_by_a_loaded_model(samples, tmp_path):
    fitted(samples[:600]).compact().save(tmp_path / "model.npz")
    clean, dirty = (SubspaceModel.load(tmp_path / "model.npz") for _ in range(2))
    junk = np.random.default_rng(0).permuted(samples[:300], axis=1)
    clean.partial_fit(samples[600:])
    dirty.partial_fit(np.vstack([samples[600:], junk]))
    assert_allclose(dirty.transform(junk), clean.transform(junk), atol=0.02)
    gappy = with_random_gaps(samples[:100], 0.3)
    assert_allclose(dirty.impute(gappy), clean.impute(gappy), atol=0.02 * samples.max())
    assert dirty.predict(junk).min() == 0


def test_top_features_are_the_words_of_each_topic():
    counts, y = documents(n_columns=10_000)
    fit, names = fitted(counts), [f"word{column}" for column in range(10_000)]
    for answers in fit, fit.compact():
        for label, columns in enumerate(answers.top_features(20)):
            assert set(columns // 1500) == set(y[fit.labels_ == label])
    assert answers.top_features(3, names)[0][0] == f"word{answers.top_features()[0][0]}"
    with pytest.raises(ValueError, match="must list the 10000 features"):
        fit.top_features(3, names[1:])


def test_top_features_of_subspaces_are_those_that_they_span():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    samples = rng.normal(size=(600, 12)) * (0.05 + (np.arange(12) // 4 == y[:, None]))
    fit = fitted(pd.DataFrame(samples, columns=list("abcdefghijkl")), 3)
    assert ["".join(sorted(names)) for names in fit.top_features(4)] == ["abcd", "efgh", "ijkl"]
    assert list(fit.compact().feature_names_in_) == list("abcdefghijkl")


def test_exemplars_are_of_their_clusters_class():
    fit = fitted(DIGITS, 10)
    classes = [np.bincount(DIGIT_LABELS[fit.labels_ == label]).argmax() for label in range(10)]
    assert [DIGIT_LABELS[rows[0]] for rows in fit.exemplars_] == classes


def test_a_compact_model_can_end_a_pipeline(model):
    small = model.compact()
    assert_array_equal(make_pipeline(FunctionTransformer(), small).predict(X), small.predict(X))


def test_clear_errors(answers):
    class AnnData:
        obs_names = var_names = ()

    with pytest.raises(ValueError, match="29 features"):
        answers.predict_proba(X[:, 1:])
    with pytest.raises(ValueError, match="infinity"):
        answers.transform(np.full((1, 30), np.inf))
    with pytest.raises(ValueError, match=r"adata\.X"):
        answers.predict(AnnData())
    with pytest.raises(ValueError, match="n_jobs"):
        fitted(X[:99]).compact().set_params(n_jobs=0).predict(X)
    with pytest.raises(TypeError, match="compact"):
        SubspaceModel().fit(X)
    for unfitted in SubspaceModel().predict, SubspaceClustering().score_samples:
        with pytest.raises(NotFittedError):
            unfitted(X)


def test_the_example_notices_the_drift(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[1] / "examples/stream.py"))
    *healthy, drifted = map(int, re.findall(r"(\d+)% odd", capsys.readouterr().out))
    assert max(healthy) <= 3 < 25 < drifted
