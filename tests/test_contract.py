"""scikit-learn's own checks of an estimator."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks
from tests.methods import DEFAULTS, unfit_checks

from subspan import SubspaceClustering


@parametrize_with_checks([SubspaceClustering(), *DEFAULTS], expected_failed_checks=unfit_checks)
@pytest.mark.filterwarnings("ignore:Only .* clusters were found")
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dok", "lil"])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_every_sparse_layout(kind, layout):
    """What the two checks of sparse input ask, but with a probability for each cluster."""
    X = np.random.default_rng(0).random((40, 3))
    given = kind(X * (X > 0.6)).asformat(layout)
    model = SubspaceClustering().fit(given)
    assert model.predict(given).shape == (40,)
    assert model.predict_proba(given).shape == (40, 8)
