"""A whole fit: of rows in memory, of an array too large for it, or of a caller's graph."""

from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone

from subspan._answers import labels_in_slabs
from subspan._data import large
from subspan._fit.request import Request
from subspan._fit.workspace import Workspace
from subspan._graph.clusters import GraphClusters
from subspan._model.clusters import Clusters
from subspan._model.compact import Answers, Compact
from subspan._model.diagnostics import Diagnostics
from subspan._model.predictor import Predictor
from subspan._protocols import AffinityLike
from subspan._select.members import find_members
from subspan._select.plan import make_plan
from subspan._table import Table
from subspan._types import Integers, Matrix, Stored


@dataclass(frozen=True, eq=False)
class Fit:
    """The estimator's fitted attributes, and the objects that work out the costly ones.

    Attributes
    ----------
    labels : ndarray or Dask array
        They are the caller's to change, so no answer reads them.
    diagnostics : Diagnostics or GraphClusters
        Of the rows that the fit saw.
    answers : Answers or GraphClusters
        For new rows, or for the ties of new nodes.
    n_rows_read : int, or None if the fit saw every row
    """

    labels: Integers
    n_clusters: int
    sample_indices: Integers
    parameters: dict[str, object]
    candidates: Table
    count_evidence: Table
    is_approximate: bool
    affinity: AffinityLike | None
    diagnostics: Diagnostics | GraphClusters
    answers: Answers | GraphClusters
    n_rows_read: int | None = None

    def of_all_rows(self, wanted: str) -> Diagnostics | GraphClusters:
        """The diagnostics, unless the fit saw only a part of a large array."""
        if self.n_rows_read is not None:
            raise AttributeError(
                f"{wanted} needs every row in the fit, and X was so large that the fit saw only "
                f"{self.n_rows_read:,}. Use predict_proba or score_samples, or pass "
                "max_samples=None."
            )
        return self.diagnostics

    def with_features(self, wanted: str) -> Diagnostics:
        """The diagnostics, unless X was a graph."""
        return _unless_graph(self.diagnostics, wanted)

    def for_rows(self, wanted: str) -> Answers:
        """The answers, unless X was a graph."""
        return _unless_graph(self.answers, wanted)


def _unless_graph[Part](part: Part | GraphClusters, wanted: str) -> Part:
    if isinstance(part, GraphClusters):
        raise AttributeError(
            f"{wanted} needs the samples' features, and with affinity='precomputed' the fit saw "
            "only a graph."
        )
    return part


def fit_rows(X: Stored, request: Request, seed: int) -> Fit:
    """Take checked rows through every step."""
    members = find_members(X, request)
    workspace = Workspace(members.preparer)
    plan = make_plan(workspace, request, members.profile)
    seed = seed if plan.seed is None else plan.seed
    clusters = Clusters(workspace, members, plan, request, seed)

    labels, affinity = clusters.labels(), plan.recipe.affinity.as_given()
    is_subset = plan.size < len(members.preparer.members)
    parameters = plan.recipe.parameters() | {
        "affinity": clone(affinity, safe=False),
        "max_samples": plan.size if is_subset else None,
        "screen": request.screen,
        "random_state": seed,
    }
    if request.n_clusters is None:
        parameters["n_clusters"] = plan.n_clusters
    return Fit(
        labels=labels,
        n_clusters=int(labels.max()) + 1,
        sample_indices=clusters.sample_indices,
        parameters=parameters,
        candidates=plan.candidates,
        count_evidence=plan.count_evidence,
        is_approximate=is_subset or clusters.solved.is_approximate,
        affinity=affinity,
        diagnostics=Diagnostics(clusters),
        answers=Predictor(clusters),
    )


def extend_fit(fit: Fit, X: Any, rows: Integers | None, n_jobs: int | None) -> Fit:
    """From a fit of some rows of an array outside memory, or of all, to a fit of that array.

    If the fit saw only some rows, its compact model labels all, and answers for new rows too.
    """
    if rows is None:
        return replace(fit, labels=large.like_rows_of(X, fit.labels))
    answers = fit.for_rows("fit")
    compact = Compact(answers.model, answers.completion)
    return replace(
        fit,
        labels=labels_in_slabs(compact, X, n_jobs),
        sample_indices=rows[fit.sample_indices],
        parameters=fit.parameters | {"max_samples": fit.parameters["max_samples"] or len(rows)},
        is_approximate=True,
        answers=compact,
        n_rows_read=len(rows),
    )


def fit_graph(ties: Matrix, request: Request, seed: int) -> Fit:
    """Cut a square matrix of checked ties."""
    clusters = GraphClusters(ties, request, seed)
    return Fit(
        labels=clusters.labels.copy(),
        n_clusters=int(clusters.labels.max()) + 1,
        sample_indices=clusters.sample_indices,
        parameters=clusters.parameters,
        candidates=Table(),
        count_evidence=clusters.count_evidence,
        is_approximate=False,
        affinity=None,
        diagnostics=clusters,
        answers=clusters,
    )
