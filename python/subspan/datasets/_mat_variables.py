"""The arrays in a MATLAB file, under their MATLAB names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import matfile_version
from scipy.sparse import csc_array

from subspan._runtime.extras import needs_extra


def read_variables(path: Path) -> dict[str, Any]:
    """Each array of reals or strings. Nested ones are named ``obj.X`` and ``views{2}``."""
    name = str(path.resolve(strict=True))
    try:
        content = _read_hdf5(path) if matfile_version(name)[0] == 2 else loadmat(name)
    except (ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:  # A damaged file raises almost any type.
        raise ValueError(
            f"{path} cannot be read as a MATLAB file ({error}). It is damaged or in another "
            "format. If MATLAB or Octave opens it, save it again there with -v7."
        ) from error
    names = [name for name in content if not name.startswith("__")]
    return dict(pair for name in names for pair in _flatten(name, content[name]))


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for field, part in value.items():
            yield from _flatten(f"{name}.{field}", part)
    elif not isinstance(value, np.ndarray):
        if hasattr(value, "nnz") and value.dtype.kind != "c":
            yield name, value
    elif value.dtype.names:
        for index, struct in enumerate(value.ravel("F"), 1):
            fields = {field: struct[field] for field in value.dtype.names}
            yield from _flatten(name if value.size == 1 else f"{name}({index})", fields)
    elif value.dtype == object:
        cells = value.ravel("F")
        if all(np.asarray(cell).dtype.kind == "U" and cell.size == 1 for cell in cells):
            yield name, np.array([cell.item() for cell in cells], str)
        else:
            for index, cell in enumerate(cells, 1):
                yield from _flatten(f"{name}{{{index}}}", cell)
    elif value.dtype.kind in "biufU":
        yield name, value


def _read_hdf5(path: Path) -> dict[str, Any]:
    """Version 7.3, in the forms that SciPy gives for the earlier versions."""
    with needs_extra("io", "A MATLAB file of version 7.3"):
        import h5py

    def read(node: Any) -> Any:
        if "MATLAB_sparse" in node.attrs:
            starts = node["jc"][()]
            arrays: list[Any] = [node[part][()] if part in node else [] for part in ("data", "ir")]
            return csc_array((*arrays, starts), (int(node.attrs["MATLAB_sparse"]), len(starts) - 1))
        if isinstance(node, h5py.Group):
            return {name: read(child) for name, child in node.items() if not name.startswith("#")}
        if "MATLAB_empty" in node.attrs or "MATLAB_object_decode" in node.attrs:
            return None
        value = np.asarray(node[()]).T  # HDF5 lists the axes in reverse.
        if h5py.check_ref_dtype(node.dtype):
            return np.frompyfunc(lambda reference: read(node.file[reference]), 1, 1)(value)
        if node.attrs.get("MATLAB_class") == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in value])
        return None if value.dtype.names else value  # Complex numbers are pairs.

    with h5py.File(path, "r") as file:
        return dict(read(file))
