"""The axes on which several views' coordinates are joined."""

from collections.abc import Sequence

import numpy as np
from scipy.fft import dct
from scipy.linalg import eigh

from subspan import _core
from subspan._data.preparation import SHARED_AXES
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._types import Dense


def shared_axes(blocks: Sequence[Dense]) -> Dense:
    """In columns, the directions along which sparse views vary together, each times its strength.

    Most of a document's variance is the accident of which words it uses, and another view of it has
    other accidents. So these are the leading eigenvectors of the joint covariance, with each view's
    own block scaled down. An absent view adds nothing to a sample's coordinates on them.
    """
    rows = np.hstack(blocks)
    covariance = run(lambda: rows.T @ rows)
    views = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    covariance[views[:, None] == views] *= constants.OWN_COVARIANCE
    leading = max(len(views) - constants.TEXT_AXES, 0), len(views) - 1
    strengths, vectors = run(lambda: eigh(covariance, subset_by_index=leading))
    axes: Dense = (vectors * np.maximum(strengths, 0) / (strengths[-1] or 1)).astype(np.float32)
    return axes


def joint_axes(rows: Dense) -> Dense:
    """In columns, orthonormal axes that span the leading principal directions of some rows.

    Their signs follow the rows' skew, so they do not depend on the order of the views. They are
    then mixed, so that no column stands out as if it had another unit.
    """
    count = min(SHARED_AXES, *rows.shape)
    axes = run(lambda: _core.principal_axes(rows.astype(float), count)).axes.T
    if axes.size == 0:
        return np.eye(rows.shape[1], 1, dtype=np.float32)
    scores = run(lambda: rows @ axes)
    axes = axes * np.where(np.sum(scores * np.abs(scores), axis=0) < 0, -1, 1)
    return np.ascontiguousarray(dct(axes, 4, norm="ortho"), np.float32)
