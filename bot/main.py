"""The bot's process: a few loops that meet only in Postgres."""

import asyncio
import signal
from collections.abc import Callable

from bot.commands import all_commands
from bot.door import Door
from bot.intake import Intake
from bot.sender import Sender
from hq_core.settings import Settings


def main(settings: Settings, ready: Callable[[], None]) -> None:
    async def until_stopped() -> None:
        serving = asyncio.create_task(serve(settings, ready))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
        await asyncio.wait([serving])
        if not serving.cancelled():
            serving.result()

    asyncio.run(until_stopped())


async def serve(settings: Settings, ready: Callable[[], None]) -> None:
    all_commands()
    door = Door(settings)
    try:
        await door.api.check_token()
        steps = [Intake(door).step, Sender(door).step]
        ready()
        await asyncio.gather(*map(door.repeat, steps))
    finally:
        await door.api.bot.session.close()
        door.db.engine.dispose()
