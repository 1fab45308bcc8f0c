"""The samples as points in the plane."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike, NDArray

from subspan._data.labels import encode_labels
from subspan._types import Dense
from subspan.plot._layout import lay_out
from subspan.plot._shared import Clustering, axes_or_new, check_labels, graph_of, plain

_MOST_POINTS = 100_000
_MOST_NAMED_GROUPS = 100
_LEGEND_ROWS, _LONGEST_NAME = 25, 60
_OUTLIER_COLOUR = "0.7"


def scatter(
    model: Clustering,
    labels: ArrayLike | None = None,
    names: Iterable[object] | Mapping[Any, object] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The samples in two dimensions, laid out by t-SNE on the fit's own graph.

    Samples that the graph ties together lie together. The distances between clusters mean little.
    The layout depends on the model alone, and at most 100,000 of its points are drawn. If X was too
    large for memory, they are among the rows `sample_indices_`.

    Beyond 4,000 samples, t-SNE places about 4,000 and the others join their neighbours, so the
    borders look sharper than they are. At most 100 groups are named.

    Parameters
    ----------
    model : fitted SubspaceClustering
    labels : array-like of shape (n_samples,), optional
        What the colours show. The default is the model's labels, and -1 is grey. Floats, such as
        ``model.confidence_``, get a colour bar, unless they are consecutive whole numbers.
    names : sequence or dict, optional
        A name for each label but -1, in their sorted order or by label. A name may be a list of
        words, so ``model.top_features(3)`` serves.
    ax : Axes, optional
    """
    weights, rows, own = graph_of(model)
    values = own if labels is None else check_labels(labels, len(own))
    if values.dtype.kind == "f" and np.all((values % 1 == 0) & (np.abs(values) < 2**31)):
        # MATLAB stores classes as floats. Classes are consecutive, and a gene's counts are not.
        is_run = np.ptp(values) < len(np.unique(values))
        values = values.astype(int) if is_run or names is not None else values
    groups, values = np.unique(values), values[rows]
    n, codes = len(values), np.searchsorted(groups, values)
    is_measure = values.dtype.kind == "f"
    if is_measure and names is not None:
        raise ValueError("names needs labels that are classes, but these have fractions.")
    legend = {} if is_measure else _legend(groups, names)

    # In a random order, no group hides another.
    drawn = np.random.default_rng(0).permutation(n)[:_MOST_POINTS]
    if n <= _MOST_POINTS:
        drawn = drawn[np.argsort(values[drawn] != -1, kind="stable")]
    places = lay_out(weights, encode_labels(own[rows], "labels_"))
    x, y = places[drawn].T
    columns = -(-len(legend) // _LEGEND_ROWS)
    width = columns * (0.6 + 0.065 * max(map(len, legend.values()), default=0))
    ax = axes_or_new(ax, (5.6 + width + is_measure, 5.4))
    style: dict[str, Any] = {
        "s": np.clip(25_000 / len(drawn), 0.8, 36),
        "linewidths": 0,
        "rasterized": len(drawn) > 10_000,
    }
    if is_measure:
        ax.figure.colorbar(ax.scatter(x, y, c=values[drawn], **style), ax=ax)
    else:
        colours, extent = _colours(groups), float(np.ptp(places, axis=0).max())
        ax.scatter(x, y, c=colours[codes[drawn]], **style)
        if len(groups) <= _MOST_NAMED_GROUPS:
            for code in np.unique(codes):
                if groups[code] != -1:
                    _tag(ax, _number(groups, code), places[codes == code], extent)
        if legend:
            dots = [Line2D([], [], color=colours[code], marker="o", ls="") for code in legend]
            where: dict[str, Any] = {
                "loc": "upper left",
                "bbox_to_anchor": (1, 1),
                "ncols": columns,
            }
            ax.legend(
                dots, legend.values(), fontsize="small", frameon=False, handletextpad=0, **where
            )
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax


def _number(groups: NDArray[Any], code: int) -> str:
    """What stands on a group in the picture: its label if that is a number, or else its rank."""
    return str(groups[code] if groups.dtype.kind in "iu" else code)


def _legend(
    groups: NDArray[Any], names: Iterable[object] | Mapping[Any, object] | None
) -> dict[int, str]:
    """The text of each group that needs more than its number, by its position."""
    named = [code for code, group in enumerate(groups) if group != -1]
    if isinstance(names, Mapping):
        texts = [names.get(groups[code], groups[code]) for code in named]
    elif names is not None:
        texts = list(names) if _is_list(names) else [names]
        if len(texts) != len(named):
            raise ValueError(f"names has {len(texts)} entries for {len(named)} groups.")
    else:
        texts = [] if groups.dtype.kind in "iu" else [groups[code] for code in named]
    legend = {}
    for code, name in zip(named, texts if len(groups) <= _MOST_NAMED_GROUPS else [], strict=False):
        text = ", ".join(map(str, name)) if _is_list(name) else str(name)  # type: ignore[call-overload]
        short = text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"
        legend[code] = plain(f"{_number(groups, code)}: {short}")
    return legend | {code: "Outliers" for code, group in enumerate(groups) if group == -1}


def _is_list(name: object) -> bool:
    return isinstance(name, Iterable) and not isinstance(name, str | bytes)


def _colours(groups: NDArray[Any]) -> Dense:
    """A colour for each group. They repeat after 50, and grey is kept for outliers."""
    paired, deep, bright = (
        colormaps[name](np.arange(20)) for name in ("tab20", "tab20b", "tab20c")
    )
    dark, light = np.delete(paired[::2], 7, axis=0), np.delete(paired[1::2], 7, axis=0)
    shades = [part for i in (2, 1, 3) for part in (deep[i::4], bright[i:16:4])]
    palette = np.concatenate([dark, deep[::4], light, *shades])
    is_outlier = np.array([group == -1 for group in groups])
    colours: Dense = palette[(np.cumsum(~is_outlier) - 1) % len(palette)]
    colours[is_outlier] = to_rgba_array(_OUTLIER_COLOUR)
    return colours


def _tag(ax: Axes, text: str, places: Dense, extent: float) -> None:
    """Write on the member nearest to the median, or above it if the text would hide the group."""
    distances = np.abs(places - np.median(places, axis=0)).sum(axis=1)
    is_small = np.median(distances) < 0.015 * extent
    ax.annotate(
        text,
        places[distances.argmin()],
        (0, 9 * is_small),
        textcoords="offset points",
        ha="center",
        va="center",
        size="small",
        weight="bold",
        path_effects=[withStroke(linewidth=2.5, foreground="white")],
    )
