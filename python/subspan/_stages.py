"""Makes the first two stages from the estimator's parameters, and chains them."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from subspan import affinity, representation
from subspan._types import Matrix
from subspan.affinity import Affinity
from subspan.representation import Representation


class Recipe(NamedTuple):
    """Everything that the estimator can choose for itself. None is a choice still to be made."""

    representation: Any
    affinity: Any
    normalize: bool | None
    refine: bool | None


def make_representation(choice: Any) -> Any:
    """A representation from a name or an object with `fit`, or None for "auto"."""
    return _make("representation", choice, representation, "fit")


def make_affinity(choice: Any) -> Any:
    """An affinity from a name or an object with `build`, or None for "auto"."""
    return _make("affinity", choice, affinity, "build")


def _make(parameter: str, choice: Any, module: ModuleType, method: str) -> Any:
    classes = {name.lower(): getattr(module, name) for name in module.__all__}
    classes = {name: cls for name, cls in classes.items() if cls not in (Representation, Affinity)}
    if isinstance(choice, str) and choice in ("auto", *classes):
        return None if choice == "auto" else classes[choice]()
    if isinstance(choice, type) or not callable(getattr(choice, method, None)):
        raise ValueError(
            f"{parameter} must be 'auto', one of {sorted(classes)} or an instance with a "
            f"{method} method, not {choice!r}."
        )
    return choice


def check_stages(recipe: Recipe, n: int, d: int) -> None:
    """Refuse bad parameters and sizes before any slow work."""
    if isinstance(recipe.representation, Representation):
        recipe.representation._check(n, d)
    if isinstance(recipe.affinity, Affinity):
        recipe.affinity._check(n, getattr(recipe.representation, "_has_sparse_coef", True))


def coefficients_of(fitted: Any, n: int) -> Any:
    """A fitted representation's coefficients, as its solver left them."""
    name = "compact_coef_" if isinstance(fitted, Representation) else "coef_"
    coef = getattr(fitted, name, None)
    if coef is None or np.shape(coef) != (n, n):
        raise ValueError(
            f"{type(fitted).__name__}.fit must set coef_ to a matrix of shape {(n, n)}, not "
            f"{coef if coef is None else np.shape(coef)}."
        )
    return coef


def build_graph(stage: Any, coef: Any, X: Matrix, n_clusters: int) -> Matrix:
    """An affinity's graph. A user's own gets plain matrices, which it is free to change."""
    if not isinstance(stage, Affinity):
        coef, X = coef.copy() if hasattr(coef, "copy") else coef.toarray(), X.copy()
    graph: Matrix = stage.build(coef, X=X, n_clusters=n_clusters)
    if np.shape(graph) != (X.shape[0],) * 2:
        raise ValueError(
            f"The stages gave a graph of shape {np.shape(graph)} for {X.shape[0]} samples."
        )
    return graph
