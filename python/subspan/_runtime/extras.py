"""Imports of the libraries that only some features need."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import within the block into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{feature} needs {error.name}, which comes with subspan's '{extra}' extra: "
            f"pip install 'subspan[{extra}]'.",
            name=error.name,
        ) from error
