"""Picks a recipe. Cheap candidates come first, and decide which others are worth their cost."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from subspan._fit.recipe import Cut, Recipe
from subspan._fit.request import Request
from subspan._fit.workspace import Workspace
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._select.candidates import SCOUTS, Candidates, Family
from subspan._select.criteria import contrast, is_apart
from subspan._select.crossing import clear_flats
from subspan._select.profile import Profile, has_unusual_rows
from subspan._select.symmetric import better_signed_trial
from subspan._select.trial import Outcome, Trial
from subspan._table import Table
from subspan._types import Dense, Integers
from subspan.affinity import SSM


class Rivals(NamedTuple):
    """The labels that the best candidates gave some distinct rows, and each one's chance to win."""

    rows: Integers
    labels: Integers
    weights: Dense


NO_RIVALS = Rivals(np.zeros(0, int), np.zeros((0, 0), int), np.zeros(0))
_MOST_RIVALS = 8


def choose(
    workspace: Workspace, request: Request, profile: Profile, n_clusters: int
) -> tuple[Recipe, Table, Rivals]:
    """The best recipe for the trial's rows, and a table of all that were tried, the best first."""
    trial = Trial(workspace, request, profile, n_clusters)
    candidates = Candidates(profile, request, n_clusters, trial.size)
    if request.representation is None and request.cuts == (Cut.FLAT,):
        trial.run(candidates.flat(profile.flat_axes or constants.MOST_FLAT_AXES))
        totals = trial.scores().total
    elif request.representation is not None:
        own = request.plain_recipe(request.representation)
        totals = _search_graphs(trial, candidates, own, profile.is_thin(n_clusters))
    elif (plain := _search_plain(trial, candidates)) is not None:
        totals = plain
    else:
        totals = _with_subspaces(trial, request, profile, _search_all(trial, candidates, profile))
    scores = trial.scores()
    ranking = np.argsort(-totals.round(6), kind="stable").tolist()  # As in `Trial.best`.
    table = Table(
        trial.outcomes[i].recipe.parameters()
        | {
            "n_samples": trial.size,
            "score": float(totals[i]),
            "consensus": float(scores.consensus[i]),
            "agreement": float(scores.agreement[i]),
            "flatness": trial.outcomes[i].flatness,
            "separation": trial.outcomes[i].separation,
        }
        for i in ranking
    )
    best = ranking[:_MOST_RIVALS]
    weights = np.exp((totals[best] - totals.max()) / constants.REFIT_TEMPERATURE)
    labels = np.array([trial.outcomes[i].labels for i in best], np.min_scalar_type(-n_clusters))
    rivals = Rivals(workspace.preparer.subset(trial.size).rows, labels, weights / weights.sum())
    return trial.outcomes[ranking[0]].recipe, table, rivals


def credible_families(trial: Trial) -> list[Family]:
    """Those with a vote of some weight, the heaviest first."""
    votes = trial.scores().votes
    heavy = [i for i in np.argsort(-votes, kind="stable") if votes[i] >= constants.LEAST_VOTE]
    return list({id(trial.outcomes[i].family): trial.outcomes[i].family for i in heavy}.values())


def _search_plain(trial: Trial, candidates: Candidates) -> Dense | None:
    """The score of each outcome, if the first linear fits leave no doubt."""
    trial.run(candidates.planted(), SCOUTS)
    planted = [*trial.outcomes]
    trial.run(candidates.exact())
    if len(trial.outcomes) > len(planted) and is_apart(*trial.graph_and_labels(trial.outcomes[-1])):
        matches: Dense = trial.rand_indices()[-1]  # Any candidate with the same labels is as good.
        return matches
    trial.outcomes = planted  # Unless it separates the clusters exactly, that fit is noise.
    return trial.scores().total if planted and all(map(_is_settled, planted)) else None


def _search_all(trial: Trial, candidates: Candidates, profile: Profile) -> Dense:
    """Try what else is worth trying, and return the score of each outcome."""
    trial.run(candidates.local() + candidates.motion() + candidates.linear(), SCOUTS)
    is_unclear = trial.scores().agreement.max() < constants.MOST_CORRUPTED_AGREEMENT
    is_affordable = trial.size * profile.n_features <= constants.MOST_ROBUST_ENTRIES
    robust = (
        candidates.robust() if is_unclear and is_affordable and profile.may_be_corrupted() else []
    )
    if (totals := _scores_by_detail(trial, robust, must_agree=True)) is not None:
        return totals
    if profile.is_table and not profile.is_thin(trial.n_clusters) and not _may_be_flat(trial):
        trial.outcomes = [o for o in trial.outcomes if o.recipe.representation.is_local()]
    detailed = candidates.detailed() if differs_in_detail(trial) else []
    if (totals := _scores_by_detail(trial, detailed, must_agree=False)) is not None:
        return totals

    is_unequal = run(lambda: has_unusual_rows(trial.flatness.rows))
    trial.run((candidates.unequal() if is_unequal else []) + credible_families(trial))
    totals = trial.scores().total
    if len(trial.workspace.preparer.members) > 2 * trial.size:
        # With more rows a local fit sharpens. But its few strongest ties then span far less of a
        # cluster, and communities are found at other resolutions, so those trials say less.
        is_local = _are_local(trial)
        is_narrow = is_local & [isinstance(o.recipe.affinity, SSM) for o in trial.outcomes]
        is_modularity = np.array([o.recipe.cut is Cut.MODULARITY for o in trial.outcomes])
        totals += constants.LARGE_LOCAL_GAIN * is_local
        totals -= constants.LARGE_DRIFT_LOSS * (is_narrow | is_modularity)
    return totals


