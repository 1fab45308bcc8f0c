"""Labels of any kind as integers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subspan._types import Integers


def label_vector(labels: ArrayLike, name: str, length: int | None = None) -> NDArray[Any]:
    """The labels as a 1-D array that can be sorted, and in which none is missing."""
    values = np.asarray(labels)
    if values.ndim == 2 and 1 in values.shape:  # MATLAB has no 1-D arrays.
        values = values.ravel()
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"{name} must be a non-empty 1-D array, but its shape is {values.shape}.")
    if length is not None and len(values) != length:
        raise ValueError(f"{name} has {len(values)} labels for {length} samples.")
    if isinstance(labels, np.ma.MaskedArray) and np.any(labels.mask):
        raise ValueError(f"{name} has masked entries. Every sample needs a label.")

    kind = values.dtype.kind
    # In a list of strings, NumPy has turned a NaN into the string "nan".
    holds_objects = kind in "OT" or (kind in "SU" and not isinstance(labels, np.ndarray))
    if holds_objects:
        given = np.asarray(labels, dtype=object).ravel()
        is_missing = np.fromiter(map(_is_missing, given), bool, len(given))
    else:
        given = values
        is_missing = ~np.isfinite(values) if kind in "fcmM" else np.zeros(len(values), bool)
    if is_missing.any():
        position = int(is_missing.argmax())
        found = str(given[position]).replace("nan", "NaN")
        raise ValueError(f"{name} has {found} at position {position}. Every sample needs a label.")
    if kind == "O":
        _check_order(values, name)
    return values


def _is_missing(label: Any) -> bool:
    # NaN and NaT differ from themselves, and a comparison with pandas' NA gives NA.
    is_itself = label == label
    return label is None or not (is_itself is True or is_itself is np.True_)


def _check_order(values: NDArray[np.object_], name: str) -> None:
    try:
        sorted(set(values))
    except TypeError as error:
        types = ", ".join(sorted({type(value).__name__ for value in values}))
        raise ValueError(f"{name} must be all numbers or all strings, but has {types}.") from error


def encode_labels(labels: ArrayLike, name: str, length: int | None = None) -> Integers:
    """Labels of any kind as integers from 0."""
    return np.unique(label_vector(labels, name, length), return_inverse=True)[1]


def by_first_appearance(labels: Integers) -> Integers:
    """The same clusters in int32, numbered in the order in which they come. -1 stays -1."""
    n, largest = len(labels), int(labels.max(initial=0))
    if largest > 4 * n:  # A table with a slot for each value would outgrow the labels.
        labels = np.where(labels < 0, -1, np.unique(labels, return_inverse=True)[1])
        largest = n
    # The tables have one spare slot at the end, which is where the label -1 points.
    first, positions = np.full(largest + 2, n), np.arange(n)
    np.minimum.at(first, labels, positions)
    in_order = labels[(first[labels] == positions) & (labels >= 0)]
    numbers = np.full(largest + 2, -1, np.int32)
    numbers[in_order] = np.arange(len(in_order))
    return numbers[labels]


def are_same_clusters(first: Integers, second: Integers) -> bool:
    """Whether two labellings differ only in their numbering."""
    return np.array_equal(by_first_appearance(first), by_first_appearance(second))
