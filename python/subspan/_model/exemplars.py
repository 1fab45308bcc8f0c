"""The most typical members of each cluster, from the graph alone."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from subspan._data.arrays import in_safe_range, row_lengths
from subspan._types import Dense, Integers, Matrix

_MOST_EXEMPLARS = 10
# A shorter walk favours small knots of alike samples, and a longer one gains nothing.
_STEPS = 8
_PROBES = 64


def find_exemplars(
    weights: Matrix, node_labels: Integers, counts: Dense, order: Integers
) -> list[Integers]:
    """For each label from 0, its most typical nodes, with the most typical first.

    `counts` and `order` are as in `Nodes`. Copies of a row share a node, so no two exemplars are
    copies.
    """
    weights = in_safe_range(weights)[0]
    degrees = weights.sum(axis=1, dtype=np.float64) - weights.diagonal()
    # Ties follow the nodes' own order, which does not depend on the order of the rows.
    by_cluster = order[np.argsort(node_labels[order], kind="stable")]
    found = []
    for members in np.split(by_cluster, np.bincount(node_labels).cumsum()[:-1]):
        scores = _typicality(_edges_among(weights, members), degrees[members], counts[members])
        ranking = np.argsort(-scores.astype(np.float32), kind="stable")
        found.append(members[ranking[:_MOST_EXEMPLARS]])
    return found


def _edges_among(weights: Matrix, members: Integers) -> Matrix:
    """A copy of the graph between some nodes, without loops."""
    if isinstance(weights, np.ndarray):
        block: Dense = weights[np.ix_(members, members)].astype(np.float64, copy=False)
        np.fill_diagonal(block, 0)
        return block
    edges = weights[members][:, members]
    return csr_array(edges - diags_array(edges.diagonal()))


def _typicality(edges: Matrix, degrees: Dense, counts: Dense) -> Dense:
    """The product of three measures of lazy random walks, which end if they leave the cluster.

    The walks that arrive at a member are many where the cluster is dense. The chance that one from
    it stays inside is high far from the border. The reach, the number of members over which such a
    walk spreads, is high in the cluster's main body. A member with no edge scores zero.
    """
    n, inner_degrees = len(counts), np.asarray(edges.sum(axis=1))
    arrivals, stays = counts, np.ones(n)
    for _ in range(_STEPS):
        arrivals = (arrivals + edges @ (arrivals * _inverse(degrees))) / 2
        stays = (stays + (edges @ stays) * _inverse(degrees)) / 2
    # The reach is 1 / ‖p‖² for a walk's distribution p, and (pᵀz)² estimates ‖p‖² for signs z.
    random = np.random.default_rng(0)
    probes: Dense = np.eye(n) if n <= _PROBES else random.choice(np.array([-1.0, 1]), (n, _PROBES))
    for _ in range(_STEPS):
        probes = (probes + np.asarray(edges @ probes) * _inverse(inner_degrees)[:, None]) / 2
    scores: Dense = arrivals * stays * (inner_degrees > 0) * _inverse(row_lengths(probes) ** 2)
    return scores


def _inverse(values: Dense) -> Dense:
    inverse: Dense = np.divide(1, values, out=np.zeros(len(values)), where=values > 1e-300)
    return inverse
