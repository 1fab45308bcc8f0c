"""From raw counts to clusters of cells, named by their genes: python cells.py counts.h5ad"""

import sys

from anndata import read_h5ad

from subspan import SubspaceClustering, plot

cells = read_h5ad(sys.argv[1])
model = SubspaceClustering("auto", random_state=0).fit(cells.X)
markers = model.top_features(3, feature_names=cells.var_names)
for label, genes in enumerate(markers):
    print(f"{label}: {(model.labels_ == label).sum()} cells, marked by", *genes)
plot.scatter(model, names=markers).figure.savefig("cells.png")
