"""Makes the chat match the outbox. Talk, files and cards each have a lane, so none holds another.

A message is marked after Telegram took it: a crash in between repeats it, and none is lost.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from aiogram.exceptions import (
    AiogramError,
    TelegramBadRequest,
    TelegramEntityTooLarge,
    TelegramForbiddenError,
    TelegramNetworkError,
    TelegramRetryAfter,
)
from aiogram.methods import TelegramMethod
from sqlalchemy import ColumnElement
from tenacity import retry, retry_if_exception_type, wait_fixed

from bot.door import FIRST_PAUSE, Door, log
from bot.outgoing.message_calls import calls_for
from bot.wakeups import Wakeup
from hq_core.base.errors import Unavailable
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message
from hq_core.records.chat import send_queue

LONGEST_LOOK_SECONDS = 16
UPLOAD_SECONDS = 300
LONGEST_BLOCKED_SECONDS = 600


class Lane:
    def __init__(self, door: Door, carries: ColumnElement[bool], reserve: int = 0) -> None:
        self.bell = Wakeup()
        self._door, self._carries, self._reserve = door, carries, reserve
        self._blocked_seconds, self._look_seconds = 0, 1
        self._public_url = door.settings.public_url

    async def step(self) -> None:
        pace = self._door.pace
        is_spent = pace.left() < self._reserve + 1
        # What waits for a tap never waits for the pace.
        among = self._carries & send_queue.NEEDS_A_TAP if is_spent else self._carries
        if (due := await self._door.write_unlocked(self._next, among)) is None:
            # A new message wakes the sender. Only one that waits for its time has to be polled for.
            self._look_seconds = min(2 * self._look_seconds, LONGEST_LOOK_SECONDS)
            await self.bell.wait(FIRST_PAUSE if is_spent else self._look_seconds)
            return
        self._look_seconds = 1
        message, chat, calls = due
        try:
            try:
                await self._send(message, calls)
            except TelegramBadRequest as refusal:
                await self._after_refusal(message, chat, refusal)
            self._blocked_seconds = 0
        except TelegramRetryAfter as flood:
            pace.hold(flood.retry_after)
        except TelegramForbiddenError as refusal:
            await self._wait_for_owner(refusal.message)
        except (TelegramBadRequest, TelegramEntityTooLarge) as refusal:
            log.warning("Telegram refused a message", message=message.id, cause=refusal.message)
            await self._note(send_queue.mark_refused, message.id, message.version, refusal.message)
        except AiogramError as failure:
            if isinstance(failure, TelegramNetworkError) and not message.blob:
                raise  # nothing would get through, so the order is kept
            log.warning("a message failed", message=message.id, cause=self._door.api.cause(failure))
            await self._note(send_queue.mark_failed, message.id)
            await asyncio.sleep(FIRST_PAUSE)

    def _next(
        self, tx: Tx, among: ColumnElement[bool]
    ) -> tuple[Message, int, list[TelegramMethod[Any]]] | None:
        message = send_queue.next_due(tx, among)
        if message is None or (chat := self._door.owner(tx)) is None:
            return None
        try:
            return message, chat, calls_for(tx, message, chat, self._public_url, plain=False)
        except (ValueError, LookupError, RecursionError) as fault:
            log.error("a message cannot be composed", message=message.id, exc_info=fault)
            send_queue.mark_refused(tx, message.id, message.version, type(fault).__name__)
            return None

    async def _send(self, message: Message, calls: list[TelegramMethod[Any]]) -> None:
        door = self._door
        for call in calls:
            await door.pace.resume()
            door.pace.spend()
            result = await (
                door.api.call(call, UPLOAD_SECONDS) if message.blob else door.api.call(call)
            )
            telegram_id = message.telegram_id or result["message_id"]
            if call is calls[-1]:
                await self._note(send_queue.mark_sent, message.id, message.version, telegram_id)
            else:
                await self._note(send_queue.mark_piece_sent, message.id, telegram_id)

    async def _after_refusal(self, message: Message, chat: int, why: TelegramBadRequest) -> None:
        def plainly(tx: Tx) -> list[TelegramMethod[Any]]:
            fresh = tx.get_one(Message, message.id)
            return calls_for(tx, fresh, chat, self._public_url, plain=True)

        if "not modified" in why.message:
            await self._note(send_queue.mark_sent, message.id, message.version, message.telegram_id)
        elif "to edit not found" in why.message or "can't be edited" in why.message:
            await self._note(send_queue.mark_deleted, message.id, message.version)
        elif "chat not found" in why.message:  # the owner has yet to open the chat
            raise TelegramForbiddenError(why.method, why.message)
        else:
            await self._send(message, await self._door.read(plainly))

    async def _wait_for_owner(self, cause: str) -> None:
        """Keeps every message until the owner writes to the bot, which wakes the sender."""
        if not self._blocked_seconds:
            log.error("The bot may not write to the owner: open its chat and start it", cause=cause)
        self._blocked_seconds = min(2 * self._blocked_seconds or 1, LONGEST_BLOCKED_SECONDS)
        await self.bell.wait(self._blocked_seconds)

    @retry(retry=retry_if_exception_type(Unavailable), wait=wait_fixed(1))
    async def _note(self, use: Callable[..., None], *arguments: Any) -> None:
        """Records the result even through an outage of Postgres, so that nothing is sent twice."""
        await self._door.write_unlocked(use, *arguments)
