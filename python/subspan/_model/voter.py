"""Links any prepared row to the few nodes that represent it best."""

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import dense, evenly, for_core, in_safe_range, row_lengths
from subspan._data.coefficients import Factored
from subspan._data.frames import origin_axes
from subspan._fit.flats import fit_flats
from subspan._fit.recipe import Cut
from subspan._fit.steps import Nodes
from subspan._neighbours import NeighbourIndex, Neighbours
from subspan._runtime.threads import run
from subspan._types import Dense, Integers, Matrix, Sparse

_LINKS = 8
_ROUNDING = 1e-6  # As a share of a typical node's length.
_LARGEST_RANK = 512
_LEAST_CHANCE = 1e-3  # Of a second flat, as a share of the likeliest one's.
_MOST_ATOMS = 20_000
_ROWS_TO_CHOOSE_ON = 1000
# Ridges, as shares of the atoms' total energy. Faces need a small one, and digits a large one.
_RIDGES = (1e-5, 1e-4, 1e-3, 1e-2, 1.0)


class _RidgeLinks:
    """A row's largest coefficients in a ridge fit on some nodes, which suit linear subspaces.

    The fit runs in the nodes' leading principal coordinates, where its system is diagonal.
    """

    def __init__(self, nodes: Nodes, probes: Integers) -> None:
        others = np.setdiff1d(evenly(nodes.order, _MOST_ATOMS), probes, assume_unique=True)
        self._nodes, self._n = np.concatenate([probes, others]).astype(np.int32), len(nodes)
        rows = nodes.X[self._nodes]
        self._axes = origin_axes(rows, min(_LARGEST_RANK, *rows.shape))
        atoms, unit = in_safe_range(self._axes.coordinates(rows).astype(float))
        energies = np.square(dense(atoms)).sum(axis=0)
        length = float(np.sqrt(energies.sum())) or 1.0
        self._scale = length * unit
        self._atoms: Dense = (dense(atoms) / length).astype(np.float32)
        self._shares: Dense = (energies / (energies.sum() or 1)).astype(np.float32)
        self.ridge = _RIDGES[0]

    def of_probes(self, count: int, ridge: float) -> Sparse:
        return self._largest(self._atoms[:count], ridge, skip_own=True)

    def of_rows(self, rows: Matrix) -> Sparse:
        codes = self._axes.coordinates(rows).astype(float) / self._scale
        codes = np.clip(codes, -1e6, 1e6)
        # Of a row that is orthogonal to all nodes, a projection leaves only rounding.
        codes[row_lengths(codes) < _ROUNDING / np.sqrt(len(self._atoms))] = 0
        return self._largest(codes, self.ridge, skip_own=False)

    def _largest(self, codes: Dense, ridge: float, skip_own: bool) -> Sparse:
        # Directions far below the ridge add next to nothing.
        rank = max(int(np.sum(self._shares > 0.01 * min(ridge, self._shares[0]))), 1)
        left = np.ascontiguousarray(codes[:, :rank], np.float32)
        right = self._atoms[:, :rank] / (self._shares[:rank] + np.float32(ridge))
        found = run(lambda: _core.top_k(Factored(left, right), _LINKS, True, skip_own))
        # Squares let a sample of a small cluster follow its few strong links.
        arrays = found.data**2, self._nodes[found.indices], found.indptr
        return csr_array(arrays, (len(codes), self._n))


class _NearestLinks:
    """A row's Euclidean neighbours, which suit curved and compact clusters."""

    def __init__(self, nodes: Nodes) -> None:
        self._index, self._n = NeighbourIndex(nodes.X), len(nodes)

    def of_probes(self, rows: Matrix) -> Sparse:
        return self._weighted(self._index.query(rows, _LINKS + 1), first=1)

    def of_rows(self, rows: Matrix) -> Sparse:
        return self._weighted(self._index.query(rows, _LINKS), first=0)

    def _weighted(self, found: Neighbours, first: int) -> Sparse:
        indices = found.indices[:, first:]
        n, count = indices.shape
        weights = np.tile(1 / np.arange(1.0, count + 1), n)  # The nearest counts most.
        starts = count * np.arange(n + 1, dtype=np.int32)
        return csr_array((weights, indices.ravel(), starts), (n, self._n))


class _FlatLinks:
    """A row's nearest node on each of its two likeliest flats, weighted by their chances."""

    def __init__(self, nodes: Nodes, labels: Integers) -> None:
        used, compact = np.unique(labels, return_inverse=True)
        self._flats, self._n = fit_flats(nodes, compact.astype(np.int32)), len(nodes)
        self._members = [np.flatnonzero(labels == label) for label in used]
        self._indexes = [NeighbourIndex(nodes.X[members]) for members in self._members]

    def of_rows(self, rows: Matrix) -> Sparse:
        logs = run(lambda: self._flats.log_densities(rows))
        likeliest = np.argsort(-logs, axis=1, kind="stable")[:, :2]
        logs = np.take_along_axis(logs, likeliest, axis=1)
        chances = np.exp(logs - logs[:, :1])
        nearest = np.zeros(likeliest.shape, np.int32)
        for flat, (members, index) in enumerate(zip(self._members, self._indexes, strict=True)):
            places = np.nonzero((likeliest == flat) & (chances >= _LEAST_CHANCE))
            if len(places[0]):
                asking: Integers = places[0]
                nearest[places] = members[index.query(rows[asking], 1).indices[:, 0]]
        places = np.nonzero(chances >= _LEAST_CHANCE)
        return csr_array((chances[places], (places[0], nearest[places])), (len(logs), self._n))


def _better_links(nodes: Nodes, labels: Integers) -> _NearestLinks | _RidgeLinks:
    """The kind under which the nodes best predict each other's labels."""
    probes = evenly(evenly(nodes.order, _MOST_ATOMS), _ROWS_TO_CHOOSE_ON)

    def hits(links: Sparse) -> int:
        return int(np.sum(run(lambda: _core.vote(links, labels)) == labels[probes]))

    by_ridge, nearest = _RidgeLinks(nodes, probes), _NearestLinks(nodes)
    scores = [hits(by_ridge.of_probes(len(probes), ridge)) for ridge in _RIDGES]
    by_ridge.ridge = _RIDGES[int(np.argmax(scores))]
    is_nearest_better = hits(nearest.of_probes(nodes.X[probes])) >= max(scores) + nodes.is_linear
    return nearest if is_nearest_better else by_ridge


class Voter:
    """Links rows to nodes that a cut has labelled."""

    def __init__(self, nodes: Nodes, labels: Integers, cut: Cut) -> None:
        self._is_dense = isinstance(nodes.X, np.ndarray)
        self._links = _FlatLinks(nodes, labels) if cut is Cut.FLAT else _better_links(nodes, labels)

    def links(self, rows: Matrix) -> Sparse:
        """Weights of shape (len(rows), n_nodes). A row sums to one, or has no entries."""
        links = self._links.of_rows(dense(rows) if self._is_dense else for_core(csr_array(rows)))
        totals: Dense = np.repeat(links.sum(axis=1), np.diff(links.indptr))
        links.data /= np.maximum(totals, 1e-300)
        return links
