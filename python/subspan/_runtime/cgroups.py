"""The limits that Linux's control groups set, for a container or a batch job.

A group is bound by its own limits and by those of every group above it. Versions 1 and 2 name
their files differently, and one machine may mount both.
"""

import math
from contextlib import suppress
from pathlib import Path, PurePosixPath

_PROCESS = Path("/proc/self")

# The files of the limit and the usage, and the prefix of memory.stat's totals over all subgroups.
_MEMORY_FILES = [
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
]
# Each gives the time that the group may run in a period, and then the period.
_CPU_FILES = [["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]]


def free_memory() -> float:
    """The bytes that the process can still take before it hits a limit, or infinity."""
    least = math.inf
    for group in _groups("memory"):
        for limit, usage, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # No such file, or the limit "max".
                unused = int((group / limit).read_text()) - int((group / usage).read_text())
                least = min(least, max(unused + _cached_files(group, prefix), 0))
    return least


def cpu_quota() -> float:
    """How many CPUs' worth of time the process gets, or infinity."""
    least = math.inf
    for group in _groups("cpu"):
        for names in _CPU_FILES:
            with suppress(OSError, ValueError):  # No such file, or the quota "max".
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                if quota > 0:
                    least = min(least, quota / period)
    return least


def _cached_files(group: Path, prefix: str) -> int:
    """The bytes of cached files, which count as usage, though the kernel frees them on demand."""
    with suppress(OSError):
        sizes = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        return sum(int(sizes.get(prefix + name, 0)) for name in ("active_file", "inactive_file"))
    return 0


def _groups(controller: str) -> list[Path]:
    """The folders of this process's group and of the visible groups above it. See proc(5)."""
    try:
        memberships, mounts = (
            (_PROCESS / name).read_text(errors="replace").splitlines()
            for name in ("cgroup", "mountinfo")
        )
    except OSError:
        return []
    own = {}
    for line in memberships:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    folders = []
    for line in mounts:
        fields = line.split(" ")
        root, mount_point, kind, options = fields[3], Path(fields[4]), fields[-3], fields[-1]
        if kind in own and (kind == "cgroup2" or controller in options.split(",")):
            # A container sees only the subtree at `root`, which is usually its own group.
            is_visible = own[kind].is_relative_to(root)
            below = own[kind].relative_to(root) if is_visible else PurePosixPath()
            folders += [mount_point / part for part in (below, *below.parents)]
    return folders
