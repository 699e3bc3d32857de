"""The calls that bring one message of the outbox to the chat."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from aiogram.methods import (
    EditMessageCaption,
    EditMessageText,
    SendDocument,
    SendMessage,
    SendPhoto,
    TelegramMethod,
)
from aiogram.types import (
    BufferedInputFile,
    ForceReply,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    ReplyParameters,
)
from sqlalchemy import select

from bot.outgoing.app_buttons import open_button
from bot.telegram.entities import CAPTION_UNITS, Piece, pieces_of
from hq_core.base.limits import CHAT_TEXT_CHARACTERS, SHOWN_FILE_BYTES
from hq_core.base.plain_text import clipped
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Message
from hq_core.model.inbox import Words
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.send_queue import topic_for
from hq_core.records.chat.settings import is_quiet_hour

ROW_CHARACTERS = 28
# A preview would have Telegram fetch an address that a model wrote.
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


@dataclass(frozen=True)
class Part:
    piece: Piece
    file: BufferedInputFile | None = None


def calls_for(
    tx: Tx, message: Message, chat: int, public_url: str, plain: bool
) -> list[TelegramMethod[Any]]:
    """`plain` leaves out all that Telegram may refuse: styles, the topic, a picture as such."""
    parts = _parts(tx, message)
    keyboard = _keyboard(message, None if plain else open_button(tx, message, public_url))
    if message.telegram_id:
        return [_edit(message, parts[-1], chat, keyboard, plain)]
    topic = topic_for(tx, message)
    calls = []
    for part in parts:
        fields: dict[str, Any] = {"chat_id": chat, "disable_notification": True}
        fields["message_thread_id"] = None if plain else topic
        if part is parts[0]:
            fields["disable_notification"] = not message.loud or is_quiet_hour(tx)
            fields["reply_parameters"] = None if plain else _request_of(tx, message, topic)
        if part is parts[-1]:
            is_prompt = message.form is Form.PROMPT
            fields["reply_markup"] = ForceReply() if is_prompt else keyboard
        calls.append(_send(part, fields, message.form is Form.PHOTO, plain))
    return calls[len(message.earlier_ids or ()) :] or calls[-1:]


def _parts(tx: Tx, message: Message) -> list[Part]:
    is_markdown = message.form is Form.MARKDOWN
    if message.blob and message.form is Form.REVIEW:
        return _review_parts(tx, message, message.blob)
    if message.blob:
        return _file_parts(message, load_blob(tx, message.blob))
    if len(message.text) <= CHAT_TEXT_CHARACTERS:
        return [Part(piece) for piece in pieces_of(message.text, is_markdown) or [Piece("…")]]
    file = BufferedInputFile(message.text.encode(), "answer.md" if is_markdown else "answer.txt")
    start = clipped(message.text.strip(), CAPTION_UNITS // 3)
    return [Part(Piece(f"{start}\n\n{phrase(tx, 'long-answer')}"), file)]


def _review_parts(tx: Tx, message: Message, diff: str) -> list[Part]:
    """The page is made here, as the tap that asked for it held the write lock."""
    from hq_core.views.review.as_file import review_as_file

    task = tx.get_one(Task, message.task_id)
    page = review_as_file(tx, task)
    parts = _file_parts(message, page.content)
    if not page.is_whole and (rest := load_blob(tx, diff)):
        parts.append(Part(Piece(""), BufferedInputFile(rest, f"{task.name}.diff")))
    return parts


def _file_parts(message: Message, content: bytes) -> list[Part]:
    """A short text file is also shown in the chat itself."""
    name = message.file_name or "file"
    shown = []
    if name.lower().endswith((".md", ".txt")) and len(content) <= SHOWN_FILE_BYTES:
        with suppress(UnicodeDecodeError):
            shown = pieces_of(content.decode("utf-8-sig"), name.lower().endswith(".md"))
    caption = pieces_of(message.text[: 2 * CAPTION_UNITS], False, CAPTION_UNITS) or [Piece("")]
    return [*map(Part, shown), Part(caption[0], BufferedInputFile(content, name))]


def _send(part: Part, fields: dict[str, Any], is_photo: bool, plain: bool) -> TelegramMethod[Any]:
    text, entities = part.piece.text, None if plain else part.piece.entities or None
    if part.file is None:
        return SendMessage(text=text, entities=entities, link_preview_options=NO_PREVIEW, **fields)
    if is_photo and not plain:
        return SendPhoto(photo=part.file, caption=text, **fields)
    return SendDocument(document=part.file, caption=text, **fields)


def _edit(
    message: Message, part: Part, chat: int, keyboard: InlineKeyboardMarkup | None, plain: bool
) -> TelegramMethod[Any]:
    fields: dict[str, Any] = {"chat_id": chat, "message_id": message.telegram_id}
    fields["reply_markup"] = keyboard
    if part.file:
        return EditMessageCaption(caption=part.piece.text, **fields)
    fields["entities"] = None if plain else part.piece.entities or None
    return EditMessageText(text=part.piece.text, link_preview_options=NO_PREVIEW, **fields)


def _keyboard(message: Message, last: InlineKeyboardButton | None) -> InlineKeyboardMarkup | None:
    """Short labels share a row. Of three or more, the first stands alone, so no slip hits it."""
    rows: list[list[InlineKeyboardButton]] = []
    for label, data in message.buttons:
        key = InlineKeyboardButton(text=label.strip() or "…", callback_data=data)
        is_open = len(rows) > (len(message.buttons) > 2)
        if is_open and sum(len(each.text) for each in (*rows[-1], key)) <= ROW_CHARACTERS:
            rows[-1].append(key)
            if len(rows[-1]) > 3:
                rows.append([rows[-1].pop()])
        else:
            rows.append([key])
    rows += [[last]] if last else []
    return InlineKeyboardMarkup(inline_keyboard=rows) if rows else None


def _request_of(tx: Tx, message: Message, topic: int | None) -> ReplyParameters | None:
    """An answer or a card points to the words that it is for."""
    if message.form not in (Form.MARKDOWN, Form.CARD) or message.task_id is None:
        return None
    words = select(Words.message_id).filter_by(task_id=message.task_id, topic_id=topic)
    first = tx.scalar(words.order_by(Words.id).limit(1))
    return ReplyParameters(message_id=first, allow_sending_without_reply=True) if first else None
