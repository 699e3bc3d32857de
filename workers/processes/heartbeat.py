"""How a parent tells a frozen fork from a busy one, with no help from Postgres or Redis."""

import mmap
import threading
import time
from contextlib import suppress
from pathlib import Path

BEAT_SECONDS = 1
# A fork is frozen after this many looks in a row with no beat.
LOOKS_IF_BUSY = 10
# It is frozen sooner if it has also taken no processor time and no page of memory.
LOOKS_IF_STILL = 4


class Heartbeat:
    """One byte that both sides of a fork share. The child sets it, and the parent clears it."""

    def __init__(self) -> None:
        self._byte = mmap.mmap(-1, 1)
        self._missed: list[bytes] = []  # the kernel's figures for the fork, at each missed look

    def start(self) -> None:
        threading.Thread(target=self._beat, daemon=True).start()

    def is_frozen(self, pid: int) -> bool:
        """Takes one look. Looks are at least a beat apart, and a host that sleeps takes none."""
        self._missed = [] if self._byte[0] else [*self._missed, _figures(pid)]
        self._byte[0] = 0
        last = self._missed[-LOOKS_IF_STILL:]
        is_still = len(last) == LOOKS_IF_STILL and len(set(last)) == 1
        return is_still or len(self._missed) >= LOOKS_IF_BUSY

    def _beat(self) -> None:
        while True:
            self._byte[0] = 1
            time.sleep(BEAT_SECONDS)


def _figures(pid: int) -> bytes:
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_bytes()
    return b""
