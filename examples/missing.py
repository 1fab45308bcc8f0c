"""Cluster and complete rows of which two thirds are missing, beside a nearest-neighbour imputer."""

import numpy as np
from sklearn.impute import KNNImputer

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy

whole, y = make_subspaces(1500, 60, n_subspaces=12, dim=5, noise=0.05, random_state=0)
is_gap = np.random.default_rng(0).random(whole.shape) < 0.65
X = np.where(is_gap, np.nan, whole)

for name, rows in {"subspan": X, "KNNImputer first": KNNImputer().fit_transform(X)}.items():
    model = SubspaceClustering(12, random_state=0).fit(rows)
    error = np.std((model.impute(rows) - whole)[is_gap]) / whole.std()
    print(f"{name}: accuracy {clustering_accuracy(y, model.labels_):.1%}, error {error:.2f}")
