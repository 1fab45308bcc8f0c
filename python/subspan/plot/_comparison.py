"""Figures of a comparison."""

import numpy as np
from matplotlib.axes import Axes

from subspan._compare.comparison import Comparison
from subspan.plot._shared import axes_or_new, plain


def heatmap(comparison: Comparison, metric: str | None = None, ax: Axes | None = None) -> Axes:
    """One cell for each pair of a representation and an affinity.

    Parameters
    ----------
    comparison : Comparison
    metric : str, optional
        One of its numeric columns, such as "nmi_mean". The default is `comparison.metric`.
    ax : Axes, optional
    """
    metric = metric or comparison.metric
    rows, columns, values = comparison.grid(metric)
    ax = axes_or_new(ax, (3 + 0.9 * len(columns), 1.5 + 0.5 * len(rows)))
    image = ax.imshow(values, "viridis", aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=_title(metric))
    lowest, highest = image.get_clim()
    for (row, column), value in np.ndenumerate(values):
        is_dark = value < 0.4 * lowest + 0.6 * highest
        text = f"{value:.3f}" if np.isfinite(value) else "failed"
        ax.text(column, row, text, ha="center", va="center", color="white" if is_dark else "black")
    ax.set_yticks(range(len(rows)), map(plain, rows))
    _name_columns(ax, columns)
    ax.set(xlabel="Affinity", ylabel="Representation")
    return ax


def bars(comparison: Comparison, metric: str | None = None, ax: Axes | None = None) -> Axes:
    """Fu et al.'s chart: for each representation, one bar for each affinity.

    A mean has whiskers of one standard deviation over the seeds.

    Parameters
    ----------
    comparison : Comparison
    metric : str, optional
        One of its numeric columns, such as "nmi_mean". The default is `comparison.metric`.
    ax : Axes, optional
    """
    metric = metric or comparison.metric
    rows, columns, values = comparison.grid(metric)
    spread = comparison.grid(metric.replace("_mean", "_std"))[2] if "_mean" in metric else None
    ax = axes_or_new(ax, (max(6, 2 + 0.25 * values.size), 3.8))
    width, groups = 0.8 / len(columns), []
    for index in range(len(columns)):
        places = np.arange(len(rows)) - 0.4 + (index + 0.5) * width
        whiskers = None if spread is None else spread[:, index]
        groups.append(ax.bar(places, values[:, index], width, yerr=whiskers))
        for place in places[np.isnan(values[:, index])]:
            ax.text(place, 0, " failed", rotation=90, ha="center", va="bottom", fontsize="small")
    ax.legend(
        groups, map(plain, columns), title="Affinity", loc="upper left", bbox_to_anchor=(1, 1)
    )
    _name_columns(ax, rows)
    ax.set(xlabel="Representation", ylabel=_title(metric), xlim=(-0.5, len(rows) - 0.5))
    return ax


def _name_columns(ax: Axes, names: list[str]) -> None:
    ax.set_xticks(range(len(names)), map(plain, names))
    if max(map(len, names)) > 9:
        for label in ax.get_xticklabels():
            label.set(rotation=25, horizontalalignment="right")


def _title(metric: str) -> str:
    name, *rest = metric.split("_")
    return ", ".join([name.upper() if name in ("nmi", "ari") else name.capitalize(), *rest])
