"""Checks of a caller's graph, and of the ties of new nodes."""

import warnings

import numpy as np
from sklearn.utils.validation import validate_data

from subspan import _core
from subspan._data.arrays import dense, entries, evenly
from subspan._data.checks import check_matrix
from subspan._runtime.memory import require_memory
from subspan._runtime.threads import run
from subspan._types import Matrix, MatrixLike

_NODES_TO_PROBE, _FEWEST_TO_PROBE = 48, 10


def check_ties(W: MatrixLike, estimator: object, reset: bool) -> Matrix:
    """Return finite, non-negative ties from some nodes, in rows, to those of the fit."""
    ties = check_matrix(W, "the affinity", estimator=estimator)
    if reset and ties.shape[0] != ties.shape[1]:
        raise ValueError(
            f"With affinity='precomputed', X must be a square matrix of ties between the samples, "
            f"but its shape is {ties.shape}."
        )
    if entries(ties).min(initial=0) < 0:
        raise ValueError(
            "Negative values in data passed as a precomputed affinity. A tie is a similarity of "
            "zero or more, so clip the negative ones or take their magnitudes."
        )
    try:
        named = W if hasattr(W, "columns") else ties
        validate_data(estimator, named, reset=reset, skip_check_array=True)
    except ValueError as error:
        advice = "With affinity='precomputed', X needs one column for each fitted sample."
        raise ValueError(f"{error} {advice}") from None
    return ties


def symmetrised(ties: Matrix) -> Matrix:
    """``(W + Wᵀ) / 2`` in a new matrix. As in scikit-learn, it warns if that changes W."""
    n = ties.shape[0]
    if isinstance(ties, np.ndarray):
        require_memory(ties.nbytes, "A symmetric copy of the graph", n, "Pass a sparse graph.")
    weights = run(lambda: _core.sm(ties))
    # Products with a positive vector show asymmetry. It is small, so that no sum overflows.
    probe = ((1.5 + np.sin(np.arange(n) ** 2.0)) / (3 * n)).astype(ties.dtype)
    before, after = run(lambda: (ties @ probe, weights @ probe))
    if np.any(np.abs(before - after) > 1e-3 * after + np.finfo(ties.dtype).tiny):
        message = "The affinity is not symmetric, so it is averaged with its transpose."
        warnings.warn(message, stacklevel=6)
    if _are_distances(weights):
        warnings.warn(
            "The affinity looks like a matrix of distances. It must hold similarities, which are "
            "larger between samples that are alike, such as exp(-distance**2 / width).",
            stacklevel=6,
        )
    return weights


def _are_distances(weights: Matrix) -> bool:
    """Whether the matrix is full but for its diagonal, and its structure has the sign of distances.

    Centred similarities have their largest eigenvalues above zero, and centred distances below.
    """
    n = weights.shape[0]
    if n < _FEWEST_TO_PROBE or 2 * entries(weights).size < n * n or weights.diagonal().any():
        return False
    some = evenly(np.arange(n), _NODES_TO_PROBE)
    block, is_pair = dense(weights[some][:, some], np.float64), ~np.eye(len(some), dtype=bool)
    if np.mean(block[is_pair] > 0) < 0.9:
        return False
    block = block / block.max()
    block = is_pair * (block - block[is_pair].mean())
    block -= block.mean(axis=0)
    values = np.linalg.eigvalsh(block - block.mean(axis=1, keepdims=True))
    return bool(-values[0] > 2 * values[-1] + 1e-6)
