"""Whether the rows plainly lie on flats, which may cross."""

from typing import NamedTuple

import numpy as np

from subspan._data.labels import are_same_clusters
from subspan._fit.flats import MOST_FEATURES, FlatSearch, Found, rows_to_search
from subspan._fit.recipe import Cut, Recipe
from subspan._fit.request import Request
from subspan._fit.steps import Nodes
from subspan._fit.workspace import Workspace
from subspan._select import constants
from subspan._select.candidates import Candidates
from subspan._select.profile import Profile
from subspan._select.trial import TRIAL_SEED
from subspan._types import Integers


class ClearFlats(NamedTuple):
    """What a search found, and the recipe that repeats it."""

    recipe: Recipe
    nodes: Nodes
    search: FlatSearch
    found: Found

    @property
    def _fewest_rows(self) -> int:
        """A Gaussian does a smaller cluster no justice."""
        width: int = self.nodes.X.shape[1]
        return constants.FEWEST_ROWS_PER_FEATURE * (width + 2)

    def are_fewer_than(self, limit: int) -> bool:
        """Whether the search merged them of its own accord.

        Two flats span a third, so a limit on their number or a lack of rows can hide some.
        """
        count = self.found.n_flats
        return count < limit and len(self.nodes) >= 2 * self._fewest_rows * (count + 1)

    def improve_on(self, labels: Integers, are_separate: bool) -> bool:
        """Whether they should replace other labels of the trial's rows."""
        theirs = np.empty(len(self.nodes), np.int32)
        theirs[self.nodes.of_subset] = labels
        if are_same_clusters(theirs, self.found.labels):
            return False
        is_strict = are_separate or bool(np.bincount(theirs).min() <= self._fewest_rows)
        lead = self.found.evidence - self.search.evidence_from(theirs)
        return lead >= constants.LEAST_LEADS[is_strict]


def clear_flats(
    workspace: Workspace, request: Request, profile: Profile, size: int, fewest: int, most: int
) -> ClearFlats | None:
    """Search ``preparer.subset(size)``, if the caller allows it and it costs little."""
    is_allowed = Cut.FLAT in request.cuts and request.affinity is None and not request.local_only
    if not is_allowed or most > constants.MOST_FLATS or profile.flat_axes is None:
        return None
    ((recipe,),) = Candidates(profile, request, fewest, size).flat(profile.flat_axes)
    nodes = workspace.nodes(recipe.preparation, size, fewest)
    width = nodes.X.shape[1]
    work = rows_to_search(len(nodes), width, most) * most * width**2
    if not 1 < width <= MOST_FEATURES or work > constants.MOST_FLAT_WORK:
        return None
    search = FlatSearch(nodes, fewest, most)
    found = search.find(recipe.effort, TRIAL_SEED)
    return ClearFlats(recipe, nodes, search, found) if found.is_clear else None
