"""What speaks for one candidate's clusters, without true labels."""

import numpy as np

from subspan import _core
from subspan._data.arrays import dense, in_safe_range, spread
from subspan._fit.steps import Graph, Nodes
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._types import Dense, Integers, Matrix, Sparse
from subspan.spectral import cuts


class Flatness:
    """The log of the clusters' coding rate at a coarse precision over that at a fine one.

    A finer precision costs least where the clusters are wide in only a few dimensions. Among faces,
    the images of one person are flat in this sense, while those of many people under the same
    lighting are close together but not flat.
    """

    def __init__(self, directions: Matrix, is_thin: bool) -> None:
        self.rows: Dense = dense(directions, np.float64)
        fine = constants.THIN_PRECISION if is_thin else constants.FINE_PRECISION
        self._precisions = spread(self.rows) * np.array([constants.COARSE_PRECISION, fine])

    def of(self, labels: Integers) -> float:
        """For one label on each row."""
        coarse, fine = run(lambda: _core.coding_rates(self.rows, labels, self._precisions))
        return float(np.log((coarse + 1e-300) / (fine + 1e-300)))


def contrast(weights: Sparse, labels: Integers, most_conductance: float = 1) -> float:
    """The mean over the nodes of ``(inner − outer) / (inner + outer)``.

    `outer` is the conductance of a node's cluster, and `inner` that of the cluster's best split. It
    is near 1 if the clusters are all but apart, and each hangs together. It is −1 if a cluster is a
    handful of strays, or has more than the given conductance.
    """
    sizes = np.bincount(labels)
    fewest = min(constants.FEWEST_SEPARATE_NODES, len(labels) / len(sizes) / 2)
    outer = run(lambda: cuts.conductances(weights, labels))
    if sizes.min() < fewest or outer.max() > most_conductance:
        return -1.0
    inner = run(lambda: cuts.split_conductances(weights, labels))
    contrasts = (inner - outer) / (inner + outer + constants.CONDUCTANCE_FLOOR)
    return float(contrasts @ sizes) / len(labels)


def separation(graph: Graph, labels: Integers) -> float:
    """`contrast`, from 0 to 1. It is 0 for a dense graph, or if a cluster has high conductance."""
    if isinstance(graph.weights, np.ndarray):
        return 0.0
    return max(
        contrast(graph.in_order, labels[graph.nodes.order], constants.MOST_SEPARATE_CONDUCTANCE),
        0.0,
    )


def cohesion(weights: Sparse, labels: Integers) -> float:
    """The share of the weight that lies within clusters, from 0 at chance to 1."""
    inside = run(lambda: cuts.modularity(weights, labels, resolution=0))
    beyond_chance = run(lambda: cuts.modularity(weights, labels, resolution=1))
    return beyond_chance / max(1 - inside + beyond_chance, 1e-12)


def is_apart(graph: Graph, labels: Integers) -> bool:
    """Whether no more than rounding ties the clusters to each other."""
    weights = graph.weights
    return (
        not isinstance(weights, np.ndarray)
        and float(run(lambda: cuts.conductances(weights, labels)).max()) < 1e-3
    )


def are_round(nodes: Nodes, labels: Integers) -> bool:
    """Whether the clusters are as round as samples of spheres, for which k-means is the best rule.

    For a scatter matrix S of m samples in d dimensions, ``d ‖S‖² / (tr S)²`` is about
    ``1 + (d + 1) / (m − 1)`` for a sphere, and larger for any other shape (John's test).
    """
    points, total = dense(in_safe_range(nodes.X)[0], np.float64), 0.0
    by_label = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    for members in by_label:
        (m, d), unevenness = (len(members), points.shape[1]), 1.0
        if m > 2:
            offsets = points[members] - points[members].mean(axis=0)
            scatter = offsets.T @ offsets if m > d else offsets @ offsets.T
            ratio = d * np.sum(scatter**2) / max(np.trace(scatter) ** 2, 1e-300)
            unevenness = ratio / (1 + (d + 1) / (m - 1))
        total += m * unevenness
    return total / len(labels) <= constants.MOST_ROUND_UNEVENNESS
