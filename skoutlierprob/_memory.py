"""Refusing a job that cannot fit in memory, before it starts."""

import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

_ALWAYS_FITS = 2**26  # Not worth the time that it takes to ask.
# The folder and the file that hold a limit, by controller: none is named in version 2 of cgroups.
_LIMIT_FILES = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}


def free_bytes() -> int:
    """What this process can still allocate: the machine's free memory, or less under a limit."""
    return max(min([psutil.virtual_memory().available, *_left_under_limits()]), 0)


def check_memory(needed: float, job: str, remedy: str) -> None:
    """Raise a MemoryError that names the `job` and the `remedy`, if `needed` bytes are not free."""
    if needed <= _ALWAYS_FITS:
        return
    free = free_bytes()
    if needed > free:
        raise MemoryError(
            f"{job} would need about {_size(needed)} of memory beside the data, but only "
            f"{_size(free)} is free. {remedy}"
        )


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.0f} MB"


def _left_under_limits() -> Iterator[int]:
    """Containers and cluster schedulers allow a job far less than the machine has."""
    if sys.platform != "linux":
        return
    process = psutil.Process()
    used = process.memory_info()
    address_space, _ = process.rlimit(psutil.RLIMIT_AS)
    if address_space != psutil.RLIM_INFINITY:
        yield address_space - used.vms
    membership = Path("/proc/self/cgroup")
    if membership.is_file():
        for limit in cgroup_limits(membership.read_text(), Path("/sys/fs/cgroup")):
            yield limit - (used.rss - used.shared)


def cgroup_limits(membership: str, root: Path) -> Iterator[int]:
    """The memory limits of a process's control groups and of their parents."""
    for line in membership.splitlines():
        _, controller, group = line.split(":", 2)
        if controller not in _LIMIT_FILES:
            continue
        mount, name = _LIMIT_FILES[controller]
        inner = PurePosixPath(group.lstrip("/"))
        for folder in (inner, *inner.parents):
            file = root / mount / folder / name
            text = file.read_text().strip() if file.is_file() else ""
            if text.isdigit():  # A group without a limit says "max".
                yield int(text)
