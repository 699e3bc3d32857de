"""What the bot keeps up by itself, off the path of any request: cards, the digest, the menu."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from aiogram.methods import SetMyCommands
from aiogram.types import BotCommand

from bot.commands import menu
from bot.door import Door
from bot.outgoing.app_buttons import keep_menu_button
from bot.wakeups import Wakeup
from hq_core.views.chat.cards import follow_history, refresh_live_cards
from hq_core.views.chat.digest import digest_if_due
from hq_core.views.chat.welcome import continue_onboarding

# Changes gather for this long, so a quick run of them is one edit.
GATHER_SECONDS = 0.7
ROUND_SECONDS = 20
DESCRIPTION_CHARACTERS = 256


class Upkeep:
    def __init__(self, door: Door, end_holds: Callable[[], Awaitable[None]]) -> None:
        self._door, self._end_holds, self.bell = door, end_holds, Wakeup()
        self._round_at = 0.0
        self._menu: dict[str, str] = {}

    async def step(self) -> None:
        door = self._door
        await door.caught_up.wait()
        await self._end_holds()
        while await door.write_unlocked(follow_history):
            await asyncio.sleep(GATHER_SECONDS)
        await door.write_unlocked(continue_onboarding)
        if time.monotonic() - self._round_at >= ROUND_SECONDS:
            self._round_at = time.monotonic()
            await door.write_unlocked(refresh_live_cards)
            await door.write_unlocked(digest_if_due)
        if (wanted := await door.read(menu)) != self._menu:
            listed = [
                BotCommand(command=name, description=text[:DESCRIPTION_CHARACTERS])
                for name, text in wanted.items()
            ]
            await door.api.call(SetMyCommands(commands=listed))
            self._menu = wanted
        await keep_menu_button(door)
        await self.bell.wait(ROUND_SECONDS)
        await asyncio.sleep(GATHER_SECONDS)
