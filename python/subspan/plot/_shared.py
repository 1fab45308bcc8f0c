"""What every figure needs."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from subspan._data.labels import label_vector
from subspan._estimator import SubspaceClustering
from subspan._multiview import MultiViewSubspaceClustering
from subspan._table import shown
from subspan._types import Integers, Matrix

type Clustering = SubspaceClustering | MultiViewSubspaceClustering


class ModelGraph(NamedTuple):
    """A graph between the samples `rows`, and the labels of all samples, in memory."""

    weights: Matrix
    rows: Integers | slice
    labels: Integers


def check_clustering(model: object) -> None:
    """Refuse anything but a fitted estimator of ours, since nothing else has a graph."""
    if not isinstance(model, SubspaceClustering | MultiViewSubspaceClustering):
        raise ValueError(
            f"A {type(model).__name__} has no graph to draw. Pass a fitted SubspaceClustering or "
            "MultiViewSubspaceClustering."
        )
    check_is_fitted(model, "labels_")


def graph_of(model: Clustering) -> ModelGraph:
    """The graph of all samples, or of those that were fitted if X was too large for memory."""
    check_clustering(model)
    labels = np.asarray(model.labels_)
    try:
        return ModelGraph(model.affinity_matrix_, slice(None), labels)
    except AttributeError:
        return ModelGraph(model.fitted_graph_, model.sample_indices_, labels)


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").subplots()


def plain(name: object) -> str:
    """A user's name for something, which Matplotlib will not read as maths."""
    return shown(name).replace("$", r"\$")


def stage_attribute(model: object, attribute: str, who_has_it: str) -> Any:
    """An attribute of a fitted representation, or of the one within a fitted estimator."""
    stage = model.representation_ if isinstance(model, SubspaceClustering) else model
    if not hasattr(stage, attribute):
        raise ValueError(f"This {type(stage).__name__} has no {attribute}. Pass {who_has_it}.")
    return getattr(stage, attribute)


def check_labels(labels: ArrayLike, n: int) -> NDArray[Any]:
    """One label for each of n samples."""
    return label_vector(labels, "labels", n)
