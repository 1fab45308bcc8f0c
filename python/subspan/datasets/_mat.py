"""Finds the samples and the labels among a MATLAB file's variables."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

from numpy.typing import NDArray

from subspan._data.parameters import FLAG, INTEGER, NONE, check
from subspan._types import Dense, Matrix
from subspan.datasets._folders import files_below
from subspan.datasets._mat_file import MatFile, in_rows
from subspan.datasets._mat_views import read_views


@overload
def load_mat(
    path: str | PathLike[str],
    variable: str | None = None,
    labels: str | Literal[False] | None = None,
    sample_axis: int | None = None,
    *,
    views: Literal[False] = False,
) -> tuple[Matrix, NDArray[Any] | None]: ...
@overload
def load_mat(
    path: str | PathLike[str],
    variable: str | Sequence[str] | None = None,
    labels: str | Literal[False] | None = None,
    sample_axis: int | None = None,
    *,
    views: Literal[True],
) -> tuple[list[Matrix], NDArray[Any] | None]: ...
def load_mat(
    path: str | PathLike[str],
    variable: str | Sequence[str] | None = None,
    labels: str | Literal[False] | None = None,
    sample_axis: int | None = None,
    *,
    views: bool = False,
) -> tuple[Matrix | list[Matrix], NDArray[Any] | None]:
    """Read samples and labels from a MATLAB file of any version.

    Variables are told apart by their shapes, not their names. The labels are the vector of whole
    numbers or strings, with repeats, that is as long as one axis of a matrix, and that axis holds
    the samples. A Hopkins155 sequence gives each point's trajectory. Structs, cells, sparse
    matrices and image stacks are read, but tables, ``string`` arrays and complex numbers are not.

    Parameters
    ----------
    path : str or path
    variable : str, optional
        The samples' name. Within structs and cells, write ``"obj.X"`` and ``"views{2}"``. With
        `views`, it names the cell or struct that holds them, or is a list of their names.
    labels : str or False, optional
        The labels' name, or False to read none.
    sample_axis : int, optional
        0 if the file has samples in rows, 1 if in columns, and -1 for a stack of images along the
        last axis. A file without labels needs it.
    views : bool, default False
        Reads several views of the same samples, for `subspan.MultiViewSubspaceClustering`. They are
        the matrices of a cell, or else all that fit the labels.

    Returns
    -------
    X : ndarray or CSR array of shape (n_samples, n_features)
        In floating point. Images from a stack are flattened row by row. With `views`, a list of
        such matrices.
    y : ndarray of shape (n_samples,), or None
        With the values that the file has.

    Raises
    ------
    ValueError
        If the file is unreadable or ambiguous. The message lists the variables, and names the
        argument that settles it.
    """
    sample_axis = check("sample_axis", sample_axis, INTEGER | NONE)
    file = MatFile(Path(path))
    if check("views", views, FLAG):
        return read_views(file, variable, labels, sample_axis)
    if not isinstance(variable, str | None):
        raise ValueError(f"variable must be one name unless views=True, not {variable!r}.")
    if variable is None and labels in (None, "s") and sample_axis is None and file.is_motion():
        return file.trajectories(), file.labels("s")
    return _read_matrix(file, variable, labels, sample_axis)


def _read_matrix(
    file: MatFile,
    variable: str | None,
    labels: str | Literal[False] | None,
    sample_axis: int | None,
) -> tuple[Matrix, NDArray[Any] | None]:
    vectors = [] if labels is False else file.label_names(labels)
    name = _matrix_name(file, variable, vectors)
    samples, axes = file.variables[name], file.sample_axes(name, sample_axis)
    fitting = file.fitting_labels(vectors, [samples.shape[axis] for axis in axes], repr(name))
    if len(fitting) > 1:
        file.refuse(f"The labels could be any of {fitting}. Name them with the argument labels")
    y = file.labels(fitting[0]) if fitting else None
    axes = [axis for axis in axes if y is None or samples.shape[axis] == len(y)]
    if len(axes) > 1:
        file.refuse(
            f"Nothing shows which axis of {name!r} holds the samples. Pass sample_axis=0 for "
            "rows, 1 for columns or -1 for the last axis"
        )
    return in_rows(samples, axes[0]), y


def _matrix_name(file: MatFile, chosen: str | None, vectors: list[str]) -> str:
    if chosen is not None:
        if chosen not in file.variables or file.variables[chosen].dtype.kind == "U":
            file.refuse(f"variable={chosen!r} is not a numeric array in the file")
        return chosen
    names = file.matrix_names(vectors)
    if len(names) != 1:
        cause = f"could be any of {names}" if names else "are in no matrix"
        others = ", or pass views=True for all" * bool(names)
        file.refuse(f"The samples {cause}. Name them with the argument variable{others}")
    return names[0]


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
    # Links may lead to one file twice.
    for path in {(path.name, path.resolve()): path for path in paths}.values():
        file, name = MatFile(path), path.name.removesuffix("_truth.mat")
        if not file.is_motion():
            file.refuse("A motion sequence needs x, of shape 3 x points x frames, and labels s")
        if name in sequences:
            raise ValueError(f"{folder} holds more than one sequence named {name!r}.")
        sequences[name] = file.trajectories(), file.labels("s")
    if not sequences:
        raise ValueError(f"{folder} holds no file named *_truth.mat.")
    return sequences
