"""Postgres' notifications, for coroutines."""

import asyncio
import threading
from contextlib import closing, suppress

from hq_core.base.storage.database import Database
from hq_core.base.storage.listener import Listener


class Wakeup:
    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def ring(self) -> None:
        self._rung.set()

    async def wait(self, seconds: float) -> None:
        """A ring since the last wait counts, so none is missed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        self._rung.clear()


def wake_on_notify(db: Database, channel: str, *bells: Wakeup) -> None:
    """Rings a wakeup at each notification, until the running loop closes."""
    loop = asyncio.get_running_loop()
    listener = Listener(db, channel)

    def listen() -> None:
        with closing(listener), suppress(RuntimeError):
            while not loop.is_closed():
                if listener.wait(1):
                    for bell in bells:
                        loop.call_soon_threadsafe(bell.ring)

    threading.Thread(target=listen, daemon=True).start()
