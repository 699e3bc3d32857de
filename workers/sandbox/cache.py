"""A surface's cache of what `setup` installed. An entry is written once and never changed."""

import contextlib
import fcntl
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.limits import SETUP_CACHE_BYTES, SETUP_CACHE_ENTRIES, SETUP_CACHE_TIME, SETUP_TIME
from workers.sandbox import scratch
from workers.sandbox.box import HOME, WORKSPACE, Box, Mount

# tar runs in a sandbox, where no link that it meets can lead to the host.
PACK = "tar -cSf /entry/files.tar --format=posix -C / --null --verbatim-files-from -T /entry/list"
UNPACK = "tar -xpf /entry/files.tar --delay-directory-restore -C /"


@dataclass(frozen=True)
class Entry:
    read: list[str]  # the clone's files that setup read
    content: str  # their digest
    history: str | None  # a mark of the commit and the tags, when setup used git
    made: list[str]
    hosts: list[str]
    output: str
    git_additions: dict[str, str]  # to the clone's own settings and ignore rules


class SetupCache:
    def __init__(self, folder: Path, key: str, mounts: tuple[Mount, ...]) -> None:
        """`mounts` are the clone and the home that it packs from and unpacks into."""
        self._folder, self._key, self._mounts = folder / "setup", key, mounts
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def restore(self, fits: Callable[[Entry], bool]) -> Entry | None:
        with self._lock(fcntl.LOCK_SH):
            for place in self._folder.glob(f"{self._key}-*"):
                if (entry := _load(place)) and fits(entry):
                    box = Box((*self._mounts, Mount(place, "/entry")), plain=True)
                    outcome = box.run(UNPACK, timeout=SETUP_TIME)
                    if not outcome.passed:
                        (place / "entry.json").unlink(missing_ok=True)
                        cause = outcome.output.strip().partition("\n")[0]
                        raise Unavailable(f"A cached setup did not unpack ({cause}): try again.")
                    os.utime(place)
                    return entry
        return None

    def store(self, entry: Entry, changed: list[str]) -> None:
        """A setup that cannot be stored, on a full disk for one, is simply run again next time."""
        paths = [HOME, *(f"{WORKSPACE}/{path}" for path in (*entry.made, *changed))]
        with contextlib.suppress(OSError), self._lock(fcntl.LOCK_SH):
            draft = Path(tempfile.mkdtemp(prefix="draft-", dir=self._folder))
            (draft / "list").write_bytes(b"\0".join(os.fsencode(path[1:]) for path in paths))
            box = Box((*self._mounts, Mount(draft, "/entry", writable=True)), plain=True)
            if box.run(PACK, timeout=SETUP_TIME).passed:
                (draft / "entry.json").write_text(json.dumps(asdict(entry)))
                draft.rename(self._folder / f"{self._key}-{draft.name}")
        with contextlib.suppress(OSError), self._lock(fcntl.LOCK_EX):
            self._trim()

    def _trim(self) -> None:
        """Keeps the most recently used. Nobody else holds the lock, so any draft is abandoned."""
        places = [place for place in self._folder.iterdir() if place.is_dir()]
        room, kept = SETUP_CACHE_BYTES, 0
        for place in sorted(places, key=lambda place: place.stat().st_mtime, reverse=True):
            usable = not place.name.startswith("draft-") and _load(place)
            size = (place / "files.tar").stat().st_size if usable else 0
            if usable and size <= room and kept < SETUP_CACHE_ENTRIES:
                room, kept = room - size, kept + 1
            else:
                scratch.remove(place)

    @contextlib.contextmanager
    def _lock(self, kind: int) -> Iterator[None]:
        with (self._folder / "lock").open("a") as file:
            fcntl.flock(file, kind)
            yield


def _load(place: Path) -> Entry | None:
    """Loads an entry.

    Returns None if it is damaged, or so old that unpinned packages may have moved on.
    """
    try:
        if time.time() - (place / "files.tar").stat().st_mtime < SETUP_CACHE_TIME.total_seconds():
            return Entry(**json.loads((place / "entry.json").read_text()))
    except (OSError, ValueError, TypeError):
        pass
    return None
