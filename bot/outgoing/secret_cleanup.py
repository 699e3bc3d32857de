"""Deletes secrets from the chat, and says when the time for one is up."""

from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError
from aiogram.methods import DeleteMessage
from sqlalchemy import select, update

from bot.door import Door
from bot.wakeups import Wakeup
from hq_core.base.storage.database import Tx
from hq_core.model.secrets import WithheldMessage
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.secret_requests import announce_time_up

IDLE_SECONDS = 600


class SecretCleanup:
    def __init__(self, door: Door) -> None:
        self._door, self.bell = door, Wakeup()

    async def step(self) -> None:
        door = self._door
        chat, due, seconds = await door.write_unlocked(self._due)
        for message_id in due:
            stays = False
            try:
                await door.api.call(DeleteMessage(chat_id=chat, message_id=message_id))
            except (TelegramBadRequest, TelegramForbiddenError) as refusal:
                # Telegram lets a bot delete a message for 48 hours.
                stays = "to delete not found" not in refusal.message
            await door.write_unlocked(_note, message_id, stays)
        await self.bell.wait(seconds)

    def _due(self, tx: Tx) -> tuple[int, list[int], float]:
        left = announce_time_up(tx)
        due = list(tx.scalars(select(WithheldMessage.message_id).filter_by(is_to_delete=True)))
        chat = self._door.owner(tx) if due else None
        return chat or 0, due, left.total_seconds() if left else IDLE_SECONDS


def _note(tx: Tx, message_id: int, stays: bool) -> None:
    tx.execute(update(WithheldMessage).filter_by(message_id=message_id).values(is_to_delete=False))
    if stays:
        say(tx, phrase(tx, "secret-stays"))
