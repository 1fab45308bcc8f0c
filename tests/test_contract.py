"""scikit-learn's own checks of an estimator."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks
from tests.methods import DEFAULTS

from subspan import SubspaceClustering


@parametrize_with_checks([SubspaceClustering(), *DEFAULTS])
@pytest.mark.filterwarnings("ignore:Only .* clusters were found")
def test_scikit_learn_contract(estimator, check):
    check(estimator)
