"""Cluster scikit-learn's digits from three views: the top half, the bottom half, and noise."""

import numpy as np
from sklearn.datasets import load_digits

from subspan import MultiViewSubspaceClustering, SubspaceClustering
from subspan.metrics import clustering_accuracy

X, y = load_digits(return_X_y=True)
rng = np.random.default_rng(0)
views = {"top": X[:, :32], "bottom": 1000 * X[:, 32:], "noise": rng.normal(size=(len(X), 50))}

model = MultiViewSubspaceClustering(10, random_state=0).fit(list(views.values()))
for (name, view), weight in zip(views.items(), model.view_weights_, strict=True):
    alone = clustering_accuracy(y, SubspaceClustering(10, random_state=0).fit_predict(view))
    print(f"{name:6} weighs {weight:.2f}, and alone gets {100 * alone:.0f}% right")
print(f"All views: {100 * clustering_accuracy(y, model.labels_):.0f}% right")

views["top"] = np.where(rng.random((len(X), 1)) < 0.3, np.nan, views["top"])
model.fit(list(views.values()))
print(f"With 30% of the tops absent: {100 * clustering_accuracy(y, model.labels_):.0f}% right")
