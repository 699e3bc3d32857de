"""File locks. The kernel drops them when their holders die, so none is ever stale."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hq_core.base.errors import Refused


def make_private_folder(folder: Path) -> None:
    with _writing_in(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise Refused(
            f"Cannot write in {folder} ({failure.strerror}): "
            "set HQ_HOME to a folder that this user owns."
        ) from None


@contextmanager
def lock_file(path: Path) -> Iterator[int]:
    """The file's descriptor, not yet locked."""
    make_private_folder(path.parent)
    with _writing_in(path.parent):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
