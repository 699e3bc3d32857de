"""Commit, then confirm. aiogram's own polling confirms first, and so can lose a message."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from aiogram.exceptions import TelegramConflictError
from aiogram.methods import AnswerCallbackQuery, GetUpdates

from bot.commands import replying_to
from bot.door import Door, log
from bot.incoming.admission import store_updates
from bot.incoming.held_messages import answered_holds, end_answered_holds
from bot.incoming.receipts import Receipts
from bot.incoming.secret_messages import SecretFilter
from bot.incoming.updates import BATCH, AfterCommit, Slow, explain, handle_stored
from bot.telegram.api import CALL_SECONDS, Json
from bot.wakeups import Wakeup
from hq_core.base.plain_text import clipped
from hq_core.base.storage.database import CHANGED, Tx
from hq_core.records.chat.absence import note_listening
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.topics import use_topic

POLL_SECONDS = 25
NOTE_SECONDS = 60
CONFLICT_SECONDS = 3
CONFLICT_REMINDER_SECONDS = 6 * 3600
TOAST_CHARACTERS = 200


class Intake:
    def __init__(self, door: Door, receipts: Receipts, bells: Sequence[Wakeup]) -> None:
        """`bells` ring when the owner has been heard from."""
        self._door, self._receipts, self._bells = door, receipts, bells
        self._offset: int | None = None
        self._noted_at = self._warned_at = 0.0

    async def step(self) -> None:
        count = 0
        try:
            count = await self._poll()
        finally:
            if count < BATCH:
                self._door.caught_up.set()

    async def end_holds(self) -> None:
        """It is apart from the polls, as the answer can also come from a page."""
        if await self._door.read(answered_holds):
            self._follow(await self._door.write(self._end_holds))

    async def _poll(self) -> int:
        # An offset is sent once and then dropped. After a quiet week the ids start again, perhaps
        # lower, and an old offset would confirm the new ones unseen.
        offset, self._offset = self._offset, None
        # The wall clock, as the monotonic one stands still while the host sleeps.
        is_note_due = time.time() - self._noted_at > NOTE_SECONDS
        seconds = 0 if is_note_due or not self._door.caught_up.is_set() else POLL_SECONDS
        poll = GetUpdates(offset=offset, limit=BATCH, timeout=seconds, allowed_updates=[])
        try:
            updates = await self._door.api.call(poll, POLL_SECONDS + CALL_SECONDS)
        except TelegramConflictError as conflict:
            await self._report(conflict.message)
            return 0
        if len(updates) >= BATCH:
            self._door.caught_up.clear()
        if updates or is_note_due:
            self._follow(after := await self._door.write(self._take, updates, wake=False))
            while after.count == BATCH:
                self._follow(after := await self._door.write(self._take, [], wake=False))
        if updates:
            self._offset = updates[-1]["update_id"] + 1
        if is_note_due:
            await self._door.write_unlocked(note_listening)
            self._noted_at = time.time()
        return len(updates)

    def _take(self, tx: Tx, updates: list[Json]) -> AfterCommit:
        secrets = SecretFilter(tx, self._door.settings, updates)
        store_updates(tx, updates, self._door.owner(tx), secrets)
        after = handle_stored(tx)
        after.is_heard = bool(after.count) or secrets.took_any
        if after.is_heard:
            tx.notify(CHANGED)
        return after

    def _end_holds(self, tx: Tx) -> AfterCommit:
        end_answered_holds(tx, self._door.settings, self._door.owner(tx))
        return replace(handle_stored(tx), is_heard=True)

    def _follow(self, after: AfterCommit) -> None:
        door = self._door
        self._receipts.owe(after.receipts)
        for tap, text in after.toasts:
            toast = AnswerCallbackQuery(callback_query_id=tap, text=clipped(text, TOAST_CHARACTERS))
            door.in_background(door.api.call(toast))
        for slow in after.slow:
            door.in_background(self._run_slow(slow))
        for bell in self._bells if after.is_heard else ():
            bell.ring()

    async def _run_slow(self, slow: Slow) -> None:
        with use_topic(slow.topic_id), replying_to(slow.reply_to):
            try:
                if reply := await asyncio.to_thread(slow.run, self._door.db):
                    await self._door.write_unlocked(lambda tx: say(tx, reply, loud=False))
            except Exception as failure:
                await self._door.write_unlocked(explain, failure)

    async def _report(self, conflict: str) -> None:
        log.error("HQ cannot hear the owner: something else reads this bot", cause=conflict)
        if time.time() - self._warned_at > CONFLICT_REMINDER_SECONDS:
            cause = "webhook" if "webhook" in conflict.lower() else "poller"
            await self._door.write_unlocked(
                lambda tx: say(tx, phrase(tx, "door-conflict", cause=cause))
            )
            self._warned_at = time.time()
        await asyncio.sleep(CONFLICT_SECONDS)
