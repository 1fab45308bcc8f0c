"""Type aliases."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, sparray, spmatrix

Dense: TypeAlias = NDArray[np.floating[Any]]
Sparse: TypeAlias = "csr_array[np.floating[Any]]"
Matrix: TypeAlias = "Dense | Sparse"
# Checked samples as the caller holds them: any real type, in any memory order.
Stored: TypeAlias = "NDArray[Any] | Sparse"
MatrixLike: TypeAlias = "ArrayLike | sparray[Any] | spmatrix[Any]"
Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
