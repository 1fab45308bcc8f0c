"""Runs methods on one data set under each seed. A method that fails gives its error."""

import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import cache, partial
from inspect import signature
from typing import Any, NamedTuple, cast

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.pipeline import Pipeline

from subspan._compare.methods import Clusterer, Names
from subspan._data.labels import encode_labels
from subspan._fit.request import Request
from subspan._fit.workspace import Workspace
from subspan._model.new_rows import assign_rows
from subspan._protocols import GraphBuilder, Solver
from subspan._select.members import Members
from subspan._select.plan import make_plan
from subspan._table import shown
from subspan._types import Integers


class Runs(NamedTuple):
    """One method's labels of all rows under each seed. There are none if it has an error."""

    labels: list[Integers]
    representation_seconds: float
    affinity_seconds: float
    chosen: str = ""
    error: str = ""


def run_representation(
    seeds: range,
    affinities: dict[Names, GraphBuilder | None],
    members: Members,
    workspace: Workspace | None,
    request: Request,
) -> dict[Names, Runs]:
    """With each of its affinities, which share its solves."""
    run = partial(_run_pair, seeds, members, workspace or Workspace(members.preparer), {})
    return {
        names: _attempt(partial(run, replace(request, affinity=affinity)))
        for names, affinity in affinities.items()
    }


def run_baseline(
    seeds: range, names: Names, clusterer: Clusterer, X: Any, n_clusters: int
) -> dict[Names, Runs]:
    """On X as the caller gave it."""
    return {names: _attempt(partial(_run_clusterer, seeds, clusterer, X, n_clusters))}


def _attempt(run: Callable[[], Runs]) -> Runs:
    try:
        return run()
    except Exception as failure:  # A caller's own stage or clusterer may raise anything.
        return Runs([], np.nan, np.nan, error=f"{type(failure).__name__}: {failure}")


def _run_pair(
    seeds: range,
    members: Members,
    workspace: Workspace,
    chosen_before: dict[str, Solver],
    request: Request,
) -> Runs:
    start, solving = time.perf_counter(), workspace.solver_seconds
    plan = make_plan(workspace, request, members.profile)
    if request.representation is None:
        # A solver that was resized for all rows is a new object, unknown to the workspace.
        solver = plan.recipe.representation
        solver = chosen_before.setdefault(repr(solver), solver)
        plan = plan._replace(recipe=replace(plan.recipe, representation=solver))
    solution = workspace.solution(plan.recipe, plan.size, plan.n_clusters)
    labeller = workspace.labeller(plan.recipe, plan.size, plan.n_clusters, request.self_loops)

    @cache  # A plan with a seed of its own gives the same labels in every run.
    def labels_under(seed: int) -> Integers:
        node_labels = labeller.labels(plan.recipe.effort, seed)
        assignment = assign_rows(
            workspace.preparer, solution.nodes, node_labels, plan.recipe.cut, request.outliers
        )
        return assignment.marked_labels[workspace.preparer.samples.positions]

    first, *others = (seed if plan.seed is None else plan.seed for seed in seeds)
    labels = [labels_under(first)]
    rest = time.perf_counter() - start - (workspace.solver_seconds - solving)
    labels += map(labels_under, others)
    if request.representation is not None and request.affinity is not None:
        return Runs(labels, solution.seconds, rest)
    chosen = plan.recipe.parameters()
    if plan.size < len(workspace.preparer.members):
        chosen["max_samples"] = plan.size
    if plan.seed is not None:
        chosen["random_state"] = plan.seed
    text = shown(", ".join(f"{name}={value!r}" for name, value in chosen.items()))
    return Runs(labels, solution.seconds, rest, text)


def _run_clusterer(seeds: range, clusterer: Clusterer, X: Any, n_clusters: int) -> Runs:
    """Each run gets its own copies of the clusterer and of X."""
    is_estimator = isinstance(clusterer, BaseEstimator)
    parameters = cast(Any, clusterer).get_params() if is_estimator else {}
    seeded = [name for name in parameters if name.rpartition("__")[2] == "random_state"]
    labels: list[Integers] = []
    start, seconds = time.perf_counter(), 0.0
    for seed in seeds:
        if labels and is_estimator and not seeded:
            labels.append(labels[0])
            continue
        model = clone(clusterer, safe=False)
        if is_estimator:
            _ask_for(model.set_params(**dict.fromkeys(seeded, seed)), n_clusters)
        labels.append(encode_labels(model.fit_predict(deepcopy(X)), "Its result", X.shape[0]))
        seconds = seconds or time.perf_counter() - start
    return Runs(labels, seconds, 0.0)


def _ask_for(model: Any, n_clusters: int) -> None:
    """Set the number of clusters, if the model has one and the caller left it at its default."""
    while isinstance(model, Pipeline):
        model = model[-1]
    is_mixture = isinstance(model, GaussianMixture | BayesianGaussianMixture)
    name = "n_components" if is_mixture else "n_clusters"
    declared = signature(type(model)).parameters.get(name)
    if declared is not None and model.get_params()[name] == declared.default:
        model.set_params(**{name: n_clusters})
