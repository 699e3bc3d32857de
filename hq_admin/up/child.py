"""One part as `hq up` sees it: a fork that is started again when it ends."""

import os
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from typing import NoReturn

import psutil

from hq_admin.up.link import kill_process_tree
from hq_admin.up.part import run_linked
from workers.processes.heartbeat import Heartbeat

STEADY_SECONDS = 10
# A part pauses for this share of the time that it has been failing, so a short outage stays short.
PAUSE_SHARE = 0.1
LONGEST_PAUSE_SECONDS = 10


class Child:
    def __init__(self, name: str) -> None:
        self.name = name
        self.failures, self._failing_since = 0, 0.0
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        self.link, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.heartbeat = Heartbeat()
        # A stop signal that reached the fork too early would run this process's handler there.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        with theirs:
            if not (pid := os.fork()):
                _run_in_child(self.name, theirs, self.heartbeat)
        self.process = psutil.Process(pid)
        self.ready = False
        self.restart_at = None
        self._started_at = time.monotonic()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def exit_code(self, seconds: float = 0) -> int | None:
        try:
            return self.process.wait(max(0, seconds))
        except psutil.TimeoutExpired:
            return None

    def reap(self) -> float:
        """Kills whatever is left of the part, and returns the pause before its next start."""
        kill_process_tree(self.process.pid)
        self.process.wait()
        self.link.close()
        now = time.monotonic()
        self.failures = 1 if now - self._started_at > STEADY_SECONDS else self.failures + 1
        if self.failures == 1:
            self._failing_since = now
        pause = round(min((now - self._failing_since) * PAUSE_SHARE, LONGEST_PAUSE_SECONDS), 1)
        self.ready = False
        self.restart_at = now + pause
        return pause


def _run_in_child(name: str, link: socket.socket, heartbeat: Heartbeat) -> NoReturn:
    code = 1
    try:
        # Ctrl-C reaches `hq up` alone, which stops the parts before their servers.
        os.setsid()
        # The locks of `hq up`, and its ends of the links, must close when it dies.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.closerange(3, link.fileno())
        os.closerange(link.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        heartbeat.start()  # before the signals are let in, so that its thread takes none
        for stop in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(stop, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        code = run_linked(name, link)
    except SystemExit as ending:
        code = int(bool(ending.code))
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(code)
