"""Measures memory, on Linux."""

import re
from pathlib import Path


def peak_gigabytes():
    """The most memory that this process has held. Unlike getrusage's, it is not inherited."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e9
