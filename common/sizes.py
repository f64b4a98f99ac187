"""Sizes in bytes: reading, printing, and the default memory limit."""

import platform
import re
from pathlib import Path

from icadb.common.errors import InputError

Size = int | str


def format_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def memory_limit_bytes(limit: Size | None) -> int:
    """Read `3GB`, `512 MiB` or a number of bytes. None means three quarters of the machine's memory."""
    if limit is None:
        return _machine_memory() * 3 // 4
    if isinstance(limit, int):
        return limit
    size = re.fullmatch(r"(\d+(?:\.\d+)?) *([mgt])(i?)b?", limit.strip().lower())
    if not size:
        raise InputError(f"Cannot read the memory limit {limit!r}. Write it as 3GB or 2500MB.")
    return int(float(size[1]) * (1024 if size[3] else 1000) ** ("mgt".index(size[2]) + 2))


def memory_in_use() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def _machine_memory() -> int:
    """Physical memory, or less where a container or a Slurm job caps this process's control group."""
    import psutil

    membership = Path("/proc/self/cgroup")
    caps = control_group_caps(membership.read_text(), Path("/sys/fs/cgroup")) if membership.exists() else []
    return min([int(psutil.virtual_memory().total), *caps])


def control_group_caps(membership: str, root: Path) -> list[int]:
    """The memory caps of the groups that `membership` lists and of those above them, under cgroup v1 and v2."""
    caps = []
    for controllers, group in re.findall(r"^\d+:(.*?):/(.*)$", membership, re.MULTILINE):
        mount, name = (controllers, "memory.limit_in_bytes") if controllers else ("", "memory.max")
        files = [root / mount / folder / name for folder in (group, *Path(group).parents)]
        caps += [int(cap) for file in files if file.exists() and (cap := file.read_text().strip()).isdigit()]
    return caps


def release_freed_memory() -> None:
    """Make the allocators give back what an earlier task freed, so that it does not count against the next."""
    import ctypes

    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
