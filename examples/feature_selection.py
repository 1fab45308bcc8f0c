"""SC-UFS finds the features that follow the subspaces, among four times as many of noise."""

import numpy as np

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy
from subspan.representation import SCUFS

real, y = make_subspaces(300, 70, 5, noise=0.05, random_state=0)
noise = np.random.default_rng(1).normal(scale=2, size=(300, 280))
X = np.hstack([real / real.std(axis=0), noise])

selector = SCUFS().fit(X)
chosen = selector.selected_features_
print(f"{len(chosen)} features were selected, and {np.sum(chosen < 70)} of them are real.")

model = SubspaceClustering(5, representation="lsr", affinity="ssm", random_state=0)
for name, samples in ("all features", X), ("the selected ones", selector.transform(X)):
    print(f"LSR on {name}: {clustering_accuracy(y, model.fit_predict(samples)):.1%} right")
