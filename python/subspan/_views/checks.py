"""Checks of a list of views, and the samples that each view has."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.validation import check_array

from subspan._data.checks import check_stored
from subspan._data.parameters import AUTO, check
from subspan._data.scaling import ScalingName
from subspan._fit.request import PREPARATION, Parameters, is_precomputed, parse_request
from subspan._types import Dense, Flags, Integers, MatrixLike, Stored


class View(NamedTuple):
    """`X` has a row for each of the rising samples `present`. It is None if there are none."""

    X: Stored | None
    present: Integers


class Columns(NamedTuple):
    """A view's width, and its features' names if it is a table."""

    width: int
    names: list[object] | None


class Views(NamedTuple):
    """Checked views of `n_samples` samples."""

    items: list[View]
    columns: list[Columns | None]
    n_samples: int


@runtime_checkable
class _Indexed(Protocol):
    """A pandas DataFrame, which is recognised without importing pandas."""

    index: Any
    columns: Any


def check_views(Xs: Sequence[MatrixLike | None]) -> Views:
    """None stands for a view from which every sample is absent."""
    is_stack = isinstance(Xs, np.ndarray) and (Xs.ndim == 3 or (Xs.ndim, Xs.dtype) == (1, object))
    if not (is_stack or isinstance(Xs, list | tuple)) or all(X is None for X in Xs):
        raise ValueError(
            "Xs must be a list of matrices, one for each view, with the same samples in their "
            "rows. For a single matrix, use SubspaceClustering."
        )
    items, columns, lengths = list[View](), list[Columns | None](), dict[int, int]()
    for index, given in enumerate(Xs):
        if given is None:
            items.append(View(None, np.arange(0)))
            columns.append(None)
            continue
        with _naming_view(index):
            X = _as_matrix(given)
            present = np.flatnonzero(~_are_absent(X))
            rows = X if len(present) == X.shape[0] else X[present]
            items.append(
                View(check_stored(rows, allow_missing=True) if len(present) else None, present)
            )
        names = list(given.columns) if hasattr(given, "columns") else None
        columns.append(Columns(X.shape[1], names))
        lengths[index] = X.shape[0]
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"view {index} has {length}" for index, length in lengths.items())
        raise ValueError(
            f"Every view must have the same number of rows, but {found}. Samples go in rows, and "
            "one that is absent from a view takes a row of NaN there."
        )
    _warn_of_other_orders(Xs)
    return Views(items, columns, max(lengths.values()))


def check_same_columns(views: Views, fitted: list[Columns | None]) -> None:
    """Refuse views that are not those of the fit."""
    if len(views.columns) != len(fitted):
        raise ValueError(
            f"The fit saw {len(fitted)} views, but Xs has {len(views.columns)}. Pass None for a "
            "view that is absent."
        )
    for index, (new, old) in enumerate(zip(views.columns, fitted, strict=True)):
        if new and old and new.width != old.width:
            raise ValueError(f"View {index} has {new.width} features, but the fit saw {old.width}.")
        if new and old and new.names and old.names and new.names != old.names:
            raise ValueError(f"View {index} must have the fit's feature names, in the same order.")


def check_any_counts(views: Views, weights: Dense) -> None:
    """Refuse views of which the fit would read none."""
    counted = np.flatnonzero(weights).tolist()
    if all(views.columns[index] is None for index in counted):
        raise ValueError(f"Only the views {counted} have any weight, and Xs has None for each.")


def check_options(
    estimator: Parameters, preparation: object, weights: object, n_views: int
) -> tuple[list[ScalingName | Literal["auto"]], Dense | None]:
    """Each view's scaling, and the weights unless they are to be learned."""
    if is_precomputed(estimator):
        raise ValueError("Views are features, so the affinity cannot be 'precomputed'.")
    parse_request(estimator)
    scalings: list[Any] = (
        [*preparation] if isinstance(preparation, list | tuple) else [preparation] * n_views
    )
    if len(scalings) != n_views:
        raise ValueError(f"preparation has {len(scalings)} entries for {n_views} views.")
    for scaling in scalings:
        check("preparation", scaling, PREPARATION)
    if AUTO.allows(weights):
        return scalings, None
    given = np.asarray(weights)
    is_list = given.shape == (n_views,) and given.dtype.kind in "biuf"
    if not (is_list and np.all(np.isfinite(given) & (given >= 0)) and given.any()):
        raise ValueError(
            f"view_weights must be 'auto' or {n_views} non-negative numbers that are not all zero, "
            f"not {weights!r}."
        )
    return scalings, given.astype(float) / float(given.max())


def _warn_of_other_orders(Xs: Any) -> None:
    """Tables whose rows have the same names in another order are most likely not aligned."""
    tables = [(view, X.index) for view, X in enumerate(Xs) if isinstance(X, _Indexed)]
    for (first, names), (second, others) in pairwise(tables):
        if not names.equals(others) and set(names) == set(others):
            warnings.warn(
                f"Views {first} and {second} have the same index in different orders. Rows are "
                "matched by position, so align them first, for example with DataFrame.reindex.",
                stacklevel=4,
            )


@contextmanager
def _naming_view(index: int) -> Iterator[None]:
    """Say in which view an error arose."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"In view {index}: {error}") from error


def _as_matrix(given: Any) -> Any:
    if isinstance(given, np.ma.MaskedArray) and np.any(given.mask):
        given = np.where(given.mask, np.float32(np.nan), given.data)
    X: Any = check_array(given, "csr", ensure_all_finite=False)
    return X if isinstance(X, np.ndarray) else csr_array(X)


def _are_absent(X: Any) -> Flags:
    """A sparse row is absent if it stores NaN and nothing else."""
    if not isinstance(X, np.ndarray):
        gaps = np.diff(np.append(0, np.cumsum(np.isnan(X.data)))[X.indptr])
        is_absent: Flags = (gaps > 0) & (gaps == np.diff(X.indptr))
        return is_absent
    is_absent = np.isnan(X[:, 0]) if X.dtype.kind == "f" else np.zeros(len(X), bool)
    is_absent[is_absent] = np.isnan(X[is_absent]).all(axis=1)
    return is_absent
