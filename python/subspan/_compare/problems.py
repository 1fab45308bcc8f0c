"""The data sets of a comparison, each checked and made ready for its methods."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from subspan._compare.methods import Methods
from subspan._compare.scorers import Accuracy, Quality, Scorer
from subspan._data.checks import check_stored
from subspan._data.labels import encode_labels
from subspan._estimator import SubspaceClustering
from subspan._fit.request import Request, parse_request
from subspan._fit.workspace import Workspace
from subspan._graph.checks import check_ties
from subspan._protocols import Solver
from subspan._select.granularity import estimate_count
from subspan._select.members import Members, members_by_screen
from subspan._select.profile import Profile


class Problem:
    """What all methods on one data set share.

    Attributes
    ----------
    name : str
    X : matrix
        Checked, and as the caller stores it.
    baseline_X : matrix or DataFrame
        The same, unless the caller gave a table, whose columns a pipeline may pick by name.
    n_clusters : int
    scorer : Accuracy or Quality
    """

    def __init__(
        self, name: str, X: Any, y: Any, count: Any, methods: Methods, options: Mapping[str, Any]
    ) -> None:
        affinity = "precomputed" if methods.takes_graphs else "auto"
        model = SubspaceClustering("auto" if count is None else count, affinity=affinity, **options)
        request, self.name = parse_request(model), name
        self.X = (
            check_ties(X, model, reset=True)
            if methods.takes_graphs
            else check_stored(X, allow_missing=True)
        )
        self.baseline_X = X if hasattr(X, "columns") else self.X
        truth = None if y is None else encode_labels(y, "y", self.X.shape[0])
        if count is None and truth is not None:
            request = replace(request, n_clusters=int(truth.max()) + 1)
        needs_rows = truth is None or request.n_clusters is None
        if methods.takes_graphs and needs_rows:
            raise ValueError(
                "Scores without y, and an estimate of n_clusters, need features. A precomputed "
                "graph has none."
            )

        # As in a fit, junk is by default set aside only where the representation is chosen.
        self._screens_named = request.screen and (model.screen is True or request.outliers)
        screens = {self._screens_named for pairs in methods.pairs if pairs.solver is not None}
        if needs_rows or any(pairs.solver is None for pairs in methods.pairs):
            screens.add(request.screen)
        self._members = members_by_screen(self.X, request, screens) if screens else {}
        self._request = request
        self._shared: Workspace | None = None

        count = request.n_clusters
        if count is None:
            workspace, profile = self._of_the_default()
            count, _ = estimate_count(workspace, request, profile)
        self.n_clusters: int = count
        self.scorer: Scorer = Quality(*self._of_the_default()) if truth is None else Accuracy(truth)

    def start(self, solver: Solver | None) -> tuple[Members, Workspace | None, Request]:
        """What one representation runs on. Without a workspace, it makes and frees its own."""
        request = replace(self._request, n_clusters=self.n_clusters, representation=solver)
        if solver is None:
            return self._members[request.screen], self._shared, request
        return self._members[self._screens_named], None, request

    def _of_the_default(self) -> tuple[Workspace, Profile]:
        """The count, the quality and "auto" solve the same candidates, so they share the solves."""
        members = self._members[self._request.screen]
        self._shared = self._shared or Workspace(members.preparer)
        return self._shared, members.profile


def make_problems(
    X: Any, y: Any, n_clusters: Any, methods: Methods, options: Mapping[str, Any]
) -> list[Problem]:
    """From `compare`'s arguments of these names. An error says which data set is at fault."""
    given = _several(X)
    if given is None:
        if y is None and isinstance(X, tuple) and _is_pair(X):  # As `load_mat` returns it.
            X, y = X
        return [Problem("", X, y, n_clusters, methods, options)]
    if y is not None:
        raise ValueError("With several data sets, each is a pair (X, y), and y is left out.")
    if not given or len({str(name) for name in given}) < len(given):
        raise ValueError("X must hold at least one data set, and their names must differ.")
    counts = n_clusters if isinstance(n_clusters, Mapping) else dict.fromkeys(given, n_clusters)
    if unknown := [name for name in counts if name not in given]:
        raise ValueError(f"n_clusters names {unknown}, but the data sets are {list(given)}.")
    pairs = {name: data if _is_pair(data) else (data, None) for name, data in given.items()}
    unlabelled = [name for name, (_, labels) in pairs.items() if labels is None]
    if 0 < len(unlabelled) < len(pairs):
        raise ValueError(f"All data sets must have labels, or none, but {unlabelled} have none.")
    problems = []
    for name, (samples, labels) in pairs.items():
        try:
            problems.append(Problem(str(name), samples, labels, counts.get(name), methods, options))
        except ValueError as error:
            raise ValueError(f"In the data set {name!r}: {error}") from error
    return problems


def _several(X: Any) -> Mapping[Any, Any] | None:
    if isinstance(X, Mapping) and not issparse(X):  # A DOK matrix is a dict too.
        return X
    is_list_of_pairs = isinstance(X, list | tuple) and len(X) > 0 and all(map(_is_pair, X))
    return {f"Set {i}": pair for i, pair in enumerate(X, 1)} if is_list_of_pairs else None


def _is_pair(data: Any) -> bool:
    return isinstance(data, tuple | list) and len(data) == 2 and np.ndim(data[0]) == 2
