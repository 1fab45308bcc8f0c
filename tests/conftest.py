import os

import pytest
from tests.references import data as real_data

from subspan.datasets import make_subspaces


@pytest.fixture(params=[(36, 12), (21, 40)], ids=["tall", "wide"])
def small(request):
    """Noisy samples of uneven length, with fewer and with more features than samples."""
    X, _ = make_subspaces(*request.param, 3, 2, noise=0.1, corruption=0.03, random_state=0)
    return 3 * X


@pytest.fixture
def data():
    """The loaders of the real data."""
    if "SUBSPAN_DATA" not in os.environ:
        pytest.skip("SUBSPAN_DATA is not set")
    return real_data
