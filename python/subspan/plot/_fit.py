"""Figures of one fit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from subspan._data.arrays import dense, selection
from subspan._data.checks import check_square
from subspan._data.parameters import COUNT, NONE, check
from subspan._types import MatrixLike
from subspan.plot._shared import (
    Clustering,
    axes_or_new,
    check_clustering,
    check_labels,
    graph_of,
    stage_attribute,
)
from subspan.spectral import embed

_MOST_PIXELS = 320
_MOST_BORDERS = 50


def affinity(
    model: Clustering | MatrixLike,
    labels: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The graph with its samples ordered by cluster. Good clusters are blocks on the diagonal.

    A large graph is pooled to 320 pixels a side, each of which shows the mean weight between two
    runs of samples. If X was too large for memory, the graph is that of the rows `sample_indices_`.

    Parameters
    ----------
    model : fitted SubspaceClustering, or a graph of shape (n_samples, n_samples)
    labels : array-like of shape (n_samples,), optional
        The default is the model's. A bare graph without labels keeps its order.
    ax : Axes, optional
    """
    if isinstance(model, BaseEstimator):
        weights, rows, own = graph_of(model)
        given = own if labels is None else check_labels(labels, len(own))
        return affinity(weights, given[rows], ax)
    graph = check_square(model)
    n = graph.shape[0]
    groups = np.zeros(n) if labels is None else check_labels(labels, n)
    pixels = min(n, _MOST_PIXELS)
    pixel_of = np.argsort(groups, kind="stable").argsort() * pixels // n
    pool, counts = selection(pixel_of, pixels), np.bincount(pixel_of)
    image = dense(pool @ graph @ pool.T) / np.outer(counts, counts)

    ax = axes_or_new(ax, (5.6, 4.6))
    top = float(np.quantile(image[image > 0], 0.98)) if (image > 0).any() else 1.0
    drawn = ax.imshow(image, "Blues", norm=PowerNorm(0.5, 0, top), extent=(0, n, n, 0))
    ax.figure.colorbar(drawn, ax=ax, label="Weight", extend="max")
    sizes = np.unique(groups, return_counts=True)[1]
    if 1 < len(sizes) <= _MOST_BORDERS:
        for end, size in zip(sizes.cumsum(), sizes, strict=True):
            corners = end - size * np.array([1, 0, 0, 1, 1])
            ax.plot(corners, np.r_[corners[-1], corners[:-1]], color="tab:orange", linewidth=0.7)
    name = "Samples" if labels is None else "Samples, by cluster"
    ax.set(xlabel=name, ylabel=name, xlim=(0, n), ylim=(n, 0))
    ax.locator_params(nbins=5, integer=True)
    return ax


def eigengap(model: Clustering, count: int | None = None, ax: Axes | None = None) -> Axes:
    """The smallest eigenvalues of the normalised Laplacian. A jump follows the last cluster.

    Parameters
    ----------
    model : fitted SubspaceClustering
    count : int, optional
        How many to show. The default is five more than twice the number of clusters.
    ax : Axes, optional
    """
    check("count", count, COUNT | NONE)
    check_clustering(model)
    k, graph = model.n_clusters_, model.fitted_graph_
    values = 1 - embed(graph, min(count or 2 * k + 5, graph.shape[0]), model.self_loops).values
    ax = axes_or_new(ax, (5.6, 3.6))
    ax.plot(np.arange(len(values)) + 1, values, "o", markersize=4)
    ax.axvline(k + 0.5, color="tab:orange", linestyle="--", label=f"{k} clusters")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Rank", ylabel="Eigenvalue of the Laplacian")
    ax.legend(loc="upper left")
    return ax


def convergence(model: Any, ax: Axes | None = None, label: str | None = None) -> Axes:
    """An iterative representation's objective after each iteration.

    Parameters
    ----------
    model : fitted representation or SubspaceClustering
    ax : Axes, optional
    label : str, optional
        The line's name in a legend.
    """
    history = stage_attribute(model, "objective_history_", "a fitted iterative representation")
    ax = axes_or_new(ax, (5.6, 3.6))
    ax.plot(np.arange(len(history)) + 1, history, ".-" if len(history) < 60 else "-", label=label)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Iteration", ylabel="Objective")
    if 0 < 30 * min(history) < max(history):
        ax.set_yscale("log")
    return ax
