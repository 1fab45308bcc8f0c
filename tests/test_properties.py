"""Random shapes, types, scales and flaws give valid labels or a clear ValueError."""

import gc
import pickle
import warnings

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, issparse
from sklearn.exceptions import ConvergenceWarning
from tests.methods import AFFINITIES, REPRESENTATIONS

from subspan import SubspaceClustering, SubspaceModel
from subspan.datasets import make_subspaces

FLAWS = [
    lambda X, rng: X,
    lambda X, rng: X * (rng.random((len(X), 1)) < 0.6),
    lambda X, rng: X * (rng.random(X.shape) < 0.2),
    lambda X, rng: X[rng.integers(len(X) // 2 + 1, size=len(X))],
    lambda X, rng: X[:, :1] * X[0],
    lambda X, rng: X + 1000,
    lambda X, rng: X * 10.0 ** rng.uniform(-5, 5, (len(X), 1)),
    lambda X, rng: X * 10.0 ** rng.uniform(-5, 5, X.shape[1]),
    lambda X, rng: np.sign(X),
]
FORMS = [
    lambda X, rng: X * 10.0 ** rng.choice([0, -150, -8, 8, 150]),
    lambda X, rng: (X * 10.0 ** rng.choice([0, -25, 25])).astype(np.float32),
    lambda X, rng: np.clip(3 * X, -100, 100).astype(np.int8),
    lambda X, rng: X > 0,
    lambda X, rng: csr_array(X),
]
OPTIONS = {
    "normalize": [True, False],
    "refine": [True, False],
    "max_samples": [None, 6],
    "cut": ["normalized", "modularity", "compact", "flat"],
    "preparation": ["counts", "sqrt", "tfidf", "standardize", "select", "unit", None],
    "center": [True, False],
    "n_components": [None, 1, 2, 7],
    "screen": [True, False],
    "outliers": [True],
    "min_clusters": [3, 5],
}


def draw_options(rng, shape):
    """Each option is left at its default more often than not."""
    options = {
        name: values[rng.integers(len(values))]
        for name, values in OPTIONS.items()
        if rng.random() < 0.3
    }
    if options.get("n_components"):
        options["n_components"] = min(options["n_components"], *shape)
    return options


def assert_valid_answers(model, X):
    labels, (n, d), k = model.labels_, X.shape, model.n_clusters_
    assert labels.shape == (n,)
    assert set(labels) - ({-1} if model.outliers else set()) == set(range(k))
    assert model.n_clusters == "auto" or k <= model.n_clusters
    assert_array_equal(model.predict(X), labels)
    restored = pickle.loads(pickle.dumps(model))
    assert_array_equal(restored.predict(X[::-1] / 2), model.predict(X / 2)[::-1])
    answers = model.embedding_, model.confidence_, model.outlier_scores_, model.offsets_
    assert all(np.isfinite(values).all() for values in (*answers, *model.bases_))
    assert [basis.shape for basis in model.bases_] == [(dim, d) for dim in model.dimensions_]
    assert model.offsets_.shape == (k, d)
    assert model.affinity_matrix_.shape == (n, n)
    assert model.fitted_graph_.shape == (len(model.sample_indices_),) * 2
    chances, is_kept = model.predict_proba(X), labels >= 0
    assert_array_equal(chances.argmax(axis=1)[is_kept], labels[is_kept])
    assert_allclose(chances.sum(axis=1), 1)
    assert np.isfinite(model.score_samples(X)).all()
    assert not np.isnan(model.transform(X)).any()
    assert all(np.all(labels[rows] == label) for label, rows in enumerate(model.exemplars_))
    assert [len(features) for features in model.top_features(2)] == [min(2, d)] * k
    other = min(k + 1, len(model.sample_indices_))
    assert set(model.labels_at(other)) <= set(range(-model.outliers, other))


@pytest.mark.parametrize("column", range(len(AFFINITIES) + 1))
@pytest.mark.parametrize("row", range(len(REPRESENTATIONS) + 1))
def test_any_pair_on_any_data(row, column):
    rng = np.random.default_rng([row, column])
    stages = {
        "representation": [*REPRESENTATIONS, "auto"][row],
        "affinity": [*AFFINITIES, "auto"][column],
    }
    is_open = row == len(REPRESENTATIONS)
    for _ in range((80 if column == len(AFFINITIES) else 12) if is_open else 3):
        n = rng.choice([1, 2, 3, 5, 9, 20, 45, 60] + [150] * is_open)
        d = rng.choice([1, 2, 3, 8, 50] + [140] * is_open)
        X = rng.choice(FORMS)(rng.choice(FLAWS)(rng.normal(size=(n, d)), rng), rng)
        k = "auto" if rng.random() < 0.15 else int(rng.integers(1, min(n, 6) + 1))
        model = SubspaceClustering(k, **stages, **draw_options(rng, X.shape), random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            try:
                model.fit(X)
            except ValueError as error:
                assert "SCUFS collapsed" in str(error)  # noqa: PT017
                continue
            assert_valid_answers(model, X)
            assert 0 < column < len(AFFINITIES) or 0 <= model.quality_ <= 1


@pytest.mark.parametrize("seed", range(12))
def test_any_data_with_gaps_gives_a_model_that_can_be_shipped(seed, tmp_path):
    rng = np.random.default_rng(seed)
    for _ in range(12):
        n, d = rng.choice([1, 2, 3, 9, 45, 150]), rng.choice([1, 2, 3, 8, 50, 140])
        X = whole = rng.choice(FORMS)(rng.choice(FLAWS)(rng.normal(size=(n, d)), rng), rng)
        values = X.toarray() if issparse(X) else np.asarray(X)
        is_gap = rng.random((n, d)) < rng.choice([0, 0.05, 0.5, 0.9])
        is_gap[0, 0] = False
        X = (
            csr_array(np.where(is_gap, np.nan, values))
            if issparse(X)
            else np.ma.array(X, mask=is_gap)
        )
        k = "auto" if rng.random() < 0.15 else int(rng.integers(1, min(n, 6) + 1))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = SubspaceClustering(k, **draw_options(rng, X.shape), random_state=0).fit(X)
        assert_array_equal(model.predict(X), model.labels_)
        model.compact().partial_fit(X).partial_fit(whole).save(tmp_path / "model.npz")
        for answers in model, SubspaceModel.load(tmp_path / "model.npz"):
            filled = answers.impute(X)
            filled = filled.toarray() if issparse(filled) else filled
            assert np.isfinite(filled).all()
            assert_array_equal(filled[~is_gap], values[~is_gap])
            assert_allclose(answers.predict_proba(X).sum(axis=1), 1)
            assert np.isfinite(answers.score_samples(X)).all()


def test_a_thousand_fits_do_not_grow_the_memory():
    X, _ = make_subspaces(60, 12, 3, 3, noise=0.05, random_state=0)

    def memory_after(count):
        for i in range(count):
            stages = REPRESENTATIONS[i % len(REPRESENTATIONS)], AFFINITIES[i % len(AFFINITIES)]
            representation, affinity = ("auto", "auto") if i % 50 == 0 else stages
            SubspaceClustering(3, representation=representation, affinity=affinity).fit(X)
        gc.collect()
        return psutil.Process().memory_info().rss

    before = memory_after(200)
    assert memory_after(1000) - before < 3e6  # One leaked coef_ for each fit would be 29 MB.
