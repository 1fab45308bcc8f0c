"""Subspace clustering beside k-means, on data that needs no download."""

import time

from sklearn.cluster import KMeans
from sklearn.datasets import load_digits

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces
from subspan.metrics import clustering_accuracy

problems = {
    "10 noisy subspaces": make_subspaces(5000, 50, 10, 5, noise=0.3, random_state=0),
    "handwritten digits": load_digits(return_X_y=True),
}
for name, (X, y) in problems.items():
    print(f"{name}: {X.shape[0]:,} samples of {X.shape[1]} features")
    for model in SubspaceClustering(10, random_state=0), KMeans(10, n_init=10, random_state=0):
        start = time.perf_counter()
        labels = model.fit_predict(X)
        seconds = time.perf_counter() - start
        score = clustering_accuracy(y, labels)
        print(f"  {type(model).__name__:<20} accuracy {score:6.1%}   time {seconds:.2f} s")
