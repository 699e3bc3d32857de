"""How a parent tells a frozen fork from a busy one, with no help from Postgres or Redis."""

import mmap
import threading
import time

BEAT_SECONDS = 2
# Looks are further apart than beats, so one missed look is already a late beat.
LOOKS_UNTIL_FROZEN = 3


class Heartbeat:
    """One byte that both sides of a fork share. The child sets it, and the parent clears it."""

    def __init__(self) -> None:
        self._byte = mmap.mmap(-1, 1)
        self._missed = 0

    def start(self) -> None:
        threading.Thread(target=self._beat, daemon=True).start()

    def look(self) -> int:
        """How many looks in a row have found no beat. A host that sleeps takes no looks."""
        self._missed = 0 if self._byte[0] else self._missed + 1
        self._byte[0] = 0
        return self._missed

    def _beat(self) -> None:
        while True:
            self._byte[0] = 1
            time.sleep(BEAT_SECONDS)
