import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from tests.methods import AFFINITIES, DEFAULTS
from tests.references.affinities import unit

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import LSR, SSC

X, Y = make_subspaces(120, 40, 3, 5, noise=0.02, random_state=0)


@pytest.mark.parametrize("affinity", AFFINITIES, ids=repr)
@pytest.mark.parametrize("name", [type(stage).__name__.lower() for stage in DEFAULTS])
def test_every_pair_runs(name, affinity):
    samples, y = make_subspaces(120, 40, 3, 5, angle=90, random_state=0)
    model = SubspaceClustering(3, representation=name, affinity=affinity, random_state=0)
    assert clustering_accuracy(y, model.fit_predict(samples)) > 0.9
    assert type(model.representation_).__name__.lower() == name


def test_a_fragment_of_one_digit_does_not_take_a_cluster():
    samples, y = load_digits(return_X_y=True)
    assert clustering_accuracy(y, SubspaceClustering(10).fit_predict(samples)) >= 0.94


def test_the_default_matches_kmeans_on_digits():
    samples, y = load_digits(return_X_y=True)
    ours = SubspaceClustering(10, random_state=0).fit_predict(samples)
    theirs = KMeans(10, n_init=10, random_state=0).fit_predict(samples)
    assert clustering_accuracy(y, ours) >= clustering_accuracy(y, theirs)


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
def test_projection_is_uncentred_and_precedes_unit_rows(storage):
    left, values, _ = np.linalg.svd(X, full_matrices=False)
    expected = LSR().fit(unit((left * values)[:, :15])).coef_
    model = SubspaceClustering(3, representation="lsr", n_components=15).fit(storage(X))
    assert_allclose(model.representation_.coef_, expected, atol=1e-8)


def test_affine_ssc_gets_the_rows_as_they_are():
    samples, y = make_subspaces(150, 12, 3, 2, offset=2, noise=0.01, random_state=0)
    model = SubspaceClustering(3, representation=SSC(800, affine=True)).fit(samples)
    assert_allclose(model.representation_.coef_.data, SSC(800, affine=True).fit(samples).coef_.data)
    assert clustering_accuracy(y, model.labels_) == 1


def test_stages_are_cloned_and_take_nested_parameters():
    stage = LSR()
    model = SubspaceClustering(3, representation=stage).set_params(representation__lam=0.5).fit(X)
    assert model.representation_.lam == 0.5
    assert not hasattr(stage, "compact_coef_")
    restored = pickle.loads(pickle.dumps(model))
    assert_array_equal(restored.representation_.coef_, model.representation_.coef_)


class Cosines:
    def fit(self, X):
        self.coef_ = X @ X.T


class Cubes:
    def build(self, coef, X=None, n_clusters=None):
        return np.abs(coef + coef.T) ** 3


@pytest.mark.parametrize(
    "stages", [{"representation": Cosines()}, {"representation": "lsr", "affinity": Cubes()}]
)
def test_a_users_stage_plugs_in(stages):
    assert clustering_accuracy(Y, SubspaceClustering(3, **stages).fit_predict(X)) == 1
