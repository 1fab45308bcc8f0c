"""The same values in the containers that callers, files and the core use."""

import numpy as np
from scipy.sparse import csr_array


def as_array(matrix):
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def canonical(matrix):
    """CSR as the core takes it: float64, with sorted 32-bit indices and no duplicates."""
    matrix = csr_array(matrix, dtype=np.float64)
    matrix.sum_duplicates()
    arrays = matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return csr_array(arrays, matrix.shape)


def mapped(rows, folder, mode="r"):
    np.save(folder / "X.npy", rows)
    return np.load(folder / "X.npy", mmap_mode=mode)


def cell(*values):
    """What `scipy.io.savemat` writes as a MATLAB cell."""
    cells = np.empty(len(values), object)
    for index, value in enumerate(values):
        cells[index] = value
    return cells
