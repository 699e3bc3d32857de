"""Shows "typing" while a tact works on the owner's words."""

import asyncio
from contextlib import suppress

from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError
from aiogram.methods import SendChatAction

from bot.door import Door
from bot.wakeups import Wakeup
from hq_core.views.chat.typing import may_type_soon, typing_topics

RENEW_SECONDS = 4  # Telegram shows it for five
LOOK_SECONDS = 0.5
IDLE_SECONDS = 60


class Typing:
    def __init__(self, door: Door) -> None:
        self._door, self.bell = door, Wakeup()

    async def step(self) -> None:
        door = self._door
        await door.caught_up.wait()
        await door.pace.resume()
        if (topics := await door.read(typing_topics)) and (chat := await door.read(door.owner)):
            for topic in topics:
                with suppress(TelegramBadRequest, TelegramForbiddenError):
                    await door.api.call(
                        SendChatAction(chat_id=chat, action="typing", message_thread_id=topic)
                    )
            await asyncio.sleep(RENEW_SECONDS)
            return
        if not await door.read(may_type_soon):
            await self.bell.wait(IDLE_SECONDS)
        await asyncio.sleep(LOOK_SECONDS)
