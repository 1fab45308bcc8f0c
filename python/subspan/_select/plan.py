"""Completes a request: the number of clusters, the recipe, and the rows that its stages see."""

from dataclasses import replace
from typing import NamedTuple

from subspan._data.preparation import Preparer
from subspan._fit.flats import check_width
from subspan._fit.recipe import Cut, Recipe
from subspan._fit.request import FULL_EFFORT, Request
from subspan._fit.workspace import Workspace
from subspan._select import constants
from subspan._select.granularity import estimate_count
from subspan._select.profile import Profile
from subspan._select.search import NO_RIVALS, Rivals, choose
from subspan._select.trial import TRIAL_SEED, trial_size
from subspan._table import Table
from subspan.representation import LSR


class Plan(NamedTuple):
    """The recipe is to run on ``preparer.subset(size)``. The tables tell why it was chosen.

    `seed` is set if the recipe must repeat its run in the search, whose labels were scored.
    """

    recipe: Recipe
    n_clusters: int
    size: int
    seed: int | None
    candidates: Table
    count_evidence: Table
    rivals: Rivals = NO_RIVALS


def make_plan(workspace: Workspace, request: Request, profile: Profile) -> Plan:
    """Bad parameters and sizes are refused before any slow work."""
    preparer, limit = workspace.preparer, request.max_samples
    if isinstance(limit, int) and limit < (request.n_clusters or 0):
        raise ValueError(f"max_samples={limit} is fewer than n_clusters={request.n_clusters}.")
    most = min(len(preparer.members), limit) if isinstance(limit, int) else len(preparer.members)
    recipe = request.plain_recipe(request.representation or LSR())
    if request.representation is not None:
        _check_size(recipe, preparer, most, check_affinity=request.affinity is not None)

    is_open = request.representation is None or request.affinity is None
    if not is_open and request.n_clusters is not None:
        return Plan(recipe, min(request.n_clusters, most), most, None, Table(), Table())

    n_clusters, evidence = request.n_clusters, Table()
    if n_clusters is None:
        n_clusters, evidence = estimate_count(workspace, request, profile)
    n_clusters, candidates, rivals = min(n_clusters, most), Table(), NO_RIVALS
    if is_open and 1 < n_clusters < most:  # Otherwise every candidate gives the same labels.
        recipe, candidates, rivals = choose(workspace, request, profile, n_clusters)

    size, tried, seed = most, trial_size(most, request, n_clusters), None
    if request.representation is None:
        # A few samples pin a flat cluster down, while a curved one gains from every row.
        enough = max(constants.SUBSET_ROWS, constants.SUBSET_ROWS_PER_CLUSTER * n_clusters)
        is_scalable = recipe.representation.is_local() and recipe.affinity.selection() is not None
        is_scalable &= recipe.cut is not Cut.FLAT
        if limit == "auto" and most > 2 * enough and not is_scalable:
            size = enough
        if tried < size:
            recipe = replace(recipe, representation=recipe.representation.resized(tried, size))
        elif candidates and request.effort is None:
            seed = TRIAL_SEED
    if seed is None:
        recipe = replace(recipe, effort=request.effort or FULL_EFFORT)
    _check_size(recipe, preparer, size, check_affinity=True)
    return Plan(recipe, n_clusters, size, seed, candidates, evidence, rivals)


def _check_size(recipe: Recipe, preparer: Preparer, n: int, check_affinity: bool) -> None:
    samples, count = preparer.samples, recipe.preparation.n_components
    widths = count or samples.X.shape[1], count or samples.n_used_features
    if recipe.cut is Cut.FLAT:
        check_width(widths[1])
    is_sparse = recipe.representation.check_size(n, *widths)
    if check_affinity:
        recipe.affinity.check_size(n, is_sparse)
