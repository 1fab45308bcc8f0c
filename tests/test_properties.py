"""Random shapes, types, scales and flaws give valid labels or a clear ValueError."""

import gc
import warnings

import numpy as np
import psutil
import pytest
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from tests.methods import AFFINITIES, REPRESENTATIONS

from subspan import SubspaceClustering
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


@pytest.mark.parametrize("column", range(len(AFFINITIES) + 1))
@pytest.mark.parametrize("row", range(len(REPRESENTATIONS) + 1))
def test_any_pair_on_any_data(row, column):
    rng = np.random.default_rng([row, column])
    stages = {
        "representation": [*REPRESENTATIONS, "auto"][row],
        "affinity": [*AFFINITIES, "auto"][column],
    }
    for _ in range(12 if row == len(REPRESENTATIONS) else 3):
        n, d = rng.choice([1, 2, 3, 5, 9, 20, 45]), rng.choice([1, 2, 3, 8, 50])
        X = rng.choice(FORMS)(rng.choice(FLAWS)(rng.normal(size=(n, d)), rng), rng)
        k = "auto" if rng.random() < 0.15 else int(rng.integers(1, min(n, 6) + 1))
        flags = {name: ["auto", True, False][rng.integers(3)] for name in ("normalize", "refine")}
        limit = [None, 6][int(rng.random() < 0.2)]
        model = SubspaceClustering(k, **stages, **flags, max_samples=limit, random_state=0)
        try:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                labels = model.fit_predict(X)
        except ValueError as error:
            assert "SCUFS collapsed" in str(error)  # noqa: PT017
            continue
        assert labels.shape == (n,)
        assert set(labels) == set(range(model.n_clusters_))
        assert k == "auto" or model.n_clusters_ <= k
        assert set(model.predict(X)) <= set(labels)
        answers = model.embedding_, model.confidence_, model.outlier_scores_, model.offsets_
        assert all(np.isfinite(values).all() for values in (*answers, *model.bases_))
        assert column > 0 or 0 <= model.quality_ <= 1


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
