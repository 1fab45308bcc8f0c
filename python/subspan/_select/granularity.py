"""Estimates the number of clusters from the resolutions at which modularity merges them."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from subspan._fit.recipe import Recipe
from subspan._fit.request import Request
from subspan._fit.steps import Graph
from subspan._fit.workspace import Workspace
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._select.candidates import SCOUTS, Candidates, Family
from subspan._select.profile import Profile
from subspan._select.search import differs_in_detail
from subspan._select.trial import Trial, trial_size
from subspan._table import Table
from subspan._types import Dense, Integers
from subspan.spectral import cuts

_FEWEST_ROWS_PER_CLUSTER = 5
_USUAL_ROWS_PER_CLUSTER = 20
_HIGHEST_RESOLUTION = 50
_ROUNDING = 1e-3


class _Evidence(NamedTuple):
    """For each number of clusters. `gaps` is the log of the ratio of resolutions that keep it."""

    gaps: Dense
    scores: Dense


def estimate_count(workspace: Workspace, request: Request, profile: Profile) -> tuple[int, Table]:
    """The likeliest number of clusters within the request's bounds, and the evidence for each."""
    size = trial_size(len(workspace.preparer.members), request, request.max_clusters)
    if size <= request.min_clusters:
        return size if size > 2 else 1, Table()
    most = max(min(request.max_clusters, size // _FEWEST_ROWS_PER_CLUSTER), request.min_clusters)
    counts = np.arange(request.min_clusters, most + 1)
    gaps, scores = _Counter(workspace, request, profile, size, counts).evidence()
    rows = zip(counts.tolist(), gaps.tolist(), scores.tolist(), strict=True)
    table = Table({"n_clusters": k, "gap": gap, "score": score} for k, gap, score in rows)
    return int(counts[scores.argmax()]), table


class _Counter:
    def __init__(
        self, workspace: Workspace, request: Request, profile: Profile, size: int, counts: Integers
    ) -> None:
        self._workspace, self._request, self._profile = workspace, request, profile
        self._size, self._counts = size, counts
        self._guess = int(np.clip(size // _USUAL_ROWS_PER_CLUSTER, 2, max(counts[-1], 2)))

    def _candidates(self, n_clusters: int) -> Candidates:
        return Candidates(self._profile, self._request, n_clusters, self._size)

    def evidence(self) -> _Evidence:
        """A number that a graph shows plainly is taken. Otherwise a usual resolution decides."""
        candidates, solver = self._candidates(self._guess), self._request.representation
        if solver is None:
            exact = self._measure(candidates.exact(), self._resolutions)
            if len(exact) and (parts := self._exact_parts(exact[0, 0])).any():
                return _Evidence(self._gaps(exact), parts)
            if (self._profile.low_rank or np.inf) <= constants.MOST_MOTION_RANK:
                gaps = self._measure(
                    self._candidates(constants.MOST_MOTION_RANK).motion(), self._eigengaps
                )
                if len(gaps):
                    return _Evidence(
                        gaps[0].mean(axis=0), gaps[0].mean(axis=0) / self._counts**0.25
                    )

        families = candidates.local() if solver is None else candidates.named(solver)[:2]
        others = candidates.planted() + candidates.linear()[1:2] if solver is None else []
        linear = self._measure(others, self._resolutions)
        local = self._measure(families, self._resolutions, must_succeed=not len(linear))
        local = local if len(local) else linear
        gaps = self._gaps(np.concatenate([local, linear]) if len(linear) else local)
        least = constants.PLAIN_RATIO * (self._counts / 4) ** constants.PLAIN_GROWTH
        least = np.log(np.maximum(least, constants.LEAST_PLAIN_RATIO))
        # A kernel parts x from −x, so the graph that does not is heard first.
        for some in [linear[:1], local, linear[1:]] if len(linear) else [local]:
            if len(some) and (excess := self._gaps(some) - least).max() > 0:
                return _Evidence(gaps, excess)
        if solver is not None:
            # The usual resolutions hold for the default's graphs. A sparser one splits far sooner.
            request = replace(self._request, representation=None, affinity=None)
            return _Counter(
                self._workspace, request, self._profile, self._size, self._counts
            ).evidence()
        log_factors = np.abs(np.log(self._counts[:, None] / self._counts))
        if len(linear) and not self._profile.is_table:
            # Such clusters merge within a narrow range, so the chances have a peak.
            nearness = np.exp(-0.5 * (log_factors / constants.COUNT_DEVIATION) ** 2)
            in_detail = nearness @ self._chances(linear[-1:], constants.DETAIL_RESOLUTION)
            if self._differ_in_detail(int(self._counts[in_detail.argmax()])):
                return _Evidence(gaps, in_detail)
        # Where clusters overlap, a peak is an accident. The median is off by the least factor.
        return _Evidence(gaps, -log_factors @ self._chances(local, constants.RESOLUTION))

    def _measure(
        self,
        families: Sequence[Family],
        measure: Callable[[Graph], Dense],
        must_succeed: bool = False,
    ) -> Dense:
        """An array over the families that do not fail, their scouts' graphs and the measure."""
        errors: list[Exception] = []

        def graph_of(recipe: Recipe) -> Graph:
            return self._workspace.graph(recipe, self._size, self._guess)

        def on_family(family: Family) -> list[Dense]:
            try:
                found = [measure(graph_of(recipe)) for recipe in family[:SCOUTS]]
            except CancelledError:
                raise
            except Exception as error:  # A caller's own stage may raise anything.
                errors.append(error)
                return []
            return (found * SCOUTS)[:SCOUTS]

        self._workspace.share([family[0] for family in families], self._size, self._guess)
        found = [part for part in map_on_threads(on_family, families, "Number of clusters") if part]
        if must_succeed and not found:
            raise errors[0]
        return np.array(found)

    def _resolutions(self, graph: Graph) -> Dense:
        """Entry c is the resolution above which there are more than c clusters, strays apart."""
        repeats, most = graph.nodes.counts[graph.nodes.order], int(self._counts[-1])
        is_counted = repeats > max(constants.COUNTED_COPIES * repeats.sum(), 2 * np.median(repeats))
        weights = np.where(is_counted, repeats, np.median(repeats))
        _, resolutions, shares = run(
            lambda: cuts.merge_communities(graph.in_order, most + most // 8 + 1, 1, counts=weights)
        )
        fewest = max(min(constants.STRAY_SHARE, 0.6 / most), 3.5 / len(repeats))
        is_stray = (shares < fewest) & (resolutions < constants.STRAY_RESOLUTION)
        kept = np.append(resolutions[~is_stray], np.full(is_stray.sum(), np.inf))[: most + 1]
        kept[0] = 0
        return np.minimum(kept, _HIGHEST_RESOLUTION)

    def _eigengaps(self, graph: Graph) -> Dense:
        count = min(int(self._counts[-1]), 2 * constants.MOST_MOTION_RANK, len(graph.nodes) - 1) + 1
        values = np.maximum(1 - run(lambda: cuts.eigenvectors(graph.weights, count)).values, 0)
        gaps = np.diff(values) / (values[1:] + constants.EIGENVALUE_FLOOR)
        return np.pad(gaps, (0, self._counts[-1] - len(gaps)))[self._counts - 1]

    def _exact_parts(self, resolutions: Dense) -> Dense:
        """1 for the number of parts that only rounding ties together."""
        is_last = (resolutions[self._counts - 1] < _ROUNDING) & (
            resolutions[self._counts] > 30 * _ROUNDING
        )
        return is_last.astype(float)

    def _gaps(self, resolutions: Dense) -> Dense:
        """The mean over a family's graphs, for the family in which that is largest."""
        upper, lower = resolutions[..., self._counts], resolutions[..., self._counts - 1]
        ratios = (upper + constants.RESOLUTION_FLOOR) / (lower + constants.RESOLUTION_FLOOR)
        gaps: Dense = (np.log(ratios) * (upper < _HIGHEST_RESOLUTION)).mean(axis=1).max(axis=0)
        return gaps

    def _chances(self, resolutions: Dense, usual: float) -> Dense:
        """The chance that a resolution near the usual one gives each number of clusters."""
        counts = self._counts
        centres = np.log(usual) + constants.GROWTH_WITH_CLUSTERS * np.log(counts / 10)
        centres += constants.GROWTH_WITH_ROWS * np.log(self._size / 1000)

        def below(bounds: Dense) -> Dense:
            shares: Dense = ndtr((np.log(bounds + 1e-9) - centres) / constants.RESOLUTION_DEVIATION)
            return shares

        lower, upper = below(resolutions[..., counts - 1]), below(resolutions[..., counts])
        chances: Dense = (upper - lower).mean(axis=(0, 1))
        return chances

    def _differ_in_detail(self, n_clusters: int) -> bool:
        trial = Trial(self._workspace, self._request, self._profile, n_clusters)
        candidates = self._candidates(n_clusters)
        trial.run(candidates.local()[:3] + candidates.linear()[1:3], SCOUTS)
        return bool(trial.outcomes) and differs_in_detail(trial)
