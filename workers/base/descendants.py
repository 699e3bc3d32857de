"""A worker does one job at a time, so every process below it is that job's."""

import os
import select
from contextlib import suppress

import psutil

from workers.base.system_calls import kill_by_handle, process_handle

DEATH_SECONDS = 10


def end_descendants() -> None:
    """Kills every descendant, and returns once they are gone.

    Whoever started one still reaps it.
    """
    handles = []
    for process in psutil.Process().children(recursive=True):
        with suppress(ProcessLookupError):
            handles.append(process_handle(process.pid))
    for handle in handles:
        with suppress(ProcessLookupError):
            kill_by_handle(handle)
    for handle in handles:
        # A sandbox's first process is the last in it to go, so this covers any that were missed.
        exited = select.poll()
        exited.register(handle, select.POLLIN)
        exited.poll(DEATH_SECONDS * 1000)
        os.close(handle)
