"""The processes of a sandbox, as its /proc shows them."""

import os
from contextlib import suppress


def children_by_parent(proc: str = "/proc") -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir(proc)):
        with suppress(OSError, IndexError):
            children.setdefault(int(status(proc, int(name))[1]), []).append(int(name))
    return children


def with_descendants(roots: list[int], children: dict[int, list[int]]) -> list[int]:
    """Parents come before their children."""
    found, unvisited = list(roots), dict(children)
    for process in found:
        found += unvisited.pop(process, [])
    return found


def status(proc: str, process: int) -> list[bytes]:
    """The fields of `stat` that follow the process's name."""
    with open(f"{proc}/{process}/stat", "rb", buffering=0) as file:
        return file.read().rpartition(b")")[2].split()
