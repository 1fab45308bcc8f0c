"""Checks the type tags of a MATLAB file of versions 5 to 7, before SciPy reads it.

SciPy uses the tag of an array's values as an index into a table, and a damaged one crashes the
interpreter. The layout is that of MathWorks' "MAT-File Format": a file is a series of elements,
each with a tag of its type and size, and a matrix is an element that holds others.
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CHAR, _SPARSE, _NUMERIC = 4, 5, range(6, 16)  # A matrix's classes.
_IS_COMPLEX = 0x800


def check_tags(path: Path) -> None:
    """Raise ValueError if an array's values have no valid type."""
    length = path.stat().st_size
    with path.open("rb") as file:
        order = "<" if file.read(128).endswith(b"IM") else ">"
        while len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(order + "II", tag)
            content = file.read(min(size, length))
            is_compressed = kind == _COMPRESSED
            variable = zlib.decompressobj().decompress(content) if is_compressed else tag + content
            _check_variable(_elements(variable, order))


def _check_variable(elements: Iterator[tuple[int, int]]) -> None:
    for kind, flags in elements:
        array_class = flags & 0xFF
        if kind == _MATRIX and array_class in (_CHAR, _SPARSE, *_NUMERIC):
            # The shape and the name, a sparse matrix's two arrays of indices, and the values.
            parts = 3 + 2 * (array_class == _SPARSE) + bool(flags & _IS_COMPLEX)
            if any(next(elements, (0, 0))[0] not in _VALUE_TYPES for _ in range(parts)):
                raise ValueError("an array lacks a part, or has one of an unknown type")


def _elements(variable: bytes, order: str) -> Iterator[tuple[int, int]]:
    """The type of each element, nested ones included, and the flags if it is a matrix."""
    position = 0
    while position + 8 <= len(variable):
        kind, size = struct.unpack_from(order + "II", variable, position)
        if kind == _MATRIX and size > 0:  # It starts with an element of 16 bytes for its flags.
            yield kind, struct.unpack_from(order + "I", variable, position + 16)[0]
            position += 24
        elif kind >> 16:  # A small element has its size and its data within the tag.
            yield kind & 0xFFFF, 0
            position += 8
        elif size > len(variable):
            raise ValueError("a part of an array is larger than the whole")
        else:
            yield kind, 0
            position += 8 + size + -size % 8
