"""What the bot's loops share."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import structlog
from aiogram.exceptions import AiogramError, TelegramRetryAfter

from bot.telegram.api import Api
from bot.telegram.rate_limit import RateLimiter
from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database, Tx
from hq_core.records.chat.owner import paired_owner

T = TypeVar("T")
log = structlog.get_logger()

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 5.0


async def _in_thread(
    transaction: AbstractContextManager[Tx], use: Callable[..., T], *arguments: Any
) -> T:
    def run() -> T:
        with transaction as tx:
            return use(tx, *arguments)

    return await asyncio.to_thread(run)


class Door:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.api = Api(settings)
        self.db = Database(settings.database_url.get_secret_value())
        self.pace = RateLimiter()
        # Unset while a backlog is filed, whose pace downloads and cards would halve.
        self.caught_up = asyncio.Event()
        self._asides: set[asyncio.Task[None]] = set()

    def owner(self, tx: Tx) -> int | None:
        return self.settings.owner_id or paired_owner(tx)

    async def read(self, use: Callable[..., T], *arguments: Any) -> T:
        return await _in_thread(self.db.read(), use, *arguments)

    async def write(self, use: Callable[..., T], *arguments: Any, wake: bool = True) -> T:
        return await _in_thread(self.db.write(wake=wake), use, *arguments)

    async def write_unlocked(self, use: Callable[..., T], *arguments: Any) -> T:
        return await _in_thread(self.db.write_unlocked(), use, *arguments)

    async def repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        """Repeats a step for ever. Neither an outage nor a fault ends the loop."""
        pause = FIRST_PAUSE
        while True:
            try:
                await step()
                pause = FIRST_PAUSE
            except TelegramRetryAfter as flood:
                await asyncio.sleep(flood.retry_after)
            except Exception as failure:
                if pause < LONGEST_PAUSE:
                    self._report(failure)
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)

    def in_background(self, work: Coroutine[Any, Any, Any]) -> None:
        """Starts work that nothing waits for, and whose failure loses nothing."""

        async def run() -> None:
            try:
                await work
            except Exception as failure:
                self._report(failure)

        self._asides.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._asides.discard)

    def _report(self, failure: Exception) -> None:
        if isinstance(failure, AiogramError | Unavailable):
            log.warning("a call failed", cause=self.api.cause(failure))
        else:
            log.error("a step failed", exc_info=failure)
