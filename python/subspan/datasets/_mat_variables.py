"""The arrays in a MATLAB file, under their MATLAB names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import matfile_version
from scipy.sparse import csc_array, issparse

from subspan._runtime.extras import needs_extra
from subspan.datasets._mat_tags import check_tags


def read_variables(path: Path) -> dict[str, Any]:
    """Each array of reals or strings. Nested ones are named ``obj.X`` and ``views{2}``."""
    name = str(path.resolve(strict=True))
    try:
        layout, _ = matfile_version(name)  # 0 for version 4, 1 for 5 to 7, and 2 for 7.3.
        if layout == 1:
            check_tags(path)
        content = _read_hdf5(path) if layout == 2 else loadmat(name, spmatrix=False)
        names = [name for name in content if not name.startswith("__")]
        return dict(pair for name in names for pair in _flatten(name, content[name]))
    except ImportError, MemoryError, PermissionError, Warning:  # A filter can raise a warning.
        raise
    except Exception as error:  # A damaged file raises almost any type.
        raise ValueError(
            f"{path} cannot be read as a MATLAB file ({error}). It is damaged or in another "
            "format. If MATLAB or Octave opens it, save it again there with -v7."
        ) from error


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for field, part in value.items():
            yield from _flatten(f"{name}.{field}", part)
    elif not isinstance(value, np.ndarray):
        is_sparse: bool = issparse(value)
        if is_sparse and value.dtype.kind != "c":
            _check_indices(name, value)
            yield name, value
    elif value.dtype.names:
        for index, struct in enumerate(value.ravel("F"), 1):
            fields = {field: struct[field] for field in value.dtype.names}
            yield from _flatten(name if value.size == 1 else f"{name}({index})", fields)
    elif value.dtype == object:
        cells = value.ravel("F")
        if (vector := _as_vector(cells)) is not None:
            yield name, vector
        else:
            for index, cell in enumerate(cells, 1):
                yield from _flatten(f"{name}{{{index}}}", cell)
    elif value.dtype.kind in "biufU":
        yield name, value


def _as_vector(cells: Any) -> Any:
    """Cells that each hold one string, or each one number, as an array. Otherwise None."""
    if not all(isinstance(cell, np.ndarray) and cell.size <= 1 for cell in cells):
        return None
    kinds = {cell.dtype.kind for cell in cells if cell.size or cell.dtype.kind == "U"}
    if kinds == {"U"}:  # Both '' and a cell that was never filled are empty arrays.
        return np.array([cell.item() if cell.size else "" for cell in cells], str)
    if len(cells) > 1 and kinds <= set("biuf") and all(cell.size for cell in cells):
        return np.array([cell.item() for cell in cells])
    return None


def _check_indices(name: str, matrix: Any) -> None:
    """SciPy takes a file's indices on trust, and its compiled loops write wherever they point."""
    if matrix.format != "csc":  # Version 4 gives coordinates, which were checked on reading.
        return
    starts, rows = matrix.indptr, matrix.indices
    if np.any(starts[1:] < starts[:-1]) or np.any((rows < 0) | (rows >= matrix.shape[0])):
        raise ValueError(f"the sparse variable {name!r} has entries outside its shape")


def _read_hdf5(path: Path) -> dict[str, Any]:
    """Version 7.3, in the forms that SciPy gives for the earlier versions."""
    with needs_extra("io", "A MATLAB file of version 7.3"):
        import h5py

    def read(node: Any) -> Any:
        if "MATLAB_sparse" in node.attrs:
            starts = node["jc"][()]
            arrays: list[Any] = [node[part][()] if part in node else [] for part in ("data", "ir")]
            if np.asarray(arrays[0]).dtype.names:
                return None  # Complex numbers are pairs.
            return csc_array((*arrays, starts), (int(node.attrs["MATLAB_sparse"]), len(starts) - 1))
        if isinstance(node, h5py.Group):
            return {name: read(child) for name, child in node.items() if not name.startswith("#")}
        if "MATLAB_object_decode" in node.attrs:
            return None
        is_text = node.attrs.get("MATLAB_class") in (b"char", "char")
        if node.attrs.get("MATLAB_empty"):  # Such a node holds the shape.
            return np.empty((0, 0), str if is_text else float)
        value = np.asarray(node[()]).T  # HDF5 lists the axes in reverse.
        if h5py.check_ref_dtype(node.dtype):
            return np.frompyfunc(lambda reference: read(node.file[reference]), 1, 1)(value)
        if is_text:
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in value])
        return None if value.dtype.names else value

    with h5py.File(path, "r") as file:
        return dict(read(file))
