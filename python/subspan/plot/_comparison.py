"""Figures of a comparison."""

import numpy as np
from matplotlib.axes import Axes

from subspan._compare.comparison import Comparison, title
from subspan._compare.names import label_of
from subspan._types import Dense
from subspan.plot._shared import axes_or_new, plain


def heatmap(comparison: Comparison, metric: str | None = None, ax: Axes | None = None) -> Axes:
    """One cell for each representation with each affinity, or each method on each data set.

    Parameters
    ----------
    comparison : Comparison
    metric : str, optional
        One of its numeric columns, such as "nmi_mean". The default is `comparison.metric`.
    ax : Axes, optional
    """
    metric = metric or comparison.metric
    rows, columns, values = _grid(comparison, metric)
    down, across = _axis_titles(comparison)
    ax = axes_or_new(ax, (3 + 0.9 * len(columns), 1.5 + 0.5 * len(rows)))
    image = ax.imshow(values, "viridis", aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=title(metric))
    lowest, highest = image.get_clim()
    for (row, column), value in np.ndenumerate(values):
        is_dark = value < 0.4 * lowest + 0.6 * highest
        text = f"{value:.3f}" if np.isfinite(value) else "failed"
        ax.text(column, row, text, ha="center", va="center", color="white" if is_dark else "black")
    ax.set_yticks(range(len(rows)), map(plain, rows))
    _name_columns(ax, columns)
    ax.set(xlabel=across, ylabel=down)
    return ax


def bars(comparison: Comparison, metric: str | None = None, ax: Axes | None = None) -> Axes:
    """Fu et al.'s chart: for each representation, one bar for each affinity.

    With baselines or several data sets, each method has one bar for each data set. A mean has
    whiskers of one standard deviation over the seeds.

    Parameters
    ----------
    comparison : Comparison
    metric : str, optional
        One of its numeric columns, such as "nmi_mean". The default is `comparison.metric`.
    ax : Axes, optional
    """
    metric = metric or comparison.metric
    rows, columns, values = _grid(comparison, metric)
    down, across = _axis_titles(comparison)
    spread = comparison.grid(metric.replace("_mean", "_std"))[2] if "_mean" in metric else None
    ax = axes_or_new(ax, (max(6, 2 + 0.25 * values.size), 3.8))
    width, groups = 0.8 / len(columns), []
    for index in range(len(columns)):
        places = np.arange(len(rows)) - 0.4 + (index + 0.5) * width
        whiskers = None if spread is None else spread[:, index]
        groups.append(ax.bar(places, values[:, index], width, yerr=whiskers))
        for place in places[np.isnan(values[:, index])]:
            ax.text(place, 0, " failed", rotation=90, ha="center", va="bottom", fontsize="small")
    if any(columns):
        ax.legend(
            groups, map(plain, columns), title=across, loc="upper left", bbox_to_anchor=(1, 1)
        )
    _name_columns(ax, rows)
    ax.set(xlabel=down, ylabel=title(metric), xlim=(-0.5, len(rows) - 0.5))
    return ax


def _grid(comparison: Comparison, metric: str) -> tuple[list[str], list[str], Dense]:
    rows, columns, values = comparison.grid(metric)
    if comparison.is_crossed:
        return [*map(label_of, rows)], [*map(label_of, columns)], values
    return rows, columns, values


def _axis_titles(comparison: Comparison) -> tuple[str, str]:
    return ("Representation", "Affinity") if comparison.is_crossed else ("Method", "Data set")


def _name_columns(ax: Axes, names: list[str]) -> None:
    ax.set_xticks(range(len(names)), map(plain, names))
    if max(map(len, names)) > 9:
        for label in ax.get_xticklabels():
            label.set(rotation=25, horizontalalignment="right")
