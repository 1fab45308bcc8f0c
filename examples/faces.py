"""Cluster faces without tuning, and compare that with fixed pairs: python faces.py yaleb10.mat

It takes a MATLAB file with labels, or a folder with one subfolder of images for each person.
"""

import sys
from pathlib import Path

from matplotlib import pyplot

from subspan import SubspaceClustering, compare, plot
from subspan.datasets import load_image_folder, load_mat
from subspan.metrics import clustering_accuracy

path = Path(sys.argv[1])
X, y = load_image_folder(path, (48, 42)) if path.is_dir() else load_mat(path)

model = SubspaceClustering(len(set(y)), random_state=0).fit(X)
accuracy = clustering_accuracy(y, model.labels_)
print(f"{model.representation_} with {model.affinity_}: {accuracy:.1%} right")
result = compare(X, y)
print(result)

figure, (left, right) = pyplot.subplots(1, 2, figsize=(10.5, 4), layout="constrained")
plot.affinity(model, ax=left).set_title(f"The default's graph: {accuracy:.1%} right")
plot.heatmap(result, ax=right).set_title("Fixed pairs, at their default settings")
figure.savefig("faces.png", dpi=90)
