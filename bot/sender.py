"""Makes the chat match the outbox."""

from typing import Any

from aiogram.exceptions import TelegramBadRequest
from aiogram.methods import EditMessageText, SendDocument, SendMessage, TelegramMethod
from aiogram.types import BufferedInputFile, InlineKeyboardButton, InlineKeyboardMarkup
from sqlalchemy import select, update

from bot.door import Door, log
from bot.wakeups import Bell, ring_on
from hq_core.chat.outbox import OUTBOX
from hq_core.chat.tables import Message
from hq_core.storage.blobs import load_blob
from hq_core.storage.database import Tx


class Sender:
    def __init__(self, door: Door) -> None:
        self._door, self._bell = door, Bell()
        ring_on(door.db, OUTBOX, self._bell)

    async def step(self) -> None:
        if (due := await self._door.read(self._next)) is None:
            await self._bell.wait(2)
            return
        message, method = due
        values = {"sent_version": message.version}
        try:
            values["telegram_id"] = (await self._door.api.call(method))["message_id"]
        except TelegramBadRequest as refusal:
            log.warning("Telegram refused a message", cause=refusal.message)
        sent = update(Message).filter_by(id=message.id).values(values)
        await self._door.read(lambda tx: tx.execute(sent))

    def _next(self, tx: Tx) -> tuple[Message, TelegramMethod[Any]] | None:
        unsent = select(Message).where(Message.sent_version < Message.version)
        message, chat = tx.scalar(unsent.order_by(Message.id).limit(1)), self._door.owner(tx)
        if message is None or chat is None:
            return None
        rows = [[InlineKeyboardButton(text=a, callback_data=b)] for a, b in message.buttons]
        keys = InlineKeyboardMarkup(inline_keyboard=rows) if rows else None
        text = message.text
        if message.blob:
            file = BufferedInputFile(load_blob(tx, message.blob), message.file_name or "file")
            return message, SendDocument(chat_id=chat, document=file, caption=text)
        if message.telegram_id:
            return message, EditMessageText(
                chat_id=chat, message_id=message.telegram_id, text=text, reply_markup=keys
            )
        return message, SendMessage(chat_id=chat, text=text, reply_markup=keys)
