"""Runs ripgrep for Glob and Grep."""

import os
import re
from collections.abc import Iterator

from hq_core.base.errors import Refused
from hq_core.base.limits import KIB
from workers.base.system_calls import memory_file
from workers.sandbox_tools.inside.files import missing

RIPGREP = "/run/hq/ripgrep/bin/rg"
ALWAYS = ("--no-config", "--no-messages", "--no-ignore-messages", "--null", "--hidden", "-g!.git")


def search(options: list[str], root: str, shape: bytes) -> Iterator[re.Match[bytes]]:
    """Yields ripgrep's output as it comes, in records of the given shape."""
    argv = ["rg", *ALWAYS, *options, *(["--no-ignore"] if _is_ignored(root) else []), "--", root]
    (pipe, sink), errors = os.pipe(), memory_file()
    actions = [(os.POSIX_SPAWN_DUP2, sink, 1), (os.POSIX_SPAWN_DUP2, errors, 2)]
    os.posix_spawn(RIPGREP, argv, {}, file_actions=actions)
    os.close(sink)
    regex, unread = re.compile(shape), b""
    while chunk := os.read(pipe, 64 * KIB):
        unread, position = unread + chunk, 0
        while record := regex.match(unread, position):
            position = record.end()
            yield record
        unread = unread[position:]
    if complaint := os.pread(errors, 2 * KIB, 0).decode(errors="replace").strip():
        raise Refused(complaint)


def existing(path: str) -> str:
    if not os.path.exists(path):
        raise missing(path)
    return os.path.realpath(path) if ".." in path.split("/") else os.path.normpath(path)


def shortened(path: str) -> str:
    """The shortest form of a path that Read accepts."""
    return path.removeprefix(os.path.join(os.environ["PWD"], ""))


def _is_ignored(root: str) -> bool:
    """Whoever names an ignored folder, such as a library in .venv, means all that is in it."""
    if not os.path.isdir(root) or os.path.exists(f"{root}/.git"):
        return False
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    argv = ["git", "-C", root, "check-ignore", "-q", "."]
    try:
        git = os.posix_spawnp("git", argv, os.environ, file_actions=quiet)
    except OSError:
        return False
    return os.waitpid(git, 0)[1] == 0
