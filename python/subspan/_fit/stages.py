"""Turns a name, a built-in stage or a caller's own object into a stage that a fit can use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NoReturn, Protocol, Self, runtime_checkable

import numpy as np
from sklearn.base import clone

from subspan import affinity, representation
from subspan._data.checks import check_coefficients, check_graph
from subspan._data.coefficients import Coefficients, Factored, Selection, SparseRidge
from subspan._protocols import AffinityLike, GraphBuilder, RepresentationLike, Solved, Solver
from subspan._types import Matrix, MatrixLike
from subspan.affinity import SSM, Affinity
from subspan.representation import Representation

REPRESENTATIONS: Mapping[str, Callable[[], Solver]] = {
    name.lower(): vars(representation)[name]
    for name in representation.__all__
    if name != "Representation"
}
AFFINITIES: Mapping[str, Callable[[], GraphBuilder]] = {
    name.lower(): vars(affinity)[name] for name in affinity.__all__ if name != "Affinity"
}


def make_solver(choice: object) -> Solver | None:
    """A representation of the fit's own, or None for "auto"."""
    if isinstance(choice, str) and choice in ("auto", *REPRESENTATIONS):
        return None if choice == "auto" else REPRESENTATIONS[choice]()
    if isinstance(choice, Representation):
        unfitted: Representation = clone(choice)
        return unfitted
    if isinstance(choice, type) or not isinstance(choice, RepresentationLike):
        _refuse("representation", choice, REPRESENTATIONS, "fit")
    return _CallersRepresentation(choice)


def make_graph_builder(choice: object) -> GraphBuilder | None:
    """An affinity of the fit's own, or None for "auto"."""
    if isinstance(choice, str) and choice in ("auto", *AFFINITIES):
        return None if choice == "auto" else AFFINITIES[choice]()
    if isinstance(choice, Affinity) and type(choice).build is Affinity.build:
        unshared: Affinity = clone(choice)
        unshared.check_size(1, sparse_coef=True)
        return unshared
    if isinstance(choice, type) or not isinstance(choice, AffinityLike):
        _refuse("affinity", choice, AFFINITIES, "build")
    return _CallersAffinity(clone(choice, safe=False))


def _refuse(parameter: str, choice: object, names: Mapping[str, object], method: str) -> NoReturn:
    raise ValueError(
        f"{parameter} must be 'auto', one of {sorted(names)} or an instance with a {method} "
        f"method, not {choice!r}."
    )


@runtime_checkable
class _HasCoefficients(Protocol):
    coef_: MatrixLike


@runtime_checkable
class _StatesItsRows(Protocol):
    def prefers_unit_rows(self) -> bool: ...


@runtime_checkable
class _StatesItsAffinity(Protocol):
    def default_affinity(self) -> AffinityLike: ...


@dataclass(frozen=True, eq=False)
class _CallersRepresentation:
    """It gets its own copy of the rows, and what it returns is checked."""

    stage: RepresentationLike

    def check_size(self, n: int, n_features: int, n_used: int) -> bool:
        return True

    def solved(self, X: Matrix) -> Solved:
        stage, n = clone(self.stage, safe=False), X.shape[0]
        stage.fit(X.copy())
        coef = stage.coef_ if isinstance(stage, _HasCoefficients) else None
        if coef is None or np.shape(coef) != (n, n):  # type: ignore[arg-type]
            found = coef if coef is None else np.shape(coef)  # type: ignore[arg-type]
            raise ValueError(
                f"{type(stage).__name__}.fit must set coef_ to a matrix of shape {(n, n)}, not "
                f"{found}."
            )
        return Solved(stage, check_coefficients(coef), False)

    def resized(self, n_tried: int, n: int) -> Self:
        return self

    def is_local(self) -> bool:
        return False

    def default_affinity(self) -> GraphBuilder:
        own = self.stage.default_affinity() if isinstance(self.stage, _StatesItsAffinity) else "ssm"
        return make_graph_builder(own) or SSM()

    def normalizations(self) -> tuple[bool, ...]:
        return (not isinstance(self.stage, _StatesItsRows) or self.stage.prefers_unit_rows(),)

    def as_given(self) -> RepresentationLike:
        return self.stage


@dataclass(frozen=True, eq=False)
class _CallersAffinity:
    """It gets plain matrices, which it is free to change, and what it returns is checked."""

    stage: AffinityLike

    def check_size(self, n: int, sparse_coef: bool) -> None:
        pass

    def selection(self) -> Selection | None:
        return None

    def graph_of(self, coef: Coefficients, X: Matrix, n_clusters: int) -> Matrix:
        plain = coef.toarray() if isinstance(coef, Factored | SparseRidge) else coef.copy()
        graph = check_graph(self.stage.build(plain, X=X.copy(), n_clusters=n_clusters))
        if graph.shape[0] != X.shape[0]:
            raise ValueError(
                f"The stages gave a graph of shape {graph.shape} for {X.shape[0]} samples."
            )
        return graph

    def as_given(self) -> AffinityLike:
        return self.stage
