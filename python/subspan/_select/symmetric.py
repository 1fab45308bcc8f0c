"""Noisy linear subspaces in which x and −x are equally likely.

A local fit parts x from −x, and does so steadily, so its vote can outweigh the right clusters. On
such data the signed fits therefore choose among themselves.
"""

import numpy as np

from subspan import _core
from subspan._data.labels import are_same_clusters
from subspan._data.preparation import Preparer
from subspan._fit.request import Request
from subspan._fit.workspace import Workspace
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._select.candidates import Candidates
from subspan._select.profile import Profile, has_unusual_rows
from subspan._select.trial import Outcome, Trial
from subspan._types import Integers


def better_signed_trial(
    trial: Trial, request: Request, profile: Profile, winner: Outcome
) -> Trial | None:
    """The signed fits, if halves of the rows repeat the best of them as well as the winner.

    Two blobs about their mean are symmetric too. A signed fit takes them for one line, and its
    clusters are then an accident of the sample. Rings and spirals it divides steadily, but into
    sectors that are less flat than the winner's clusters.
    """
    has_halves = trial.size >= constants.FEWEST_SEPARATE_NODES * trial.n_clusters
    is_decided = (
        profile.n_features <= constants.MOST_FEATURES_OF_POSITIONS
        and winner.separation >= constants.SEPARATION_OF_POSITIONS
    )
    if request.local_only or is_decided or not has_halves or not profile.is_symmetric():
        return None
    signed = Trial(trial.workspace, request, profile, trial.n_clusters)
    candidates = Candidates(profile, request, trial.n_clusters, trial.size)
    is_unequal = run(lambda: has_unusual_rows(trial.flatness.rows))
    signed.run(candidates.planted() + candidates.noisy() + candidates.unequal() * is_unequal)
    if not signed.outcomes:
        return None
    best = signed.best(signed.scores().total)
    is_less_flat = winner.flatness - best.flatness > constants.MOST_SIGNED_FLATNESS_LOSS
    if is_less_flat or are_same_clusters(best.labels, winner.labels):
        return None
    steadiness = _steadiness(trial, request, profile, best)
    if steadiness < constants.LEAST_SIGNED_STEADINESS:
        return None
    return signed if steadiness >= _steadiness(trial, request, profile, winner) else None


def _steadiness(trial: Trial, request: Request, profile: Profile, outcome: Outcome) -> float:
    """The mean adjusted Rand index with the labels that each half of the rows gets on its own."""
    preparer = trial.workspace.preparer
    subset = preparer.subset(trial.size)

    def on_half(places: Integers) -> float:
        workspace = Workspace(Preparer(preparer.samples, subset.rows[places]))
        half = Trial(workspace, request, profile, trial.n_clusters)
        half.run([[outcome.recipe]])
        if not half.outcomes:
            return 0.0
        both = np.array([half.outcomes[0].labels, outcome.labels[places]])
        return float(run(lambda: _core.rand_indices(both))[0, 1])

    return sum(on_half(np.sort(subset.order[start::2])) for start in (0, 1)) / 2
