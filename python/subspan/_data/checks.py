"""Checks of matrices, and their conversion to the layouts that the core reads."""

import math
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix
from sklearn.utils.validation import check_array, validate_data

from subspan._data.arrays import dense, entries
from subspan._data.coefficients import Coefficients, Factored, SparseRidge
from subspan._runtime.threads import run
from subspan._types import Matrix, MatrixLike, Sparse, Stored

_LAYOUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "order": "C"}


def check_stored(
    X: MatrixLike, estimator: object = None, reset: bool = True, allow_missing: bool = False
) -> Stored:
    """Return finite samples: a dense array as it is stored, with no copy, or else CSR.

    An estimator records or checks their features. With `allow_missing`, NaN passes, and a masked
    entry becomes NaN.
    """
    checked: Any = X
    if not _is_clean(X):
        _refuse_other_containers(X)
        checked = _with_nan_for_mask(X) if allow_missing else X
        _refuse_masked(checked, "X")
        rules: dict[str, Any] = {
            "ensure_all_finite": "allow-nan" if allow_missing else True,
            "input_name": "X",
            "estimator": estimator,
        }
        given, checked = checked, check_array(checked, "csr", **rules)
        if checked.dtype.kind not in "biuf" or checked.dtype.itemsize > 8:
            checked = check_array(given, "csr", dtype=np.float64, **rules)
    if estimator is not None:
        validate_data(
            estimator, X if hasattr(X, "columns") else checked, reset=reset, skip_check_array=True
        )
    return checked if isinstance(checked, np.ndarray) else _canonical(checked)


def check_samples(X: MatrixLike, estimator: object = None) -> Matrix:
    """Return X as a finite row-major or CSR matrix. An estimator records its features."""
    stored = check_stored(X, estimator)
    if not isinstance(stored, np.ndarray):
        return stored
    return np.require(
        stored, np.float32 if stored.dtype == np.float32 else np.float64, ["A", "C", "E"]
    )


def check_matrix(matrix: object, name: str, **options: Any) -> Matrix:
    """Return a finite row-major or CSR matrix."""
    _refuse_masked(matrix, name)
    checked = check_array(matrix, input_name=name, **_LAYOUT, **options)
    if isinstance(checked, np.ndarray):
        return np.require(checked, requirements=["A", "C", "E"])
    return _canonical(checked)


def _is_clean(X: Any) -> bool:
    """Whether X plainly passes scikit-learn's check, which takes longer than a small fit's step."""
    if type(X) not in (np.ndarray, csr_array, csr_matrix) or X.ndim != 2 or X.size == 0:
        return False
    values, kind = entries(X), X.dtype.kind
    if kind not in "biuf" or X.dtype.itemsize > 8:
        return False
    return kind != "f" or (math.isfinite(values.min()) and math.isfinite(values.max()))


@runtime_checkable
class _AnnotatedData(Protocol):
    obs_names: object
    var_names: object


def _refuse_other_containers(X: object) -> None:
    if isinstance(X, _AnnotatedData):
        raise ValueError(
            "X is an AnnData object. Pass its matrix, adata.X, or a layer such as "
            "adata.layers['counts']. adata.to_df() also brings the names of the genes."
        )
    if isinstance(X, list | tuple) and len(X) and len(getattr(X[0], "shape", ())) == 2:
        raise ValueError(
            f"X is a list of {len(X)} matrices. For several views of the same samples, use "
            "MultiViewSubspaceClustering. If each matrix is one sample, flatten it to a row."
        )


def _with_nan_for_mask(X: MatrixLike) -> MatrixLike:
    if not isinstance(X, np.ma.MaskedArray) or not np.any(X.mask):
        return X
    floats: NDArray[Any] = np.array(X.data, np.result_type(X.dtype, np.float32))
    floats[X.mask] = np.nan
    return floats


def _refuse_masked(matrix: object, name: str) -> None:
    if isinstance(matrix, np.ma.MaskedArray) and np.any(matrix.mask):
        raise ValueError(
            f"{name} has masked entries, which only SubspaceClustering and compare accept. Fill "
            "them first, for example with SubspaceClustering.impute."
        )


def check_square(graph: object) -> Matrix:
    """Return a finite, square affinity."""
    weights = check_matrix(graph, "the affinity")
    if weights.shape[0] != weights.shape[1]:
        raise ValueError(f"The affinity must be square, but its shape is {weights.shape}.")
    return weights


def check_graph(graph: object) -> Matrix:
    """Return a finite, symmetric affinity with no negative weight."""
    weights = check_square(graph)
    if entries(weights).min(initial=0) < 0:
        raise ValueError("The affinity has negative weights.")
    # Two products with a positive vector show asymmetry without a transposed copy.
    probe = (1.5 + np.sin(np.arange(weights.shape[0]) ** 2.0)).astype(weights.dtype)
    if not np.allclose(*run(lambda: (weights @ probe, probe @ weights)), rtol=1e-3, atol=1e-30):
        raise ValueError("The affinity is not symmetric.")
    return weights


def check_coefficients(coef: MatrixLike | Coefficients) -> Coefficients:
    """Return square, finite coefficients."""
    if isinstance(coef, SparseRidge):
        return coef
    checked: Coefficients
    if isinstance(coef, Factored):
        left = dense(check_matrix(coef.left, "coef.left", ensure_min_features=0))
        right = dense(check_matrix(coef.right, "coef.right", ensure_min_features=0))
        if left.shape != right.shape:
            raise ValueError(f"coef's factors differ in shape: {left.shape} and {right.shape}.")
        checked = Factored(left, right.astype(left.dtype, copy=False), bool(coef.zero_diagonal))
    else:
        checked = check_matrix(coef, "coef")
    if checked.shape[0] != checked.shape[1]:
        raise ValueError(f"coef must be square, but its shape is {checked.shape}.")
    return checked


def _canonical(matrix: Any) -> Sparse:
    if max(matrix.nnz, *matrix.shape) >= 2**31:
        raise ValueError("A sparse matrix must have fewer than 2**31 rows, columns and entries.")
    # astype copies, so putting the entries in order leaves the caller's matrix alone.
    arrays = (matrix.data.astype(float), *(a.astype("i4") for a in (matrix.indices, matrix.indptr)))
    copy: Sparse = csr_array(arrays, shape=matrix.shape)
    copy.check_format()
    copy.sum_duplicates()
    copy.eliminate_zeros()
    return copy
