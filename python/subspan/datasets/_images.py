"""Reads a folder of images for each class."""

from fnmatch import fnmatch
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from subspan._data.parameters import COUNT, check
from subspan._runtime.extras import needs_extra
from subspan._runtime.memory import require_memory
from subspan._types import Dense

_SUFFIXES = {
    *(".pbm", ".pgm", ".ppm", ".pnm", ".bmp", ".gif", ".png"),
    *(".jpg", ".jpeg", ".jp2", ".tif", ".tiff", ".webp"),
}


def load_image_folder(
    folder: str | PathLike[str],
    image_shape: tuple[int, int] | None = None,
    exclude: str | None = "*_Ambient.*",
    flatten: bool = True,
) -> tuple[Dense, NDArray[np.str_]]:
    """Read grey images from one subfolder for each class, in the order of their names.

    Hidden files, and files without an image's suffix, are passed over.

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
        Grey levels in the files' own range, in float32, row after row.
    y : ndarray of shape (n_samples,)
        The subfolders' names.
    """
    if image_shape is not None:
        if np.shape(image_shape) != (2,):
            raise ValueError(f"image_shape must be (height, width), not {image_shape!r}.")
        for side in image_shape:
            check("Each side of image_shape", side, COUNT)
    root = Path(folder)
    files = [
        path
        for subfolder in sorted(root.iterdir())
        for path in sorted(subfolder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(root).parts)
        and not (exclude and fnmatch(path.name, exclude))
        and path.is_file()
    ]
    if not files:
        raise ValueError(f"{folder} has no subfolder with images. Each class needs its own.")

    height, width = image_shape or _read(files[0], None).shape
    advice = "Pass a smaller image_shape."
    require_memory(4 * len(files) * height * width, "Reading the images", len(files), advice)
    X = np.empty((len(files), height, width), np.float32)
    for row, path in zip(X, files, strict=True):
        image = _read(path, image_shape)
        if image.shape != row.shape:
            raise ValueError(
                f"{path} has the shape {image.shape}, but {files[0]} has {row.shape}. Pass "
                "image_shape to resize them, or exclude to pass over some."
            )
        row[:] = image
    y = np.array([path.relative_to(root).parts[0] for path in files])
    return X.reshape(len(X), -1) if flatten else X, y


def _read(path: Path, shape: tuple[int, int] | None) -> Dense:
    with needs_extra("io", "load_image_folder"):
        from PIL import Image, ImageOps
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert("F")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(
            f"{path} cannot be read as an image ({error}). Pass over it with exclude."
        ) from error
    return np.asarray(image if shape is None else image.resize((shape[1], shape[0])))
