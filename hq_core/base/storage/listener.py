"""Waiting for NOTIFY. Callers also look again on a time-out, so a missed one only delays."""

import time
from contextlib import suppress
from multiprocessing.connection import wait

import psycopg
from psycopg import sql

from hq_core.base.storage.database import Database


class Listener:
    def __init__(self, db: Database, *channels: str) -> None:
        self._db, self._channels = db, channels
        self._connection: psycopg.Connection | None = None
        with suppress(psycopg.OperationalError):
            self._connect()

    @property
    def sockets(self) -> list[int]:
        """The sockets to select on. A caller that does so then calls `wait(0)`."""
        return [self._connection.fileno()] if self._connection else []

    def wait(self, seconds: float) -> list[str]:
        """The payloads that arrived. A renewed connection gives an empty one, for those missed."""
        try:
            if self._connection is None:
                self._connect()
                return [""]
            # The library's own wait wakes ten times a second.
            heard = list(self._connection.notifies(timeout=0))
            if not heard and wait(self.sockets, seconds):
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
        connection = self._db.connect()
        connection.autocommit = True
        for channel in self._channels:
            connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
        self._connection = connection
