"""Reads a folder of images for each class."""

import math
from fnmatch import fnmatch
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from subspan._data.parameters import COUNT, check
from subspan._runtime.memory import require_memory
from subspan._types import Dense
from subspan.datasets._folders import files_below
from subspan.datasets._pages import count_pages, read_pages

_SUFFIXES = {
    *(".pbm", ".pgm", ".ppm", ".pnm", ".bmp", ".gif", ".png", ".apng", ".tga"),
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".j2k", ".tif", ".tiff", ".webp", ".avif"),
}


def load_image_folder(
    folder: str | PathLike[str],
    image_shape: tuple[int, int] | None = None,
    exclude: str | None = "*_Ambient.*",
    flatten: bool = True,
) -> tuple[Dense, NDArray[np.str_]]:
    """Read grey images from one subfolder for each class, in the order of their names.

    Hidden files, and files without an image's suffix, are passed over, and links are followed.
    Each page of a TIFF and each frame of an animation is a sample. A transparent image is put on
    white, or on black if all that it shows is nearly white. An image with an EXIF tag is turned
    upright. A damaged image is an error that names the file.

    Parameters
    ----------
    folder : str or path
    image_shape : (int, int), optional
        The height and width to resize every image to. Without it, all must have one size.
    exclude : str or None, default "*_Ambient.*"
        A pattern of file names to pass over. The default is Extended Yale B's unlit shots.
    flatten : bool, default True
        False keeps X as (n_samples, height, width).

    Returns
    -------
    X : ndarray of shape (n_samples, height * width)
        Grey levels in float32, row after row. They run from 0 to 255, or to 65535 for a grey file
        of more than 8 bits. A PGM with a lower maximum is stretched to that range. Of colour, or of
        grey with alpha, Pillow reads only 8 bits. A grey TIFF of floats or 32-bit integers keeps
        its values. Resizing is bicubic, and stays within each image's darkest and lightest level.
    y : ndarray of shape (n_samples,)
        The subfolders' names.
    """
    if image_shape is not None:
        if np.shape(image_shape) != (2,):
            raise ValueError(f"image_shape must be (height, width), not {image_shape!r}.")
        height, width = (check("Each side of image_shape", side, COUNT) for side in image_shape)
        image_shape = height, width
    root = Path(folder)
    files = [
        path
        for path in files_below(root)
        if path.parent != root
        and path.suffix.lower() in _SUFFIXES
        and not (exclude and fnmatch(path.name, exclude))
    ]
    if not files:
        raise ValueError(f"{folder} has no subfolder with images. Each class needs its own.")
    classes = [path.relative_to(root).parts[0] for path in files]
    y = np.repeat(classes, [count_pages(path) for path in files])

    pages = ((path, page) for path in files for page in read_pages(path, image_shape))
    first = next(pages)
    shape, advice = first[1].shape, "Pass a smaller image_shape."
    require_memory(4 * len(y) * math.prod(shape), "Reading the images", len(y), advice)
    X = np.empty((len(y), *shape), np.float32)
    for row, (path, page) in zip(X, chain([first], pages), strict=True):
        if page.shape != shape:
            raise ValueError(
                f"{path} has an image of the shape {page.shape}, but {files[0]} starts with "
                f"{shape}. Pass image_shape to resize them, or exclude to pass over some."
            )
        row[:] = page
    return X.reshape(len(X), -1) if flatten else X, y
