"""Group tracked points by the object that moves them: python motion.py Hopkins155/

It reads every *_truth.mat below the folder.
"""

import sys

import numpy as np

from subspan import SubspaceClustering
from subspan.affinity import L1Share
from subspan.datasets import load_hopkins155
from subspan.metrics import clustering_accuracy
from subspan.representation import SSC

sequences = load_hopkins155(sys.argv[1])
published = SSC(800, affine=True, solver="published")
settings = {
    "The default": {},
    "Affine SSC, with a ridge": {"representation": SSC(800, affine=True), "affinity": L1Share(0.7)},
    "Affine SSC, with its authors' solver": {"representation": published, "affinity": L1Share(0.7)},
}
for name, stages in settings.items():
    errors = []
    for X, y in sequences.values():
        labels = SubspaceClustering(len(set(y)), **stages, random_state=0).fit_predict(X)
        errors.append(1 - clustering_accuracy(y, labels))
    print(f"{name}: mean error {np.mean(errors):.2%} over {len(errors)} sequences")
