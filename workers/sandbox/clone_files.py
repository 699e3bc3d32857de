"""Reads and writes a clone's files from the host, without ever following a link."""

import contextlib
import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path

from hq_core.base.limits import MIB

FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
EXCLUDE = ".git/info/exclude"


@contextlib.contextmanager
def parent_of(clone: Path, path: str, make: bool = False) -> Iterator[tuple[int, str]]:
    """The open folder that holds `path`, and the name in it. A link on the way is an OSError."""
    *folders, name = path.split("/")
    descriptor = os.open(clone, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for folder in folders:
            if make:
                with contextlib.suppress(FileExistsError):
                    os.mkdir(folder, dir_fd=descriptor)
            outer, descriptor = descriptor, os.open(folder, FOLDER, dir_fd=descriptor)
            os.close(outer)
        yield descriptor, name
    finally:
        os.close(descriptor)


def write(clone: Path, path: str, content: bytes) -> None:
    with parent_of(clone, path, make=True) as (folder, name):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(name, dir_fd=folder)
        descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder)
    with os.fdopen(descriptor, "wb") as file:
        file.write(content)


def delete(clone: Path, path: str) -> None:
    with contextlib.suppress(FileNotFoundError), parent_of(clone, path) as (folder, name):
        os.unlink(name, dir_fd=folder)


def opened(clone: Path, path: str) -> BufferedReader:
    """Opens a file for reading. A pipe in the file's place blocks nothing."""
    with parent_of(clone, path) as (folder, name):
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    return os.fdopen(descriptor, "rb")


def read(clone: Path, path: str) -> bytes:
    """One of git's own files, or nothing if it cannot be read."""
    with contextlib.suppress(OSError), opened(clone, path) as file:
        return file.read(64 * MIB) or b""
    return b""


def digest(clone: Path, path: str) -> str:
    with opened(clone, path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def link_target(clone: Path, path: str) -> str:
    with parent_of(clone, path) as (folder, name):
        return os.readlink(name, dir_fd=folder)


def status(clone: Path, path: str) -> os.stat_result:
    with parent_of(clone, path) as (folder, name):
        return os.lstat(name, dir_fd=folder)


def version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_nlink


def listing(
    clone: Path, within: Iterable[str] | None = None, start: str = ""
) -> dict[str, os.stat_result]:
    """Everything but `.git`. With `within`, a folder not named there is listed but not entered."""
    found: dict[str, os.stat_result] = {}
    entered = None if within is None else set(within)
    waiting = [start]
    while waiting:
        prefix = waiting.pop()
        # An agent at work may remove or lock a folder meanwhile.
        with contextlib.suppress(OSError), parent_of(clone, prefix) as (folder, _):
            for name in os.listdir(folder):  # noqa: PTH208
                if (path := prefix + name) != ".git":
                    with contextlib.suppress(FileNotFoundError):
                        found[path] = os.lstat(name, dir_fd=folder)
                        is_folder = stat.S_ISDIR(found[path].st_mode)
                        if is_folder and (entered is None or path in entered):
                            waiting.append(f"{path}/")
    return found


def exclude(clone: Path, paths: Iterable[str]) -> None:
    """Has git overlook exactly these paths."""
    # A pattern cannot hold a line break, so `?` stands for one.
    escaped = (re.sub(r"[\r\n]", "?", re.sub(r"([\\*?\[ ])", r"\\\1", path)) for path in paths)
    lines = os.fsencode("".join(f"/{pattern}\n" for pattern in escaped))
    merged = dict.fromkeys((*read(clone, EXCLUDE).splitlines(), *lines.splitlines()))
    write(clone, EXCLUDE, b"".join(line + b"\n" for line in merged))
