"""One part as `hq up` sees it: a process that is started again when it ends."""

import socket
import subprocess
import sys
import time
from collections.abc import Mapping

from hq_admin.up.link import kill_family

STEADY_SECONDS = 10
LONGEST_PAUSE_SECONDS = 10


class Child:
    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        self.name = name
        self._environment = environment
        self.failures = 0
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        self.link, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            # -P: a folder named `bot` or `workers` where the admin stands must not be imported.
            command = [sys.executable, "-P", "-m", "hq_admin", self.name]
            self.process = subprocess.Popen(
                [*command, "--link", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env=self._environment,
                pass_fds=[theirs.fileno()],
                # Ctrl-C reaches `hq up` alone, which stops the parts before their servers.
                start_new_session=True,
            )
        self.ready = False
        self.restart_at = None
        self._started_at = time.monotonic()

    def bury(self) -> float:
        """Ends whatever is left of it, and gives the pause before its next start."""
        kill_family(self.process.pid)
        self.process.wait()
        self.link.close()
        now = time.monotonic()
        self.failures = 1 if now - self._started_at > STEADY_SECONDS else self.failures + 1
        pause: float = min(2 ** (self.failures - 1) - 1, LONGEST_PAUSE_SECONDS)
        self.ready = False
        self.restart_at = now + pause
        return pause
