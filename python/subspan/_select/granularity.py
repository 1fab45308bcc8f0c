"""Estimates the number of clusters from the graphs of a few candidates."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from subspan._fit.recipe import Recipe
from subspan._fit.request import Request
from subspan._fit.steps import Graph
from subspan._fit.workspace import Workspace
from subspan._runtime.threads import map_on_threads, run
from subspan._select import constants
from subspan._select.candidates import SCOUTS, Candidates, Family
from subspan._select.crossing import clear_flats
from subspan._select.profile import Profile
from subspan._select.resolution import ResolutionScale
from subspan._select.search import differs_in_detail
from subspan._select.trial import Trial, trial_size
from subspan._table import Table
from subspan._types import Dense, Integers, Matrix, Sparse
from subspan.spectral import cuts

_FEWEST_ROWS_PER_CLUSTER, _FEWEST_NODES_PER_CLUSTER = 5, 4
_USUAL_ROWS_PER_CLUSTER = 20
_GAPS_OF_THE_BULK = 5


class _Evidence(NamedTuple):
    """For each number of clusters. `gaps` is the log of the ratio of resolutions that keep it."""

    gaps: Dense
    scores: Dense


def estimate_count(workspace: Workspace, request: Request, profile: Profile) -> tuple[int, Table]:
    """The likeliest number of clusters within the request's bounds, and the evidence for each."""
    size = trial_size(len(workspace.preparer.members), request, request.max_clusters)
    if size <= request.min_clusters:
        return size if size > 2 else 1, Table()
    counts = _possible_counts(size, request, _FEWEST_ROWS_PER_CLUSTER)
    return _likeliest(counts, _Counter(workspace, request, profile, size, counts).evidence())


def count_by_resolution(graph: Sparse, request: Request) -> tuple[int, Table]:
    """`estimate_count` for one given graph."""
    size = graph.shape[0]
    if size <= request.min_clusters:
        return size if size > 2 else 1, Table()
    counts = _possible_counts(size, request, _FEWEST_NODES_PER_CLUSTER)
    scale = ResolutionScale(counts, size)
    resolutions = scale.resolutions(graph, np.ones(size))[None, None]
    plainness = scale.plainness(resolutions)
    scores = plainness if plainness.max() > 0 else scale.centrality(resolutions)
    return _likeliest(counts, _Evidence(scale.gaps(resolutions), scores))


def count_by_eigenvalues(graph: Matrix, request: Request) -> tuple[int, Table] | None:
    """The number of eigenvalues that stand plainly above a bulk, as in a block model, if any do."""
    counts = _possible_counts(graph.shape[0], request, _FEWEST_NODES_PER_CLUSTER)
    count = min(int(counts[-1]) + 1 + _GAPS_OF_THE_BULK, graph.shape[0])
    steps = -np.diff(run(lambda: cuts.eigenvectors(graph, count)).values)
    gaps, later = steps[counts - 1], np.append(np.maximum.accumulate(steps[::-1])[::-1], np.inf)
    scores = gaps - constants.PLAIN_EIGENGAP * np.minimum(later[counts], 1)
    return _likeliest(counts, _Evidence(gaps, scores)) if scores.max() > 1e-9 else None


def _possible_counts(size: int, request: Request, fewest_members: int) -> Integers:
    most = max(min(request.max_clusters, size // fewest_members), request.min_clusters)
    return np.arange(request.min_clusters, most + 1)


def _likeliest(counts: Integers, evidence: _Evidence) -> tuple[int, Table]:
    rows = zip(counts.tolist(), evidence.gaps.tolist(), evidence.scores.tolist(), strict=True)
    table = Table({"n_clusters": k, "gap": gap, "score": score} for k, gap, score in rows)
    return int(counts[evidence.scores.argmax()]), table


class _Counter:
    """Builds those graphs, and scores each possible number of clusters on them."""

    def __init__(
        self, workspace: Workspace, request: Request, profile: Profile, size: int, counts: Integers
    ) -> None:
        self._workspace, self._request, self._profile = workspace, request, profile
        self._size, self._counts, self._scale = size, counts, ResolutionScale(counts, size)
        self._guess = int(np.clip(size // _USUAL_ROWS_PER_CLUSTER, 2, max(counts[-1], 2)))

    def _candidates(self, n_clusters: int) -> Candidates:
        return Candidates(self._profile, self._request, n_clusters, self._size)

    def evidence(self) -> _Evidence:
        """Prefer a number that holds over a wide range of resolutions, or else a typical one."""
        candidates, solver = self._candidates(self._guess), self._request.representation
        if solver is None:
            exact = self._measure(candidates.exact(), self._resolutions)
            if len(exact) and (parts := self._scale.exact_parts(exact[0, 0])).any():
                return _Evidence(self._scale.gaps(exact), parts)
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
        gaps = self._scale.gaps(np.concatenate([local, linear]) if len(linear) else local)
        # A kernel splits a line into x and −x, so the graph of signed coefficients goes first.
        for some in [linear[:1], local, linear[1:]] if len(linear) else [local]:
            if len(some) and (excess := self._scale.plainness(some)).max() > 0:
                return _Evidence(gaps, excess)
        if solver is None and (count := self._count_flats()):
            return _Evidence(gaps, (self._counts == count).astype(float))
        if solver is not None:
            # The usual resolutions hold for the default's graphs. A sparser one splits far sooner.
            request = replace(self._request, representation=None, affinity=None)
            return _Counter(
                self._workspace, request, self._profile, self._size, self._counts
            ).evidence()
        if len(linear) and not self._profile.is_table:
            in_detail = self._scale.in_detail(linear[-1:])
            if self._differ_in_detail(int(self._counts[in_detail.argmax()])):
                return _Evidence(gaps, in_detail)
        return _Evidence(gaps, self._scale.centrality(local))

    def _count_flats(self) -> int | None:
        """The number of clear flats, if there are any."""
        fewest, most = int(self._counts[0]), int(self._counts[-1])
        limit = min(most + 1, constants.MOST_COUNTED_FLATS)
        if fewest >= limit:
            return None
        clear = clear_flats(
            self._workspace, self._request, self._profile, self._size, fewest, limit
        )
        return clear.found.n_flats if clear and clear.are_fewer_than(limit) else None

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
        return self._scale.resolutions(graph.in_order, graph.nodes.counts[graph.nodes.order])

    def _eigengaps(self, graph: Graph) -> Dense:
        count = min(int(self._counts[-1]), 2 * constants.MOST_MOTION_RANK, len(graph.nodes) - 1) + 1
        values = np.maximum(1 - run(lambda: cuts.eigenvectors(graph.weights, count)).values, 0)
        gaps = np.diff(values) / (values[1:] + constants.EIGENVALUE_FLOOR)
        return np.pad(gaps, (0, self._counts[-1] - len(gaps)))[self._counts - 1]

    def _differ_in_detail(self, n_clusters: int) -> bool:
        trial = Trial(self._workspace, self._request, self._profile, n_clusters)
        candidates = self._candidates(n_clusters)
        trial.run(candidates.local()[:3] + candidates.linear()[1:3], SCOUTS)
        return bool(trial.outcomes) and differs_in_detail(trial)