def _with_subspaces(trial: Trial, request: Request, profile: Profile, totals: Dense) -> Dense:
    """Rank first the subspaces that most candidates cannot see, and so would vote down."""
    winner, k = trial.best(totals), trial.n_clusters
    if _is_settled(winner) and not winner.recipe.representation.is_local():
        return totals
    if signed := better_signed_trial(trial, request, profile, winner):
        totals = _ranked_first(trial, totals, signed.outcomes, signed.scores().total)
        winner = trial.best(totals)
    clear = clear_flats(trial.workspace, request, profile, trial.size, k, k)
    if clear and clear.improve_on(winner.labels, _is_settled(winner)):
        flat = trial.outcome(clear.recipe, [clear.recipe])
        totals = _ranked_first(trial, totals, [flat], np.zeros(1))
    return totals


def _is_settled(outcome: Outcome) -> bool:
    return outcome.separation >= constants.SETTLED_SEPARATION


def _ranked_first(trial: Trial, totals: Dense, added: list[Outcome], scores: Dense) -> Dense:
    """Add outcomes to the trial, in place of any with their recipes, and return all scores."""
    recipes = {outcome.recipe for outcome in added}
    others = [i for i, outcome in enumerate(trial.outcomes) if outcome.recipe not in recipes]
    trial.outcomes = [trial.outcomes[i] for i in others] + added
    return np.append(totals[others], scores - scores.max() + totals.max() + 1)


def _scores_by_detail(trial: Trial, families: list[Family], must_agree: bool) -> Dense | None:
    """Try families for fine detail or gross errors, and rank their outcomes first, by flatness.

    The earlier candidates cannot see such structure, so their votes are not counted. With
    `must_agree`, a new outcome must have the highest agreement. The result is None if none has, or
    if the families fail.
    """
    if not families:
        return None
    n_before = len(trial.outcomes)
    trial.run(families)
    agreement = trial.scores().agreement
    if len(agreement) == n_before or (must_agree and agreement.argmax() < n_before):
        return None
    totals: Dense = np.array([o.flatness for o in trial.outcomes])
    totals += constants.DETAIL_AGREEMENT * agreement
    totals[n_before:] += 1
    return totals


def differs_in_detail(trial: Trial) -> bool:
    """Whether only linear fits are credible, and yet none of them finds clusters that are apart."""
    local_vote = float(trial.scores().votes.max(where=_are_local(trial), initial=0))
    most_apart = max(outcome.separation for outcome in trial.outcomes)
    return local_vote < constants.MOST_LOCAL_VOTE and most_apart < constants.MOST_DETAIL_SEPARATION


def _may_be_flat(trial: Trial) -> bool:
    """Whether a linear fit is flat or separate enough. In a table, agreement alone is no sign."""
    is_local, separations = _are_local(trial), np.array([o.separation for o in trial.outcomes])
    flatness = np.array([o.flatness for o in trial.outcomes])
    is_flatter = flatness - np.median(flatness) >= constants.LEAST_TABLE_FLATNESS
    has_earned = ~is_local & (is_flatter | (separations >= constants.LEAST_TABLE_SEPARATION))
    return bool(has_earned.any() or not is_local.any())


def _are_local(trial: Trial) -> NDArray[np.bool_]:
    return np.array([outcome.recipe.representation.is_local() for outcome in trial.outcomes])


def _search_graphs(trial: Trial, candidates: Candidates, own: Recipe, is_thin: bool) -> Dense:
    """A representation's own affinity wins, unless another graph's clusters are clearer or flatter.

    The other graphs are alike, so they can agree on clusters that are not there.
    """
    others = [
        [r for r in family if replace(r, effort=own.effort) != own]
        for family in candidates.named(own.representation)
    ]
    trial.run([[own], *others])
    scores = trial.scores()
    totals = scores.total
    if trial.outcomes[0].recipe == own and len(totals) > 1:
        rival = 1 + int(totals[1:].argmax())
        own_contrast, rival_contrast = (_contrast(trial, trial.outcomes[i]) for i in (0, rival))
        is_settled = scores.agreement[rival] > constants.SETTLED_AGREEMENT and not is_thin
        margin = 0 if is_settled else constants.OWN_AFFINITY_MARGIN
        credibility = np.clip(scores.agreement[rival] / constants.CREDIBLE_STABILITY, 0, 1) ** 2
        flatter = credibility * (trial.outcomes[rival].flatness - trial.outcomes[0].flatness)
        lead = own_contrast + margin - rival_contrast - constants.OWN_AFFINITY_FLATNESS * flatter
        totals[0] = totals[rival] + lead
    return totals


def _contrast(trial: Trial, outcome: Outcome) -> float:
    graph, labels = trial.graph_and_labels(outcome)
    weights = graph.weights
    if isinstance(weights, np.ndarray):
        # A dense graph is judged by each node's strongest ties, up to a cluster's size.
        reach = min(len(labels) // trial.n_clusters, constants.MOST_TIES_FOR_CONTRAST)
        weights = SSM(max(reach, 1)).graph_of(weights, None, None)
    return contrast(csr_array(weights), labels)
