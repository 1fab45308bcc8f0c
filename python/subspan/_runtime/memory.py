"""Refuses work that cannot fit in memory, before it starts."""

import math

import psutil

from subspan._runtime import cgroups

_ALWAYS_FITS = 2**27
SCALABLE_METHODS = (
    "These hold no dense n x n matrix: OMP, EnSC and SSC's noise form with SM, SSM or L1Share; LSR "
    "on fewer features than samples with SSM; and the defaults of SubspaceClustering. Its "
    "max_samples fits any method on a subset."
)


class TooLargeError(MemoryError, ValueError):
    """A method needs more memory than is available, or cannot handle data of this size."""


def available_memory() -> float:
    """The bytes that the machine, a container's limit and ``ulimit -v`` all leave."""
    return min(psutil.virtual_memory().available, cgroups.free_memory(), _free_address_space())


def _free_address_space() -> float:
    if not hasattr(psutil, "RLIMIT_AS"):
        return math.inf
    process = psutil.Process()
    limit, _ = process.rlimit(psutil.RLIMIT_AS)
    return math.inf if limit == psutil.RLIM_INFINITY else max(limit - process.memory_info().vms, 0)


def require_memory(size: float, what: str, n_samples: int, advice: str = SCALABLE_METHODS) -> None:
    """Raise `TooLargeError` unless `size` bytes are available."""
    if size > _ALWAYS_FITS and size > (available := available_memory()):
        raise TooLargeError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory for {n_samples:,} samples, and "
            f"{available / 1e9:,.1f} GB are available. {advice}"
        )
