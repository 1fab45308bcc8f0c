"""Carries the nodes' labels to every other row: the rest of X, and the rows of `predict`."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from subspan import _core
from subspan._data.arrays import for_core, stacked
from subspan._data.labels import by_first_appearance
from subspan._data.preparation import Locator, Preparer
from subspan._fit.recipe import Cut
from subspan._fit.steps import Nodes
from subspan._model.voter import Voter
from subspan._runtime.threads import map_on_threads, run
from subspan._types import Flags, Integers, Matrix, Sparse

_ROWS_AT_ONCE = 8192


class Assignment(NamedTuple):
    """The labels of all distinct rows, numbered by first appearance.

    Attributes
    ----------
    labels, node_labels : ndarray
    links : CSR array of shape (n_distinct, n_nodes), or None if every row is a node
        The nodes that each row took its label from.
    voter : Voter, or None if no row needed one
    is_marked : ndarray
        Whether a row is shown as an outlier. It has its nearest cluster in `labels` all the same.
    """

    labels: Integers
    node_labels: Integers
    links: Sparse | None
    voter: Voter | None
    is_marked: Flags

    @property
    def marked_labels(self) -> Integers:
        """The labels, with -1 for each outlier."""
        return np.where(self.is_marked, -1, self.labels)


def link_rows(
    voter: Voter, locator: Locator, nodes: Nodes, values: Matrix, rows: Integers
) -> Sparse:
    """The links of some rows of coordinates."""

    def on_block(block: Integers) -> Sparse:
        return voter.links(locator.stage_rows(values[block], nodes.preparation))

    blocks = np.array_split(rows, -(-len(rows) // _ROWS_AT_ONCE))
    return for_core(csr_array(stacked(map_on_threads(on_block, blocks, "Other samples"))))


def vote(links: Sparse, node_labels: Integers) -> Integers:
    """The label with the most weight in each row. A row without links gets the commonest."""
    winners = run(lambda: _core.vote(links, node_labels))
    winners[winners < 0] = np.bincount(node_labels).argmax()
    return winners


def relabel(node_labels: Integers, links: Sparse | None, is_marked: Flags) -> Integers:
    """The labels of all distinct rows, numbered as they first appear among the unmarked ones."""
    labels = node_labels if links is None else vote(links, node_labels)
    order = np.argsort(is_marked, kind="stable")
    numbered = np.empty(len(labels), np.int32)
    numbered[order] = by_first_appearance(labels[order])
    return numbered


def assign_rows(
    preparer: Preparer, nodes: Nodes, node_labels: Integers, cut: Cut, marks_outliers: bool
) -> Assignment:
    """A near-copy follows its node, and a row that the stages did not see takes a vote."""
    n, voter = len(preparer.samples), None
    links: Sparse | None = None
    if len(nodes) < n:
        locator = preparer.locator(nodes.preparation)
        needs_vote = np.ones(n, bool)
        needs_vote[nodes.subset] = False
        if nodes.is_linear or locator.scaling.gives_directions:
            needs_vote &= ~preparer.samples.is_empty  # An empty row has no direction.
        seen = nodes.subset.astype(np.int32), nodes.of_subset
        links = csr_array((np.ones(len(nodes.subset)), seen), (n, len(nodes)))
        if needs_vote.any():
            voter, others = Voter(nodes, node_labels, cut), np.flatnonzero(needs_vote)
            values = preparer.all_located(nodes.preparation).values
            found = link_rows(voter, locator, nodes, values, others)
            starts = found.indptr[np.concatenate([[0], np.cumsum(needs_vote)])]
            links = links + csr_array((found.data, found.indices, starts), links.shape)
        links = for_core(links)
    is_marked = preparer.is_set_aside() & marks_outliers
    labels = relabel(node_labels, links, is_marked)
    return Assignment(labels, labels[nodes.rows], links, voter, is_marked)
