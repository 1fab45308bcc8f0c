"""The methods of a comparison, from the caller's arguments."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

from sklearn.base import ClusterMixin

from subspan._compare.names import Entry, entries, unused
from subspan._estimator import SubspaceClustering
from subspan._fit.stages import AFFINITIES, REPRESENTATIONS, make_graph_builder, make_solver
from subspan._protocols import GraphBuilder, Solver

_REPRESENTATIONS_OF_FU_ET_AL = "lsr", "smr", "lrrsc", "ssc"
_AFFINITIES_OF_FU_ET_AL = "sm", "ssm", "svdm", "ipm"


@runtime_checkable
class Clusterer(Protocol):
    """A baseline."""

    def fit_predict(self, X: Any, /) -> Any: ...


class Names(NamedTuple):
    """A method's columns in a `Comparison`."""

    method: str
    representation: str
    affinity: str


class Pairs(NamedTuple):
    """One representation and the affinities that go with it. None is "auto"."""

    solver: Solver | None
    affinities: dict[Names, GraphBuilder | None]


class Methods(NamedTuple):
    """All that runs on each data set, which is a graph if `takes_graphs`."""

    pairs: list[Pairs]
    baselines: dict[Names, Clusterer]
    takes_graphs: bool


def parse_methods(
    representations: object, affinities: object, baselines: object, options: Mapping[str, Any]
) -> Methods:
    """Check `compare`'s arguments of these names. No two methods get the same label."""
    if affinities is None:
        affinities = "own" if _is(representations, "all") else _AFFINITIES_OF_FU_ET_AL
    if _is(affinities, "all"):
        affinities = [*AFFINITIES]
    seconds, others = entries(affinities), entries(() if baselines is None else baselines)
    if not seconds:
        raise ValueError("affinities is empty.")
    takes_graphs = any(_is(entry.given, "precomputed") for entry in seconds)
    if takes_graphs:
        if len(seconds) > 1 or representations is not None:
            raise ValueError(
                "With affinities='precomputed', X is a graph and has no features, so no "
                "representation or other affinity can be used. Pass other clusterers as baselines."
            )
        model = SubspaceClustering(affinity="precomputed", **options)
        representations, others = (), [seconds[0]._replace(given=model), *others]
    elif representations is None:
        representations = _REPRESENTATIONS_OF_FU_ET_AL
    elif _is(representations, "all"):
        representations = [*sorted(REPRESENTATIONS), "auto"]
    firsts = entries(representations)
    if not firsts and not others:
        raise ValueError("representations is empty.")

    labels: list[str] = []

    def names(label: str, first: str, second: str) -> Names:
        labels.append(unused(label, labels))
        return Names(labels[-1], first, second)

    pairs = []
    for first in firsts:
        solver = _solver(first.given)
        builders = {
            names(_label(first, second), first.name, second.name): _builder(solver, second.given)
            for second in seconds
        }
        pairs.append(Pairs(solver, builders))
    clusterers = {names(e.label, e.name, ""): _clusterer(e.given) for e in others}
    return Methods(pairs, clusterers, takes_graphs)


def _is(given: object, word: str) -> bool:
    return isinstance(given, str) and given == word


def _label(first: Entry, second: Entry) -> str:
    is_alone = second.label == "own" or first.label == second.label == "Auto"
    return first.label if is_alone else f"{first.label} + {second.label}"


def _solver(given: object) -> Solver | None:
    if isinstance(given, ClusterMixin):
        raise ValueError(f"{given!r} is a clusterer, not a representation. Pass it in baselines.")
    return make_solver(given)


def _builder(solver: Solver | None, given: object) -> GraphBuilder | None:
    if _is(given, "own"):
        return None if solver is None else solver.default_affinity()
    return make_graph_builder(given)


def _clusterer(given: object) -> Clusterer:
    if isinstance(given, type) or not isinstance(given, Clusterer):
        raise ValueError(f"baselines must be instances with a fit_predict method, not {given!r}.")
    return given
