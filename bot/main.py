"""The bot's process: a few loops that meet only in Postgres."""

import asyncio
import signal
from collections.abc import Callable

from bot.commands import all_commands
from bot.door import Door
from bot.incoming.downloads import Downloads
from bot.incoming.intake import Intake
from bot.incoming.receipts import Receipts
from bot.outgoing.secret_cleanup import SecretCleanup
from bot.outgoing.sender import Lane
from bot.outgoing.typing import Typing
from bot.outgoing.upkeep import Upkeep
from bot.telegram.rate_limit import KEPT_FROM_CARDS
from bot.wakeups import wake_on_notify
from hq_core.base.settings import Settings
from hq_core.base.storage.database import CHANGED
from hq_core.records.chat import send_queue
from hq_core.records.chat.outbox import OUTBOX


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
        lanes = [
            Lane(door, send_queue.TEXT_MESSAGES),
            Lane(door, send_queue.FILES),
            Lane(door, send_queue.CARDS, KEPT_FROM_CARDS),
        ]
        receipts, downloads = Receipts(door), Downloads(door)
        cleanup, typing = SecretCleanup(door), Typing(door)
        intake = Intake(
            door, receipts, [downloads.bell, cleanup.bell, *(lane.bell for lane in lanes)]
        )
        upkeep = Upkeep(door, intake.end_holds)
        wake_on_notify(door.db, OUTBOX, *(lane.bell for lane in lanes))
        wake_on_notify(door.db, CHANGED, upkeep.bell, typing.bell)
        ready()
        async with asyncio.TaskGroup() as loops:
            steps = [intake.step, receipts.step, downloads.step, upkeep.step, cleanup.step]
            for step in (*steps, typing.step, *(lane.step for lane in lanes)):
                loops.create_task(door.repeat(step))
    finally:
        await door.api.bot.session.close()
        door.db.engine.dispose()
