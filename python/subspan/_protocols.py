"""What a representation, an affinity and a preparation's frame offer to the steps of a fit."""

from typing import NamedTuple, Protocol, Self, runtime_checkable

from subspan._data.coefficients import Coefficients, Selection
from subspan._types import Dense, Integers, Matrix, MatrixLike


@runtime_checkable
class RepresentationLike(Protocol):
    """A caller's representation. After `fit` it has ``coef_``, of shape (n_samples, n_samples).

    Its result may be dense or sparse, and it gets its own copy of its inputs.
    """

    def fit(self, X: Matrix, /) -> object: ...


@runtime_checkable
class AffinityLike(Protocol):
    """A caller's affinity, which returns a symmetric, non-negative graph.

    Its result may be dense or sparse, and it gets its own copy of its inputs.
    """

    def build(self, coef: Matrix, /, *, X: Matrix, n_clusters: int) -> MatrixLike: ...


class Solved(NamedTuple):
    """A fitted representation as the caller knows it, and its coefficients."""

    stage: RepresentationLike
    coef: Coefficients
    is_approximate: bool


class GraphBuilder(Protocol):
    """An affinity as a fit uses it. `subspan.affinity.Affinity` describes each method."""

    def check_size(self, n: int, sparse_coef: bool) -> None: ...
    def selection(self) -> Selection | None: ...
    def graph_of(self, coef: Coefficients, X: Matrix, n_clusters: int) -> Matrix: ...
    def as_given(self) -> AffinityLike: ...


class Solver(Protocol):
    """A representation as a fit uses it. `subspan.representation.Representation` describes each."""

    def check_size(self, n: int, n_features: int, n_used: int) -> bool: ...
    def solved(self, X: Matrix) -> Solved: ...
    def resized(self, n_tried: int, n: int) -> Self: ...
    def is_local(self) -> bool: ...
    def default_affinity(self) -> GraphBuilder: ...
    def normalizations(self) -> tuple[bool, ...]: ...
    def as_given(self) -> RepresentationLike: ...


class Located(NamedTuple):
    """Rows in a frame: their coordinates, and the length of what those leave out."""

    values: Matrix
    remainders: Dense


class Directions(NamedTuple):
    """Vectors in rows, over some columns or over all. They are zero in any other."""

    values: Dense
    columns: Integers | None


class Frame(Protocol):
    """Coordinates for scaled rows, from which several preparations can be drawn."""

    @property
    def unit(self) -> float:
        """The length, in the scaled rows, of one step of `points`."""

    def locate(self, rows: Matrix) -> Located:
        """The coordinates of some rows, which share no memory with them."""

    def stage_rows(self, values: Matrix, center: bool, n_components: int | None) -> Matrix:
        """Coordinates as a representation gets them, before any scaling to unit length."""

    def points(self, values: Matrix) -> Matrix:
        """Coordinates about the rows' own origin, in a range that can be squared."""

    def to_features(self, vectors: Directions) -> Directions:
        """Directions among the points as directions among the scaled rows."""
