"""Refuses work that cannot fit in memory, before it starts."""

import psutil

_ALWAYS_FITS = 2**27
SCALABLE_METHODS = (
    "These hold no dense n x n matrix: OMP, EnSC and SSC's noise form with SM, SSM or L1Share; LSR "
    "on fewer features than samples with SSM; and the defaults of SubspaceClustering. Its "
    "max_samples fits any method on a subset."
)


class TooLargeError(MemoryError, ValueError):
    """A method needs more memory than is available, or cannot handle data of this size."""


def require_memory(size: float, what: str, n_samples: int, advice: str = SCALABLE_METHODS) -> None:
    """Raise `TooLargeError` unless `size` bytes are available."""
    if size > _ALWAYS_FITS and size > (available := psutil.virtual_memory().available):
        raise TooLargeError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory for {n_samples:,} samples, and "
            f"{available / 1e9:,.1f} GB are available. {advice}"
        )
