"""Stops the fits of daemon threads when the program exits.

Otherwise BLAS would free its buffers at exit while they still compute in them.
"""

import atexit
import threading
import time

from subspan import _core
from subspan._runtime.blas import is_limited_by_other_threads

# The core always stops at its next poll, but a user's stage may never call it again.
_SECONDS_FOR_PYTHON_CODE = 2

_exiting_thread: int | None = None


def is_exiting() -> bool:
    """Whether the program is running its exit handlers."""
    return _exiting_thread is not None


def stop_if_exiting() -> None:
    """End a thread that outlives the program. Python ends it silently on SystemExit."""
    if _exiting_thread is not None and _exiting_thread != threading.get_ident():
        raise SystemExit


@atexit.register
def _stop_other_threads() -> None:
    global _exiting_thread
    _exiting_thread = threading.get_ident()
    deadline = time.monotonic() + _SECONDS_FOR_PYTHON_CODE
    while is_limited_by_other_threads() and (_core.is_computing() or time.monotonic() < deadline):
        time.sleep(0.005)
