"""Folders of commits' files, kept between readers. Only those in use and the newest few stay."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

KEPT_TREES = 2


@contextmanager
def kept(cache: Path, name: str, fill: Callable[[Path], None]) -> Iterator[Path]:
    cache.mkdir(exist_ok=True)
    tree, unfinished = cache / name, cache / "unfinished"
    with ExitStack() as reading:
        with _locked(cache, fcntl.LOCK_EX):
            if not tree.exists():
                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                fill(unfinished)
                unfinished.rename(tree)
            reading.enter_context(_locked(tree, fcntl.LOCK_SH))
            os.utime(tree)
            for old in sorted(cache.iterdir(), key=lambda t: -t.stat().st_mtime_ns)[KEPT_TREES:]:
                with suppress(BlockingIOError), _locked(old, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    # Renamed first, so that a crash leaves no half of a tree under its name.
                    shutil.rmtree(old.rename(old.with_suffix(".old")))
        yield tree


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
