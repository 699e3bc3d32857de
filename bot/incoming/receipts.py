"""The receipt is a reaction. Of a backlog only the newest messages get one."""

import asyncio
from collections import deque
from collections.abc import Iterable

from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError, TelegramRetryAfter
from aiogram.methods import SetMessageReaction
from aiogram.types import ReactionTypeEmoji

from bot.door import Door
from bot.telegram.rate_limit import BURST, RateLimiter
from bot.wakeups import Wakeup


def receipt(chat: int, message_id: int) -> SetMessageReaction:
    eyes = ReactionTypeEmoji(emoji="👀")
    return SetMessageReaction(chat_id=chat, message_id=message_id, reaction=[eyes])


class Receipts:
    def __init__(self, door: Door) -> None:
        self._door, self._bell, self._pace = door, Wakeup(), RateLimiter()
        self._owed: deque[tuple[int, int]] = deque(maxlen=BURST)

    def owe(self, receipts: Iterable[tuple[int, int]]) -> None:
        self._owed.extend(receipts)
        self._bell.ring()

    async def step(self) -> None:
        if not self._owed:
            await self._bell.wait(60)
            return
        if self._pace.left() < 1:
            await asyncio.sleep(1)
        await self._door.pace.resume()
        self._pace.spend()
        owed = self._owed.pop()
        try:
            await self._door.api.call(receipt(*owed))
        except (TelegramBadRequest, TelegramForbiddenError):
            pass  # the message was deleted, or the bot blocked
        except Exception as failure:
            self._owed.append(owed)
            if not isinstance(failure, TelegramRetryAfter):
                raise
            self._door.pace.hold(failure.retry_after)
