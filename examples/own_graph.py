"""Cluster scikit-learn's digits from a graph of nearest neighbours, and label new ones."""

from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

from subspan import SubspaceClustering
from subspan.metrics import clustering_accuracy

X, y = load_digits(return_X_y=True)
neighbours = NearestNeighbors(n_neighbors=10).fit(X[:1500])
directed = neighbours.kneighbors_graph()

model = SubspaceClustering(10, affinity="precomputed", random_state=0).fit(directed + directed.T)
print(f"Fitted digits: {100 * clustering_accuracy(y[:1500], model.labels_):.0f}% right")

new_labels = model.predict(neighbours.kneighbors_graph(X[1500:]))
print(f"New digits: {100 * clustering_accuracy(y[1500:], new_labels):.0f}% right")
