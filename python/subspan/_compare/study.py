"""Fu et al.'s study as one call: every representation with every affinity."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from tqdm.auto import tqdm

from subspan._compare.comparison import STATISTICS, Comparison
from subspan._data.checks import check_stored
from subspan._data.labels import encode_labels
from subspan._data.parameters import COUNT, FLAG, JOBS, check, draw_seed
from subspan._estimator import SubspaceClustering
from subspan._fit.request import Request, parse_request
from subspan._fit.stages import make_graph_builder, make_solver
from subspan._fit.workspace import Workspace
from subspan._model.new_rows import assign_rows
from subspan._protocols import GraphBuilder
from subspan._runtime.workers import map_on_workers
from subspan._select.granularity import estimate_count
from subspan._select.members import Members, find_members
from subspan._select.plan import make_plan
from subspan._select.profile import Profile
from subspan._select.quality import QualityGraphs
from subspan._table import shown
from subspan._types import Integers, MatrixLike, Seed
from subspan.metrics import clustering_accuracy

_Stage = TypeVar("_Stage")

_AGAINST_LABELS = {
    "accuracy": clustering_accuracy,
    "nmi": normalized_mutual_info_score,
    "ari": adjusted_rand_score,
}


def compare(
    X: MatrixLike,
    y: ArrayLike | None = None,
    n_clusters: int | None = None,
    *,
    representations: object = ("lsr", "smr", "lrrsc", "ssc"),
    affinities: object = ("sm", "ssm", "svdm", "ipm"),
    n_seeds: int = 5,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    verbose: bool = True,
    **options: Any,
) -> Comparison:
    """Cluster X with each pair of a representation and an affinity, under several seeds.

    Each representation is solved once, and each graph's eigenvectors too. A pair that fails is
    reported in its row, and the others go on.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,), optional
        The true classes. Without them, pairs are scored by `subspan.metrics.cluster_quality`.
    n_clusters : int, optional
        The default is the number of classes in y, or else an estimate.
    representations, affinities : sequence or dict
        Whatever `SubspaceClustering` takes, including "auto" and stages of your own. A dict's keys
        name them. The defaults are Fu et al.'s.
    n_seeds : int, default 5
        The seeds are `random_state` and the integers that follow it.
    random_state : int, RandomState or Generator, default 0
    n_jobs : int, optional
        joblib's workers, each of which takes whole representations. By default there is one, and
        it uses all cores, unless `joblib.parallel_config` says otherwise.
    verbose : bool, default True
        Shows a progress bar.
    **options
        Other parameters of `SubspaceClustering`, such as `normalize` and `n_components`.

    Returns
    -------
    Comparison
    """
    n_seeds, n_jobs = check("n_seeds", n_seeds, COUNT), check("n_jobs", n_jobs, JOBS)
    check("verbose", verbose, FLAG)
    if {"representation", "affinity"} & set(options):
        raise ValueError("compare takes its stages as representations and affinities.")
    firsts = _named("representations", representations, make_solver)
    seconds = _named("affinities", affinities, make_graph_builder)
    seeds = range(start := draw_seed(random_state), start + n_seeds)
    model = SubspaceClustering("auto" if n_clusters is None else n_clusters, **options)
    request = parse_request(model)
    checked = check_stored(X)
    truth = None if y is None else encode_labels(y, "y", checked.shape[0])
    if n_clusters is None and truth is not None:
        request = replace(request, n_clusters=int(truth.max()) + 1)
    # As in a fit, junk is by default set aside only where the representation is chosen.
    screens = {
        name: request.screen and (stage is None or model.screen is True or request.outliers)
        for name, stage in firsts.items()
    }
    found = {
        screen: find_members(checked, replace(request, screen=screen))
        for screen in set(screens.values())
    }
    members = found[max(found)]
    if request.n_clusters is None:
        count, _ = estimate_count(Workspace(members.preparer), request, members.profile)
        request = replace(request, n_clusters=count)
    scorer = (
        _Quality(members) if truth is None else _Accuracy(truth, members.preparer.samples.positions)
    )

    tasks = (
        (found[screens[name]], replace(request, representation=stage), seconds, seeds, scorer)
        for name, stage in firsts.items()
    )
    parts = map_on_workers(_rows_of_representation, tasks, n_jobs)
    bar = tqdm(parts, "Representations", len(firsts), disable=not verbose)
    rows = (
        {"representation": name, **row}
        for name, part in zip(firsts, bar, strict=True)
        for row in part
    )
    return Comparison(rows)


def _named(parameter: str, stages: object, make: Callable[[object], _Stage]) -> dict[str, _Stage]:
    if isinstance(stages, Mapping):
        pairs = list(stages.items())
    else:
        listed = (
            stages if isinstance(stages, Iterable) and not isinstance(stages, str) else [stages]
        )
        pairs = [(_name_of(stage), stage) for stage in listed]
    if not pairs:
        raise ValueError(f"{parameter} is empty.")
    named: dict[str, _Stage] = {}
    for name, stage in pairs:
        unique = str(name) if str(name) not in named else f"{name} #{len(named) + 1}"
        named[unique] = make(stage)
    return named


def _name_of(stage: object) -> str:
    has_own_text = isinstance(stage, str) or type(stage).__repr__ is not object.__repr__
    return shown(stage).removesuffix("()") if has_own_text else type(stage).__name__


class _Accuracy:
    """Scores the labels of the distinct rows against the true classes of all rows."""

    metrics = tuple(_AGAINST_LABELS)

    def __init__(self, truth: Integers, positions: Integers) -> None:
        self._truth, self._positions = truth, positions

    def scores(self, labels: Integers) -> list[float]:
        return [score(self._truth, labels[self._positions]) for score in _AGAINST_LABELS.values()]


class _Quality:
    """Scores the labels of the distinct rows without true classes."""

    metrics = ("quality",)

    def __init__(self, members: Members) -> None:
        self._graphs = QualityGraphs(members)

    def scores(self, labels: Integers) -> list[float]:
        return [self._graphs.quality(labels)]


def _rows_of_representation(
    members: Members,
    request: Request,
    affinities: dict[str, GraphBuilder | None],
    seeds: range,
    scorer: _Accuracy | _Quality,
) -> list[dict[str, object]]:
    workspace, rows = Workspace(members.preparer), []
    columns = [f"{metric}_{statistic}" for metric in scorer.metrics for statistic in STATISTICS]
    columns += ["stability", "representation_seconds", "affinity_seconds"]
    for name, affinity in affinities.items():
        row: dict[str, object] = {"affinity": name, **dict.fromkeys(columns, np.nan), "error": ""}
        try:
            row |= _figures_of_pair(
                workspace, members.profile, replace(request, affinity=affinity), seeds, scorer
            )
        except Exception as error:  # A caller's own stage may raise anything.
            row["error"] = f"{type(error).__name__}: {error}"
        rows.append(row)
    return rows


def _figures_of_pair(
    workspace: Workspace,
    profile: Profile,
    request: Request,
    seeds: range,
    scorer: _Accuracy | _Quality,
) -> dict[str, float]:
    start, solving = time.perf_counter(), workspace.solver_seconds
    plan = make_plan(workspace, request, profile)
    solution = workspace.solution(plan.recipe, plan.size, plan.n_clusters)
    labeller = workspace.labeller(plan.recipe, plan.size, plan.n_clusters, request.self_loops)
    is_marked = workspace.preparer.is_set_aside() & request.outliers

    @cache  # A plan with a seed of its own gives the same labels in every run.
    def labels_under(seed: int) -> Integers:
        node_labels = labeller.labels(plan.recipe.effort, seed)
        assignment = assign_rows(workspace.preparer, solution.nodes, node_labels, is_marked)
        return np.where(is_marked, -1, assignment.labels)

    first, *others = (seed if plan.seed is None else plan.seed for seed in seeds)
    runs = [labels_under(first)]
    rest = time.perf_counter() - start - (workspace.solver_seconds - solving)
    runs += [labels_under(seed) for seed in others]
    scores = zip(scorer.metrics, zip(*map(scorer.scores, runs), strict=True), strict=True)
    agreements = [adjusted_rand_score(a, b) for a, b in pairwise(runs)]
    return {
        **{f"{m}_{s}": float(f(v)) for m, v in scores for s, f in STATISTICS.items()},
        "stability": float(np.mean(agreements)) if agreements else np.nan,
        "representation_seconds": solution.seconds,
        "affinity_seconds": rest,
    }
