"""Type aliases."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, sparray, spmatrix

type Dense = NDArray[np.floating[Any]]
type Sparse = csr_array[np.floating[Any]]
type Matrix = Dense | Sparse
# Checked samples as the caller holds them: any real type, in any memory order.
type Stored = NDArray[Any] | Sparse
type MatrixLike = ArrayLike | sparray[Any] | spmatrix[Any]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]
type Seed = int | np.random.RandomState | np.random.Generator | None
