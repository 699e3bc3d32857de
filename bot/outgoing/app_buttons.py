"""The buttons that open the dashboard inside Telegram, where HQ_PUBLIC_URL is set."""

from aiogram.exceptions import TelegramBadRequest
from aiogram.methods import SetChatMenuButton
from aiogram.types import InlineKeyboardButton, MenuButtonDefault, MenuButtonWebApp, WebAppInfo
from sqlalchemy import select

from bot.door import Door, log
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.tasks import task_name
from hq_core.records.chat.language import phrase

ABOUT_A_CHANGE = (QuestionKind.MERGE, QuestionKind.LAST_ROUND)


def open_button(tx: Tx, message: Message, public_url: str) -> InlineKeyboardButton | None:
    if not (public_url and message.buttons and message.task_id):
        return None
    asked = select(Question.id).filter_by(message_id=message.id)
    if not tx.scalar(asked.where(Question.kind.in_(ABOUT_A_CHANGE))):
        return None
    app = WebAppInfo(url=f"{public_url}/telegram?task={task_name(message.task_id)}")
    return InlineKeyboardButton(text=phrase(tx, "review-open"), web_app=app)


async def keep_menu_button(door: Door) -> None:
    """It is set for the owner's chat alone, so that strangers do not learn the address."""
    owner, shown = await door.read(lambda tx: (door.owner(tx), preferences.MENU_BUTTON.get(tx)))
    address = door.settings.public_url
    wanted = f"{owner} {address}" if address else None
    if owner is None or shown == wanted:
        return
    button = (
        MenuButtonWebApp(text="HQ", web_app=WebAppInfo(url=f"{address}/telegram"))
        if address
        else MenuButtonDefault()
    )
    try:
        await door.api.call(SetChatMenuButton(chat_id=owner, menu_button=button))
    except TelegramBadRequest as refusal:  # as before the owner has opened the chat
        log.warning("Telegram refused the menu button", cause=refusal.message)
    else:
        await door.write_unlocked(preferences.MENU_BUTTON.set, wanted)
