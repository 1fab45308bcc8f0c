"""Lists the files below a folder."""

import warnings
from collections.abc import Iterator
from pathlib import Path


def files_below(folder: Path, _above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files that are not hidden, in the order of their paths, with links followed.

    A link is passed over if it leads back to a folder that it lies in, as that would never end.
    """
    route = (*_above, folder.resolve(strict=True))
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_file():
            yield path
        elif not path.exists():
            warnings.warn(f"{path} is a link to nothing, and is passed over.", stacklevel=2)
        elif path.is_dir() and not any(step.is_relative_to(path.resolve()) for step in route):
            yield from files_below(path, route)
