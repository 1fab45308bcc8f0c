"""Labels of any kind as integers."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite

from subspan._types import Integers


def encode_labels(labels: ArrayLike, name: str, length: int | None = None) -> Integers:
    """Labels of any kind as integers from 0."""
    values = np.asarray(labels)
    if values.ndim == 2 and 1 in values.shape:  # MATLAB has no 1-D arrays.
        values = values.ravel()
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"{name} must be a non-empty 1-D array, but its shape is {values.shape}.")
    if length is not None and len(values) != length:
        raise ValueError(f"{name} has {len(values)} labels for {length} samples.")
    assert_all_finite(values, input_name=name)
    return np.unique(values, return_inverse=True)[1]


def by_first_appearance(labels: Integers) -> Integers:
    """The same clusters, numbered in the order in which they come."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    numbers: Integers = first.argsort().argsort().astype(np.int32)[inverse]
    return numbers
