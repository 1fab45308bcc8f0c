"""What a MATLAB file's variables may be, by their shapes and values."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from subspan._types import Dense, Matrix
from subspan.datasets._mat_variables import read_variables


class MatFile:
    """A file's variables, and which of them may be samples or labels."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.variables = read_variables(path)

    def refuse(self, cause: str) -> NoReturn:
        held = ", ".join(
            f"{name} ({' x '.join(map(str, value.shape))}{', sparse' * issparse(value)})"
            for name, value in self.variables.items()
        )
        raise ValueError(f"{cause}. {self.path} holds: {held or 'no arrays'}.")

    def is_motion(self) -> bool:
        shape = np.shape(self.variables.get("x", ()))
        has_points = len(shape) == 3 and shape[0] == 3
        return has_points and np.size(self.variables.get("s", ())) == shape[1]

    def trajectories(self) -> Dense:
        """Each point's image coordinates, frame after frame."""
        x = self.variables["x"]
        points: Dense = x[:2].transpose(1, 2, 0).reshape(x.shape[1], -1).astype(float)
        return points

    def labels(self, name: str) -> NDArray[Any]:
        value = self.variables[name]
        vector: NDArray[Any] = np.ravel(value if isinstance(value, np.ndarray) else value.toarray())
        if vector.dtype.kind == "U":
            return np.char.rstrip(vector)  # MATLAB pads the rows of a char matrix.
        is_whole = np.all((np.abs(vector.astype(float)) < 2**53) & (np.round(vector) == vector))
        return vector.astype(np.int64) if is_whole else vector

    def label_names(self, chosen: str | None) -> list[str]:
        vectors = [name for name, value in self.variables.items() if long_axes(value) == 1]
        if chosen is not None:
            if chosen not in vectors:
                self.refuse(f"labels={chosen!r} is not a vector in the file")
            return [chosen]
        # Names and indices have no repeats, and measurements are not whole.
        found = {name: self.labels(name) for name in vectors}
        return [n for n, y in found.items() if y.dtype.kind != "f" and len(np.unique(y)) < len(y)]

    def fitting_labels(self, vectors: list[str], lengths: Collection[int], owner: str) -> list[str]:
        """Those of the vectors that have one of these lengths, which are those of `owner`."""
        fitting = [name for name in vectors if len(self.labels(name)) in lengths]
        if vectors and not fitting:
            self.refuse(
                f"The length of {' and '.join(map(repr, vectors))} is not the number of samples in "
                f"{owner}. Check variable and sample_axis, or pass labels=False"
            )
        return fitting

    def matrix_names(self, vectors: list[str]) -> list[str]:
        """The numeric matrices with an axis as long as one of the vectors, or else all of them."""
        lengths = {len(self.labels(name)) for name in vectors}
        shapes = {
            name: value.shape
            for name, value in self.variables.items()
            if value.dtype.kind != "U" and long_axes(value) > 1
        }
        return [name for name, shape in shapes.items() if lengths & {*shape}] or [*shapes]

    def sample_axes(self, name: str, chosen: int | None) -> list[int]:
        """The axes of a variable along which the samples may lie."""
        n_axes = self.variables[name].ndim
        if chosen is None:
            return [*range(n_axes)]
        if chosen not in range(-n_axes, n_axes):
            self.refuse(f"sample_axis={chosen!r} is not an axis of {name!r}")
        return [chosen % n_axes]


def long_axes(value: Any) -> int:
    """1 for a vector and 2 for a matrix, whatever axes of length one it has."""
    return 0 if 0 in value.shape else sum(length > 1 for length in value.shape)


def in_rows(samples: Any, axis: int) -> Matrix:
    """In floating point, with the given axis first and all others flattened."""
    dtype = np.float32 if samples.dtype == np.float32 else np.float64
    if not isinstance(samples, np.ndarray):
        matrix: Matrix = (samples.T if axis else samples).tocsr().astype(dtype)
        return csr_array(matrix)
    rows = np.moveaxis(samples, axis, 0)
    return np.ascontiguousarray(rows.reshape(len(rows), -1), dtype)
