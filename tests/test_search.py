"""The search runs the code that it selects."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from tests.planted import accuracy, documents, fitted, subspaces

from subspan._select import search
from subspan._select.trial import TRIAL_SEED, Trial
from subspan.metrics import clustering_accuracy
from subspan.representation import LSR, KernelLSR

DIGITS = load_digits().data[:300]


@pytest.mark.parametrize(
    ("X", "k"),
    [(DIGITS, 10), (load_wine().data, 3), (documents(200)[0], 7)],
    ids=["digits", "table", "text"],
)
def test_each_candidate_is_a_fit_that_can_be_named(X, k, monkeypatch):
    trials = []
    monkeypatch.setattr(search, "Trial", lambda *given: trials.append(Trial(*given)) or trials[-1])
    model = fitted(X, k, random_state=5, screen=False)
    (trial,) = trials
    scored = {repr(o.recipe.parameters()): o.labels for o in trial.outcomes}
    assert len(scored) == len(model.candidates_) > 4
    for rank, row in enumerate(model.candidates_):
        named = {name: row[name] for name in trial.outcomes[0].recipe.parameters()}
        labels = fitted(X, k, **named, random_state=TRIAL_SEED).labels_
        assert clustering_accuracy(scored[repr(named)], labels) == 1, named
        if rank == 0:
            assert_array_equal(model.labels_, labels)


def fail(self, X):
    raise np.linalg.LinAlgError("singular")


@pytest.mark.parametrize(("failing", "other"), [(LSR, KernelLSR), (KernelLSR, LSR)])
@pytest.mark.parametrize("k", [10, "auto"])
def test_a_failing_candidate_is_skipped(failing, other, k, monkeypatch):
    monkeypatch.setattr(failing, "solved", fail)
    kinds = {type(row["representation"]) for row in fitted(DIGITS, k).candidates_}
    assert other in kinds
    assert failing not in kinds


@pytest.mark.parametrize("k", [10, "auto"])
def test_if_all_candidates_fail_the_cause_is_raised(k, monkeypatch):
    monkeypatch.setattr(LSR, "solved", fail)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        fitted(DIGITS, k, representation="lsr")


@pytest.mark.parametrize("k", [5, "auto"])
@pytest.mark.parametrize("outliers", [False, True])
def test_best_params_repeat_a_fit_with_junk(k, outliers):
    X, _ = subspaces(n_outliers=80, noise=0.2)
    model = fitted(X, k, outliers=outliers, random_state=None)
    assert len(model.sample_indices_) < 420
    again = clone(model).set_params(**model.best_params_).fit(X)
    assert_array_equal(again.labels_, model.labels_)
    assert_array_equal(again.sample_indices_, model.sample_indices_)
    assert not again.candidates_


def test_a_representation_keeps_its_own_affinity_where_that_is_best():
    X, y = subspaces(300, 70, noise=0.05)
    noise = np.random.default_rng(0).normal(size=(300, 280))
    assert accuracy(np.c_[X / X.std(), noise], y, representation="scufs") >= 0.95
