"""Waiting for NOTIFY. Callers also look again on a time-out, so a missed one only delays."""

import time
from contextlib import suppress

import psycopg
from psycopg import sql

from hq_core.storage.database import Database


class Listener:
    def __init__(self, db: Database, *channels: str) -> None:
        self._db, self._channels = db, channels
        self._connection: psycopg.Connection | None = None
        with suppress(psycopg.OperationalError):
            self._connect()

    def wait(self, seconds: float) -> list[str]:
        """The payloads that arrived; none after `seconds`, or when the connection was renewed."""
        try:
            if self._connection is None:
                self._connect()
                return []
            heard = list(self._connection.notifies(timeout=seconds, stop_after=1))
            if heard:
                heard += self._connection.notifies(timeout=0)
            return [notice.payload for notice in heard]
        except psycopg.OperationalError:
            self.close()
            time.sleep(min(seconds, 0.5))
            return []

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _connect(self) -> None:
        self._connection = self._db.connect()
        self._connection.autocommit = True
        for channel in self._channels:
            self._connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
