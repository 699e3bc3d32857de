"""A call that waits for the owner's tap, with no model call meanwhile."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from hq_core.base import limits
from hq_core.records.jobs.endings import Cause, Ended, Ending

LOOK_SECONDS = 0.5
Answer = TypeVar("Answer")


async def wait_for_owner(settled: Callable[[], Answer | None]) -> Answer:
    """Calls `settled` in a thread until it gives an answer.

    A slow answer ends the run at no retry's cost. The open question then holds the task, and a
    successor goes on after the tap.
    """
    deadline = time.monotonic() + limits.OWNER_ANSWER_WAIT.total_seconds()
    while (answer := await asyncio.to_thread(settled)) is None:
        if time.monotonic() >= deadline:
            raise Ended(Ending(Cause.INTERRUPTED, "it waits for the owner's answer"))
        await asyncio.sleep(LOOK_SECONDS)
    return answer
