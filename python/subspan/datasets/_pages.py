"""The pages of an image file, as grey levels."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from subspan._runtime.extras import needs_extra
from subspan._types import Dense

_NEW_SUBFILE_TYPE = 254  # The TIFF tag whose bits 0 and 2 mark a thumbnail and a mask.
_NEARLY_WHITE = 0.9


def count_pages(path: Path) -> int:
    """How many images `read_pages` gives."""
    with _opened(path) as file:
        return len(_page_numbers(file))


def read_pages(path: Path, shape: tuple[int, int] | None) -> Iterator[Dense]:
    """Each page or frame, upright and in float32, resized to the shape if there is one."""
    with _opened(path) as file:
        from PIL import ImageOps

        if file.mode in ("RGB", "RGBA", "CMYK") and re.search(r";16[BLN]", str(file.tile)):
            warnings.warn(
                f"{path.parent} has images with several channels of 16 bits, of which only the "
                "upper 8 can be read. Save them as 16-bit grey, without alpha, to keep all.",
                stacklevel=3,
            )
        for number in _page_numbers(file):
            file.seek(number)
            grey = _grey_levels(ImageOps.exif_transpose(file))
            yield grey if shape is None else _resized(grey, shape)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with needs_extra("io", "load_image_folder"):
        from PIL import Image
    try:
        with Image.open(path) as file:
            yield file
    except MemoryError, Warning:
        raise
    except Exception as error:  # A damaged file raises almost any type.
        raise ValueError(
            f"{path} cannot be read as an image ({error}). Pass over it with exclude."
        ) from error


def _page_numbers(file: Any) -> list[int]:
    if file.format == "MPO":  # A camera's JPEG, followed by previews or depth maps.
        return [0]
    numbers = list(range(getattr(file, "n_frames", 1)))
    if file.format != "TIFF":
        return numbers

    def is_page(number: int) -> bool:
        file.seek(number)
        return not file.tag_v2.get(_NEW_SUBFILE_TYPE, 0) & 0b101

    return list(filter(is_page, numbers)) or numbers


def _grey_levels(image: Any) -> Dense:
    key = image.info.get("transparency")  # The colours that stand for transparent.
    if image.mode.startswith(("I", "F")):  # Deeper than 8 bits, which a conversion would clip.
        grey = np.asarray(image, np.float32)
        return grey if key is None else _on_a_ground(grey, np.float32(grey != key), 65535)
    if key is not None or image.mode in ("RGBA", "LA", "PA", "P"):
        image = image.convert("RGBA")
        opacity = np.asarray(image.getchannel("A"), np.float32) / 255
        return _on_a_ground(np.asarray(image.convert("RGB").convert("F")), opacity, 255)
    return np.asarray((image if image.mode in ("1", "L") else image.convert("RGB")).convert("F"))


def _on_a_ground(grey: Dense, opacity: Any, white: int) -> Dense:
    """The image as it looks on white, or on black if all of it would vanish on white."""
    visible = grey[opacity > 0]
    ground = 0 if visible.size and visible.min() >= _NEARLY_WHITE * white else white
    blended: Dense = np.minimum(opacity * grey + (1 - opacity) * ground, np.float32(white))
    return blended


def _resized(grey: Dense, shape: tuple[int, int]) -> Dense:
    from PIL import Image

    resized = np.asarray(Image.fromarray(grey).resize((shape[1], shape[0])))
    # The bicubic kernel has negative lobes, which overshoot at an edge.
    clipped: Dense = resized.clip(np.fmin.reduce(grey, None), np.fmax.reduce(grey, None))
    return clipped
