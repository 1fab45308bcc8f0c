"""The estimator's parameters, checked. What the caller left open is absent."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal, Protocol, TypedDict

from subspan._data.parameters import (
    AUTO,
    COUNT,
    FLAG,
    JOBS,
    NONE,
    SEED,
    WHOLE,
    check_parameters,
    number,
    one_of,
)
from subspan._data.preparation import Preparation
from subspan._data.scaling import SCALING_NAMES, ScalingName
from subspan._fit.recipe import Cut, Recipe
from subspan._fit.stages import make_graph_builder, make_solver
from subspan._protocols import GraphBuilder, Solver

FULL_EFFORT = 20
PREPARATION = one_of("auto", *SCALING_NAMES)

_SEVERAL = number("an integer of at least 2", lambda value: 2 <= value < 2**31, Integral)
_RULES = {
    "n_clusters": COUNT | AUTO,
    "cut": one_of("auto", *dict.fromkeys(cut.value[0] for cut in Cut)),
    "refine": FLAG | AUTO,
    "preparation": PREPARATION,
    "center": FLAG | AUTO,
    "n_components": COUNT | AUTO | NONE,
    "normalize": FLAG | AUTO,
    "screen": FLAG | AUTO,
    "outliers": FLAG,
    "max_samples": COUNT | AUTO | NONE,
    "min_clusters": _SEVERAL,
    "max_clusters": _SEVERAL,
    "self_loops": FLAG,
    "n_init": COUNT | AUTO,
    "random_state": SEED,
    "n_jobs": JOBS,
    "verbose": FLAG | WHOLE,
}


class Parameters(Protocol):
    """What `SubspaceClustering` takes."""

    n_clusters: int | Literal["auto"]
    cut: Literal["auto", "normalized", "modularity", "compact", "flat"]
    refine: bool | Literal["auto"]
    preparation: ScalingName | Literal["auto"]
    center: bool | Literal["auto"]
    n_components: int | Literal["auto"] | None
    normalize: bool | Literal["auto"]
    screen: bool | Literal["auto"]
    outliers: bool
    max_samples: int | Literal["auto"] | None
    min_clusters: int
    max_clusters: int
    self_loops: bool
    n_init: int | Literal["auto"]

    @property
    def representation(self) -> object: ...
    @property
    def affinity(self) -> object: ...


class FixedPreparation(TypedDict, total=False):
    """The fields of a `Preparation` that the caller has set."""

    scaling: ScalingName
    center: bool
    n_components: int | None
    normalize: bool


@dataclass(frozen=True)
class Request:
    """What a fit is asked for. A field that is None is still to be chosen.

    `cuts` lists the cuts that are allowed. With `local_only`, an open representation is chosen
    among those that express a sample through its nearest neighbours.
    """

    n_clusters: int | None
    representation: Solver | None
    affinity: GraphBuilder | None
    cuts: tuple[Cut, ...]
    preparation: FixedPreparation
    screen: bool
    outliers: bool
    max_samples: int | Literal["auto"] | None
    min_clusters: int
    max_clusters: int
    self_loops: bool
    effort: int | None
    local_only: bool = False

    def applied_to(self, recipe: Recipe) -> Recipe:
        """The recipe, with all that the caller has fixed in place of its own choices."""
        preparation = recipe.preparation
        if self.preparation.get("normalize") is False and preparation.scaling == "unit":
            preparation = replace(preparation, scaling=None)
        cut = recipe.cut if recipe.cut in self.cuts else self.cuts[0]
        if self.affinity and self.affinity.selection() is None and Cut.SPECTRAL in self.cuts:
            cut = Cut.SPECTRAL  # The other cuts are made for sparse graphs.
        return Recipe(
            replace(preparation, **self.preparation) if self.preparation else preparation,
            self.representation or recipe.representation,
            self.affinity or recipe.affinity,
            cut,
            recipe.effort,
        )

    def plain_recipe(self, solver: Solver) -> Recipe:
        """A method with its own affinity and the spectral step, under the caller's choices."""
        preparation = Preparation(normalize=solver.normalizations()[0])
        ending = solver.default_affinity(), Cut.SPECTRAL, self.effort or FULL_EFFORT
        return self.applied_to(Recipe(preparation, solver, *ending))


def is_precomputed(given: Parameters) -> bool:
    """Whether X is a graph."""
    return isinstance(given.affinity, str) and given.affinity == "precomputed"


def _refuse_steps_on_features(given: Parameters) -> None:
    is_asked_for = {
        "representation": make_solver(given.representation) is not None,
        f"cut={given.cut!r}": given.cut in ("compact", "flat"),
        "preparation": given.preparation not in ("auto", None),
        "center": given.center not in ("auto", False),
        "normalize": given.normalize not in ("auto", False),
        "screen": given.screen not in ("auto", False),
        "max_samples": given.max_samples not in ("auto", None),
    }
    if names := [name for name, is_set in is_asked_for.items() if is_set]:
        raise ValueError(
            f"With affinity='precomputed', X is a graph and has no features, so "
            f"{' and '.join(names)} cannot be used."
        )


def parse_request(given: Parameters) -> Request:
    """Check an estimator's parameters."""
    check_parameters(given, _RULES)
    if given.n_clusters == "auto" and given.min_clusters > given.max_clusters:
        raise ValueError(
            f"min_clusters={given.min_clusters} is more than max_clusters={given.max_clusters}."
        )
    if is_precomputed(given):
        _refuse_steps_on_features(given)
    cuts = [cut for cut in Cut if given.cut in ("auto", cut.value[0])]
    solver = make_solver(given.representation)
    fixed: FixedPreparation = {}
    if given.preparation != "auto":
        fixed["scaling"] = given.preparation
    if given.center != "auto":
        fixed["center"] = given.center
    if given.n_components != "auto":
        fixed["n_components"] = given.n_components
    if given.normalize != "auto":
        fixed["normalize"] = given.normalize
    return Request(
        n_clusters=None if given.n_clusters == "auto" else given.n_clusters,
        representation=solver,
        affinity=None if is_precomputed(given) else make_graph_builder(given.affinity),
        cuts=tuple([cut for cut in cuts if given.refine in ("auto", cut.value[1])] or cuts),
        preparation=fixed,
        screen=given.outliers or solver is None if given.screen == "auto" else given.screen,
        outliers=given.outliers,
        max_samples=given.max_samples,
        min_clusters=given.min_clusters,
        max_clusters=given.max_clusters,
        self_loops=given.self_loops,
        effort=None if given.n_init == "auto" else given.n_init,
    )


def open_request() -> Request:
    """A request that leaves every choice open."""
    return Request(
        n_clusters=None,
        representation=None,
        affinity=None,
        cuts=tuple(Cut),
        preparation={},
        screen=True,
        outliers=False,
        max_samples="auto",
        min_clusters=2,
        max_clusters=2,
        self_loops=False,
        effort=None,
    )
