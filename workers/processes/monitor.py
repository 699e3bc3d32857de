"""A sign of life for an outside monitor, which tells the owner when the signs stop."""

import threading
import time
import urllib.request

import structlog

from hq_core.base.storage.database import Database
from hq_core.records.jobs.hosts import present_hosts

PING_SECONDS = 60

log = structlog.get_logger()


class Monitor:
    def __init__(self, db: Database, address: str) -> None:
        self._db, self._address, self._due = db, address, 0.0

    def after_sweep(self) -> None:
        """An HQ with no worker does nothing, and so does not count as alive."""
        if self._address and time.monotonic() >= self._due:
            with self._db.read() as tx:
                if not present_hosts(tx):
                    return
            self._due = time.monotonic() + PING_SECONDS
            threading.Thread(target=self._ping, daemon=True).start()

    def _ping(self) -> None:
        try:
            urllib.request.urlopen(self._address, timeout=10).close()
        except (OSError, ValueError) as failure:
            # The address is a secret of sorts: whoever has it can fake a sign of life.
            log.warning("the monitor was not reached", cause=type(failure).__name__)
