"""What every figure needs."""

from typing import Any, Protocol

from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from subspan._data.labels import label_vector
from subspan._table import shown
from subspan._types import Integers, Matrix


class Clustering(Protocol):
    """A fitted estimator with a graph between all of its samples."""

    labels_: Integers

    @property
    def affinity_matrix_(self) -> Matrix: ...


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").subplots()


def plain(name: object) -> str:
    """A user's name for something, which Matplotlib will not read as maths."""
    return shown(name).replace("$", r"\$")


def fitted(model: object, attribute: str, who_has_it: str) -> Any:
    """An attribute of a fitted representation, or of the one within a fitted estimator."""
    stage = getattr(model, "representation_", model)
    if not hasattr(stage, attribute):
        raise ValueError(f"This {type(stage).__name__} has no {attribute}. Pass {who_has_it}.")
    return getattr(stage, attribute)


def check_labels(labels: ArrayLike, n: int) -> NDArray[Any]:
    """One label for each of n samples."""
    return label_vector(labels, "labels", n)
