"""The test's end of the crash points: it hears each one, and springs the traps that are set."""

import json
import socketserver
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

CLAIM = "before commit in claim"


@dataclass(frozen=True)
class Point:
    pid: int
    part: str
    who: str  # the kind of job, or else the part
    job: int | None
    work: str  # the same for a job and its successors
    names: list
    at: float = field(default_factory=time.monotonic)

    @property
    def titles(self):
        return {f"{self.who}: {name}" for name in self.names}

    def is_at(self, start):
        return any(name.startswith(start) for name in self.names)


@dataclass(eq=False)
class Trap:
    """Springs once, while the process stands at the point."""

    fits: Callable
    spring: Callable
    sprung: Point | None = None


class Points:
    def __init__(self, path):
        self.passed, self.traps = [], []
        self.claims = {}  # a job -> the points at which a worker began to take it
        self._lock = threading.Lock()
        self._server = socketserver.ThreadingUnixStreamServer(str(path), self._hear)
        self._server.daemon_threads = True
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def set_trap(self, fits, spring):
        with self._lock:
            self.traps.append(trap := Trap(fits, spring))
        return trap

    def lift(self, *traps):
        with self._lock:
            self.traps = [each for each in self.traps if each not in traps]

    def _hear(self, line, *_):
        with line.makefile() as stream:
            if not (said := stream.readline()):
                return
        point = Point(**json.loads(said))
        with self._lock:
            self.passed.append(point)
            if point.is_at(CLAIM):
                self.claims.setdefault(point.job, []).append(point)
            if trap := next((each for each in self.traps if each.fits(point)), None):
                self.traps.remove(trap)
                trap.spring(point)
                trap.sprung = point
