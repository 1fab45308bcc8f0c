"""Self-expression on a plane and two lines, step by step: python how_it_works.py picture.png"""

import sys

import numpy as np
from matplotlib import pyplot
from sklearn.cluster import KMeans

from subspan import plot, spectral
from subspan.affinity import SM
from subspan.metrics import clustering_accuracy
from subspan.representation import EnSC

random = np.random.default_rng(0)
angles, radii = random.uniform(0, 2 * np.pi, 90), np.sqrt(random.uniform(0.08, 1, 90))
plane = radii[:, None] * np.c_[np.cos(angles), np.sin(angles), np.zeros(90)]
directions = np.array([[0.55, 0, 0.85], [-0.55, 0, 0.85]])
steps = np.r_[np.linspace(-1.1, -0.25, 15), np.linspace(0.25, 1.1, 15)]
X = np.vstack([plane, *(np.outer(steps, direction) for direction in directions)])
X += random.normal(0, 0.01, X.shape)
y = np.repeat([0, 1, 2], [90, 30, 30])

coef = EnSC(l1_ratio=0.5).fit(X / np.linalg.norm(X, axis=1, keepdims=True)).coef_
graph = SM().build(coef)
labels = spectral.assign_labels(spectral.embed(graph, 3).vectors, 3, random_state=0)
by_distance = KMeans(3, n_init=10, random_state=0).fit_predict(X)
print(f"Self-expression: {clustering_accuracy(y, labels):.0%} right")
print(f"k-means: {clustering_accuracy(y, by_distance):.0%} right")

figure = pyplot.figure(figsize=(12, 3.3), layout="constrained")


def draw_samples(position, title, colours):
    ax = figure.add_subplot(1, 4, position, projection="3d", computed_zorder=False, title=title)
    circle = np.linspace(0, 2 * np.pi, 100)
    ax.plot(1.05 * np.cos(circle), 1.05 * np.sin(circle), 0, color="0.8", zorder=0)
    for direction in directions:
        ax.plot(*np.outer([-1.2, 1.2], direction).T, color="0.8", zorder=0)
    ax.scatter(*X.T, c=colours, s=14, depthshade=False, linewidths=0)
    ax.view_init(22, -80)
    ax.set_box_aspect((1, 1, 1), zoom=1.65)
    ax.set_axis_off()
    return ax


draw_samples(1, "k-means groups what is near", [f"C{label}" for label in by_distance])
ax = draw_samples(2, "1. A sample is a sum of others", "0.7")
sample = plane[:, 0].argmax()
used = X[coef[[sample]].nonzero()[1]]
for other in used:
    ax.plot(*np.c_[X[sample], other], color="C3", linewidth=0.6)
ax.scatter(*used.T, c="C3", s=18, depthshade=False)
ax.scatter(*X[sample], c="black", marker="*", s=170, zorder=5)
ax = plot.affinity(graph, labels, figure.add_subplot(1, 4, 3, title="2. The weights form a graph"))
ax.images[0].colorbar.remove()
draw_samples(4, "3. Its parts are the subspaces", [f"C{label}" for label in labels])
figure.savefig(sys.argv[1], dpi=85, bbox_inches="tight")
