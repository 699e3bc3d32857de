"""Commit, then confirm, then a receipt."""

import asyncio
import hashlib
import json

from aiogram.methods import AnswerCallbackQuery, GetUpdates, SetMessageReaction
from aiogram.types import ReactionTypeEmoji
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from bot.api import Json
from bot.commands import all_commands
from bot.door import Door
from hq_core.chat.buttons import press
from hq_core.chat.outbox import say
from hq_core.chat.owner import pair
from hq_core.errors import Refused
from hq_core.goals.routing import goal_for
from hq_core.inbox.tables import Update
from hq_core.inbox.words import file_words
from hq_core.storage.database import Tx


class Intake:
    def __init__(self, door: Door) -> None:
        self._door = door
        self._offset: int | None = None

    async def step(self) -> None:
        door = self._door
        offset, self._offset = self._offset, None
        updates = await door.api.call(GetUpdates(offset=offset, timeout=25), 40)
        if updates:
            await door.write(self._take, updates, asyncio.get_running_loop())
            for call in self._calls:
                door.aside(door.api.call(call))
            self._offset = updates[-1]["update_id"] + 1

    def _take(self, tx: Tx, updates: list[Json], _: object) -> None:
        self._calls: list[AnswerCallbackQuery | SetMessageReaction] = []
        for raw in updates:
            body = raw.get("message") or raw.get("callback_query") or {}
            sender, text = body.get("from", {}).get("id"), body.get("text", "")
            if self._door.owner(tx) is None and text.startswith("/start "):
                pair(tx, text[7:], sender)
            elif sender and sender == self._door.owner(tx):
                digest = hashlib.sha256(json.dumps(raw, sort_keys=True).encode()).hexdigest()
                row = insert(Update).values(digest=digest, raw=raw, at=tx.now)
                tx.execute(row.on_conflict_do_nothing())
        for update in tx.scalars(select(Update).where(~Update.handled).order_by(Update.id)).all():
            try:
                with tx.begin_nested():
                    self._handle(tx, update.raw)
            except Refused as refusal:
                say(tx, str(refusal), loud=False)
            update.handled = True

    def _handle(self, tx: Tx, raw: Json) -> None:
        if tap := raw.get("callback_query"):
            shown = press(tx, tap["data"])
            self._calls.append(AnswerCallbackQuery(callback_query_id=tap["id"], text=shown))
            return
        message = raw["message"]
        text = message.get("text", "")
        name, _, argument = text.partition(" ")
        if name.startswith("/") and (found := all_commands().get(name[1:])):
            if reply := found.run(tx, argument):
                say(tx, reply, loud=False)
            return
        file_words(tx, goal_for(tx, text, None, None), text)
        self._calls.append(
            SetMessageReaction(
                chat_id=message["chat"]["id"],
                message_id=message["message_id"],
                reaction=[ReactionTypeEmoji(emoji="👀")],
            )
        )
