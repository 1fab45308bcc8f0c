"""Chains the steps of a recipe."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from subspan._data.preparation import Preparation, Preparer
from subspan._fit.labelling import Labeller
from subspan._fit.recipe import Recipe
from subspan._fit.steps import Graph, Nodes, Solution, connect, find_nodes, represent
from subspan._protocols import GraphBuilder, Solver


class Workspace:
    """Runs the steps of recipes, and remembers each result for the recipes that share it."""

    def __init__(self, preparer: Preparer) -> None:
        self.preparer = preparer
        self._nodes: dict[tuple[Preparation, int, int], Nodes] = {}
        self._solutions: dict[tuple[Nodes, Solver], Solution | Exception] = {}
        self._graphs: dict[tuple[Solution, GraphBuilder, int], Graph] = {}

    @property
    def solver_seconds(self) -> float:
        """The time that all representations have taken."""
        return sum(s.seconds for s in self._solutions.values() if isinstance(s, Solution))

    def share(self, recipes: Sequence[Recipe], size: int, n_clusters: int) -> None:
        """Do on all threads what several of the recipes need, before they go to a thread each."""
        for preparation in dict.fromkeys(recipe.preparation for recipe in recipes):
            self.nodes(preparation, size, n_clusters)
        for index, recipe in enumerate(recipes):
            key = recipe.preparation, recipe.representation
            if any(key == (other.preparation, other.representation) for other in recipes[:index]):
                with suppress(Exception):  # It is remembered, and raised to whoever needs it.
                    self.solution(recipe, size, n_clusters)

    def nodes(self, preparation: Preparation, size: int, n_clusters: int) -> Nodes:
        """See `find_nodes`."""
        size = min(size, len(self.preparer.members))
        if (preparation, size, n_clusters) not in self._nodes:
            found = find_nodes(self.preparer, preparation, size, n_clusters)
            # Another number of clusters rarely changes the nodes, and then all that follows holds.
            for known in [*self._nodes.values()]:
                if known.preparation == preparation and np.array_equal(known.rows, found.rows):
                    found = known
            self._nodes[preparation, size, n_clusters] = found
        return self._nodes[preparation, size, n_clusters]

    def solution(self, recipe: Recipe, size: int, n_clusters: int) -> Solution:
        """See `represent`. A failure is remembered too."""
        key = self.nodes(recipe.preparation, size, n_clusters), recipe.representation
        if key not in self._solutions:
            try:
                self._solutions[key] = represent(*key)
            except Exception as error:  # A caller's own stage may raise anything.
                self._solutions[key] = error
        found = self._solutions[key]
        if isinstance(found, Exception):
            raise found
        return found

    def graph(self, recipe: Recipe, size: int, n_clusters: int) -> Graph:
        """See `connect`. Only sparse graphs are remembered."""
        key = self.solution(recipe, size, n_clusters), recipe.affinity, n_clusters
        graph = self._graphs.get(key) or connect(*key)
        if not isinstance(graph.weights, np.ndarray):
            self._graphs[key] = graph
        return graph

    def labeller(self, recipe: Recipe, size: int, n_clusters: int, self_loops: bool) -> Labeller:
        """All of a recipe but its random choices, on ``preparer.subset(size)``."""
        return Labeller(self.graph(recipe, size, n_clusters), recipe.cut, n_clusters, self_loops)
