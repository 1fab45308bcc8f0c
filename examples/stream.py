"""Fit once, save a compact model, and update it batch by batch while watching for odd rows."""

import numpy as np

from subspan import SubspaceClustering, SubspaceModel
from subspan.datasets import make_subspaces

X, _ = make_subspaces(6000, 40, n_subspaces=6, noise=0.3, random_state=0)
X[5000:, :4] += 0.15  # Four sensors drift in the last batch.
SubspaceClustering(6, random_state=0).fit(X[:1000]).compact().save("model.npz")

model = SubspaceModel.load("model.npz")
for batch in np.split(X[1000:], 5):
    is_odd = model.score_samples(batch) < -4
    print(f"{is_odd.mean():4.0%} odd rows, cluster sizes {np.bincount(model.predict(batch))}")
    model.partial_fit(batch[~is_odd])
