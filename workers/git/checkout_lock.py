"""Holding the index of an owner's checkout, so that HQ knows its own lock after a crash.

The `index.lock` that git makes says nothing of who made it. So HQ makes that file itself, signs it,
and has git work on a copy of the index, which takes the real one's place at the end.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hq_core.base.errors import Unavailable
from workers.base.git_command import Git
from workers.git.errors import InTheWay
from workers.git.location import Location
from workers.git.refs import own_folder

SIGNED = b"HQ is merging into this checkout.\n"
COPY = "hq-index"


@contextmanager
def exclusive_checkout(place: Location, top: Path) -> Iterator[Git]:
    """Locks a checkout, or raises if another job, or a git that outlived one, works there."""
    descriptor = os.open(own_folder(top), os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unavailable(f"HQ is still updating the files in {top}: try again.") from None
        _release(own_folder(top))
        yield replace(place.inside(top), lock=descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locked_index(place: Location, git: Git) -> Iterator[Git]:
    """Call it inside `exclusive_checkout`. Changes to the index count only on success."""
    own = own_folder(git.folder)
    index, copy = own / "index", own / COPY
    try:
        create(place, own / "index.lock", SIGNED)
    except FileExistsError:
        raise InTheWay(
            f"Another git is at work in {git.folder}, or has left {own / 'index.lock'} behind: "
            "let it finish or remove that file, then merge again."
        ) from None
    try:
        with suppress(FileNotFoundError):
            create(place, copy, index.read_bytes())
            # By the index's own time git tells which files it must read again.
            written = index.stat().st_mtime_ns
            os.utime(copy, ns=(written, written), follow_symlinks=False)
        yield replace(git, env={**place.env, "GIT_INDEX_FILE": str(copy)})
        with suppress(FileNotFoundError):
            copy.replace(index)
    finally:
        _release(own)


def create(place: Location, file: Path, content: bytes) -> None:
    """Creates a file in the owner's repository, whole or not at all."""
    with file.open("xb", buffering=0) as opened:
        try:
            while content:
                content = content[opened.write(content) :]
            place.hand_over(file)
        except OSError as failure:
            file.unlink()
            raise Unavailable(f"Cannot write {file} ({failure.strerror}): correct that.") from None


def is_left_locked(own: Path) -> bool:
    with suppress(FileNotFoundError), (own / "index.lock").open("rb") as lock:
        return lock.read(len(SIGNED) + 1) == SIGNED
    return False


def _release(own: Path) -> None:
    for left in own.glob(f"{COPY}*"):
        left.unlink()
    if is_left_locked(own):
        (own / "index.lock").unlink()
