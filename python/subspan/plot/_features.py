"""Figures of the features."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from subspan._data.parameters import COUNT, check
from subspan._estimator import SubspaceClustering
from subspan.plot._images import draw_tiles
from subspan.plot._shared import axes_or_new, plain, stage_attribute


def feature_scores(
    model: Any,
    image_shape: tuple[int, int] | None = None,
    order: str = "C",
    ax: Axes | None = None,
    *,
    feature_names: ArrayLike | None = None,
    count: int = 25,
) -> Axes:
    """SC-UFS's score of each feature.

    Pixels are drawn as an image, and features with names as a ranking of the best. Any others are
    drawn in their own order.

    Parameters
    ----------
    model : fitted SCUFS, or a SubspaceClustering with it
    image_shape : (int, int), optional
        The height and width.
    order : {"C", "F"}, default "C"
        "F" is for images that MATLAB flattened, column by column.
    ax : Axes, optional
    feature_names : array-like of shape (n_features,), optional
        The default is the columns of the DataFrame that the model was fitted on, if it was one.
    count : int, default 25
        The most features in a ranking.
    """
    count = check("count", count, COUNT)
    scores = stage_attribute(model, "feature_scores_", "a fitted SCUFS")
    if image_shape is not None:
        return draw_tiles([scores[None]], image_shape, order, "viridis", "Feature score", ax)
    has_axes = isinstance(model, SubspaceClustering) and model.best_params_["n_components"]
    if feature_names is None and not has_axes:
        feature_names = vars(model).get("feature_names_in_")
    if feature_names is None:
        ax = axes_or_new(ax, (6.4, 3.6))
        ax.plot(scores, "o", markersize=np.clip(60 / np.sqrt(len(scores)), 1, 5))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.set(xlabel="Principal axis" if has_axes else "Feature", ylabel="Feature score")
        return ax

    names = np.asarray(feature_names)
    if names.shape != scores.shape:
        raise ValueError(f"feature_names has the shape {names.shape} for {len(scores)} scores.")
    best = np.argsort(-scores, kind="stable")[:count]
    ax = axes_or_new(ax, (5.6, 1 + 0.2 * len(best)))
    ax.plot(scores[best], range(len(best)), "o")
    ax.grid(axis="y", color="0.9")
    ax.set_yticks(range(len(best)), map(plain, names[best]))
    ax.set(xlabel="Feature score", ylim=(len(best) - 0.4, -0.6))
    return ax
