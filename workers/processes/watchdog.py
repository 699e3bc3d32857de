"""Notices a job that hangs while the other threads of its worker run on, and renew its lease."""

import threading
import time
from datetime import timedelta

from hq_core.base import limits
from hq_core.model.jobs import JobKind

# The longest that a job waits for one thing without waking. An agent's loop wakes all the time.
LONGEST_WAITS = {
    JobKind.TACT: timedelta(0),
    JobKind.MCP_CALL: timedelta(seconds=limits.ACTION_SECONDS),
}


class Watchdog:
    def __init__(self, kind: JobKind) -> None:
        """Make it in the job's thread, and ask it from another."""
        self._clock = time.pthread_getcpuclockid(threading.get_ident())
        self._longest_wait = LONGEST_WAITS.get(kind, limits.CHECK_TIME)
        self._used, self._ran_at = 0, time.monotonic()

    def is_hung(self, *, has_lease: bool) -> bool:
        """A job that has lost its lease has nothing left to wait for."""
        if (used := time.clock_gettime_ns(self._clock)) != self._used:
            self._used, self._ran_at = used, time.monotonic()
        still = timedelta(seconds=time.monotonic() - self._ran_at)
        return still > limits.HUNG_JOB_TIME + (self._longest_wait if has_lease else timedelta(0))
