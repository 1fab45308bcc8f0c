"""Finds several views of the same samples among a MATLAB file's variables."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from subspan._types import Matrix
from subspan.datasets._mat_file import MatFile, in_rows, long_axes


def read_views(
    file: MatFile,
    variable: str | Sequence[str] | None,
    labels: str | Literal[False] | None,
    sample_axis: int | None,
) -> tuple[list[Matrix], NDArray[Any] | None]:
    """See `load_mat`."""
    vectors = [] if labels is False else file.label_names(labels)
    names = _view_names(file, variable, vectors)
    shapes = {name: file.variables[name].shape for name in names}
    axes = {name: file.sample_axes(name, sample_axis) for name in names}
    lengths = set.intersection(*({shapes[name][axis] for axis in axes[name]} for name in names))
    if not lengths:
        file.refuse(f"The views {names} differ in length. Check variable and sample_axis")
    y = _labels(file, [name for name in vectors if name not in names], lengths)
    lengths = lengths if y is None else {len(y)}

    axes = {name: [axis for axis in axes[name] if shapes[name][axis] in lengths] for name in names}
    # A square view, such as a matrix of links, lies as the others do.
    usual = {found[0] for found in axes.values() if len(found) == 1}
    for name, found in axes.items():
        if len(found) > 1 and not (len(usual) == 1 and usual <= {*found}):
            file.refuse(
                f"Nothing shows which axis of {name!r} holds the samples. Pass sample_axis=0 for "
                "rows or 1 for columns"
            )
    return [
        in_rows(file.variables[name], found[0] if len(found) == 1 else min(usual))
        for name, found in axes.items()
    ], y


def _view_names(file: MatFile, chosen: str | Sequence[str] | None, vectors: list[str]) -> list[str]:
    """The one cell of matrices, or else all the matrices that fit the labels."""
    numeric = {n: v for n, v in file.variables.items() if v.dtype.kind != "U" and 0 not in v.shape}
    if isinstance(chosen, str):
        names = [
            n for n in numeric if n == chosen or (_holder(n) == chosen and _may_be_view(file, n))
        ]
    elif chosen is not None:
        names = [*chosen] if all(name in numeric for name in chosen) else []
    else:
        names = file.matrix_names(vectors)
        holders = [*dict.fromkeys(_holder(name) for name in names if name.endswith("}"))]
        if len(holders) > 1:
            file.refuse(
                f"The views could be any of {holders}. Name them with the argument variable"
            )
        if holders:
            return _view_names(file, holders[0], vectors)
    if not names:
        cause = (
            "No matrix could be a view" if chosen is None else f"variable={chosen!r} names no views"
        )
        file.refuse(cause)
    return names


def _may_be_view(file: MatFile, name: str) -> bool:
    """Beside the matrices, a cell may hold a view of one feature, and a struct its labels."""
    n_axes = long_axes(file.variables[name])
    return n_axes > 1 or (n_axes == 1 and name.endswith("}"))


def _holder(name: str) -> str:
    """The cell or struct that a variable lies in."""
    return re.sub(r"(\{\d+\}|\.?[^.{}]*)$", "", name, count=1)


def _labels(file: MatFile, vectors: list[str], lengths: set[int]) -> NDArray[Any] | None:
    """Many files repeat the labels for each view."""
    fitting = {n: file.labels(n) for n in file.fitting_labels(vectors, lengths, "the views")}
    first = next(iter(fitting.values()), None)
    if first is not None and not all(np.array_equal(y, first) for y in fitting.values()):
        file.refuse(f"The labels could be any of {[*fitting]}. Name them with the argument labels")
    return first
