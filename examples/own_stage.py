"""A representation of one's own: the shape interaction matrix of the data's leading directions."""

import numpy as np
from sklearn.base import BaseEstimator

from subspan import SubspaceClustering, compare
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy


class ShapeInteraction(BaseEstimator):
    def __init__(self, rank=20):
        self.rank = rank

    def fit(self, X, y=None):
        directions = np.linalg.svd(X, full_matrices=False)[0][:, : self.rank]
        self.coef_ = directions @ directions.T
        return self


X, y = make_subspaces(noise=0.3, random_state=0)
labels = SubspaceClustering(5, representation=ShapeInteraction()).fit_predict(X)
print(f"Accuracy: {clustering_accuracy(y, labels):.1%}")
print(compare(X, y, representations=[ShapeInteraction(), ShapeInteraction(rank=5), "lsr"]))
