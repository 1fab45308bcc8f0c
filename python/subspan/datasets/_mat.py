"""Finds the samples and the labels among a MATLAB file's variables."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from subspan._data.parameters import INTEGER, NONE, check
from subspan._types import Dense, Matrix
from subspan.datasets._folders import files_below
from subspan.datasets._mat_variables import read_variables


def load_mat(
    path: str | PathLike[str],
    variable: str | None = None,
    labels: str | Literal[False] | None = None,
    sample_axis: int | None = None,
) -> tuple[Matrix, NDArray[Any] | None]:
    """Read samples and labels from a MATLAB file of any version.

    Variables are told apart by their shapes, not their names. The labels are the vector of whole
    numbers or strings, with repeats, that is as long as one axis of a matrix, and that axis holds
    the samples. A Hopkins155 sequence gives each point's trajectory.

    Parameters
    ----------
    path : str or path
    variable : str, optional
        The samples' name. Within structs and cells, write ``"obj.X"`` and ``"views{2}"``.
    labels : str or False, optional
        The labels' name, or False to read none.
    sample_axis : int, optional
        0 if the file has samples in rows, 1 if in columns, and -1 for a stack of images along the
        last axis. A file without labels needs it.

    Returns
    -------
    X : ndarray or CSR array of shape (n_samples, n_features)
        In floating point. Images from a stack are flattened row by row.
    y : ndarray of shape (n_samples,), or None
        With the values that the file has.

    Raises
    ------
    ValueError
        If the file is unreadable or ambiguous. The message lists the variables, and names the
        argument that settles it.
    """
    sample_axis = check("sample_axis", sample_axis, INTEGER | NONE)
    file = _MatFile(Path(path))
    if variable is None and labels in (None, "s") and sample_axis is None and file.is_motion():
        return file.trajectories(), file.labels("s")

    vectors = [] if labels is False else file.label_names(labels)
    name = file.sample_name(variable, vectors)
    samples = file.variables[name]
    axes = list(range(samples.ndim))
    if sample_axis is not None:
        if sample_axis not in range(-samples.ndim, samples.ndim):
            file.refuse(f"sample_axis={sample_axis!r} is not an axis of {name!r}")
        axes = [axes[sample_axis]]
    fitting = [v for v in vectors if len(file.labels(v)) in [samples.shape[a] for a in axes]]
    if len(fitting) > 1:
        file.refuse(f"The labels could be any of {fitting}. Name them with the argument labels")
    if vectors and not fitting:
        file.refuse(
            f"The length of {' and '.join(map(repr, vectors))} is not the number of samples in "
            f"{name!r}. Check variable and sample_axis, or pass labels=False"
        )
    y = file.labels(fitting[0]) if fitting else None
    axes = [axis for axis in axes if y is None or samples.shape[axis] == len(y)]
    if len(axes) > 1:
        file.refuse(
            f"Nothing shows which axis of {name!r} holds the samples. Pass sample_axis=0 for "
            "rows, 1 for columns or -1 for the last axis"
        )
    return _in_rows(samples, axes[0]), y


def load_hopkins155(folder: str | PathLike[str]) -> dict[str, tuple[Dense, NDArray[Any]]]:
    """Read every ``*_truth.mat`` below a folder of motion sequences.

    Parameters
    ----------
    folder : str or path

    Returns
    -------
    dict
        From each sequence's name to X, of shape (n_points, 2 * n_frames), and the labels.
    """
    paths = (path for path in files_below(Path(folder)) if path.name.endswith("_truth.mat"))
    sequences = {}
    for path in {(path.name, path.resolve()): path for path in paths}.values():  # Links may meet.
        file, name = _MatFile(path), path.name.removesuffix("_truth.mat")
        if not file.is_motion():
            file.refuse("A motion sequence needs x, of shape 3 x points x frames, and labels s")
        if name in sequences:
            raise ValueError(f"{folder} holds more than one sequence named {name!r}.")
        sequences[name] = file.trajectories(), file.labels("s")
    if not sequences:
        raise ValueError(f"{folder} holds no file named *_truth.mat.")
    return sequences


class _MatFile:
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
        vectors = [name for name, value in self.variables.items() if _long_axes(value) == 1]
        if chosen is not None:
            if chosen not in vectors:
                self.refuse(f"labels={chosen!r} is not a vector in the file")
            return [chosen]
        # Names and indices have no repeats, and measurements are not whole.
        found = {name: self.labels(name) for name in vectors}
        return [n for n, y in found.items() if y.dtype.kind != "f" and len(np.unique(y)) < len(y)]

    def sample_name(self, chosen: str | None, vectors: list[str]) -> str:
        numeric = {n: v for n, v in self.variables.items() if v.dtype.kind != "U"}
        if chosen is not None:
            if chosen not in numeric:
                self.refuse(f"variable={chosen!r} is not a numeric array in the file")
            return chosen
        matrices = [name for name, value in numeric.items() if _long_axes(value) > 1]
        lengths = {len(self.labels(name)) for name in vectors}
        labelled = [name for name in matrices if lengths & set(numeric[name].shape)]
        names = labelled or matrices
        if len(names) != 1:
            cause = f"could be any of {names}" if names else "are in no matrix"
            self.refuse(f"The samples {cause}. Name them with the argument variable")
        return names[0]


def _long_axes(value: Any) -> int:
    return 0 if 0 in value.shape else sum(length > 1 for length in value.shape)


def _in_rows(samples: Any, axis: int) -> Matrix:
    dtype = np.float32 if samples.dtype == np.float32 else np.float64
    if not isinstance(samples, np.ndarray):
        matrix: Matrix = (samples.T if axis else samples).tocsr().astype(dtype)
        return csr_array(matrix)
    rows = np.moveaxis(samples, axis, 0)
    return np.ascontiguousarray(rows.reshape(len(rows), -1), dtype)
