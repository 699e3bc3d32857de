"""How much this host, or the container or service that HQ runs in, has to give to sandboxes."""

import functools
import os
from pathlib import Path

from hq_core.base.limits import HQ_OWN_MEMORY_BYTES, MIB, SANDBOX_MEMORY_BYTES
from hq_core.base.settings import load_settings

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def own_cgroup(controller: str = "") -> Path | None:
    """This process's cgroup: under v2, or under v1 for the controller that is named."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers == controller:
            return CGROUPS / controller / path.lstrip("/")
    return None


def caps_above(cgroup: Path | None, name: str) -> list[int]:
    """The figures in the file `name` of a cgroup, and of those that contain it."""
    files = [folder / name for folder in (cgroup, *cgroup.parents)] if cgroup else []
    values = [file.read_text().strip() for file in files if file.exists()]
    return [int(value) for value in values if value != "max"]


def shared_memory() -> int:
    """What all sandboxes may use together."""
    total = min(
        [
            os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
            *caps_above(own_cgroup(), "memory.max"),
            *caps_above(own_cgroup("memory"), "memory.limit_in_bytes"),
        ]
    )
    return (total - min(total * 2 // 3, HQ_OWN_MEMORY_BYTES)) // MIB * MIB


@functools.cache
def sandbox_memory() -> int:
    """What one sandbox may use."""
    return load_settings().sandbox_memory or min(SANDBOX_MEMORY_BYTES, shared_memory())
