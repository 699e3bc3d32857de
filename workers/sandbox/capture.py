"""Runs a sandbox's command line, within a time and a bounded amount of kept output."""

import os
import selectors
import subprocess
import time
from dataclasses import dataclass
from datetime import timedelta

from hq_core.base.errors import Unavailable
from hq_core.base.limits import COMMAND_OUTPUT_BYTES, KIB

START_TIME = timedelta(seconds=60)
DYING_SECONDS = 5


@dataclass(frozen=True)
class Captured:
    started: bool
    exit_code: int | None  # None after a time-out
    output: str


def capture(argv: list[str], announcement: bytes, timeout: timedelta) -> Captured:
    """The command's own time and output begin at `announcement`; what precedes it is HQ's."""
    try:
        process = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={}, process_group=0,
        )  # fmt: skip
    except OSError as failure:
        raise Unavailable(f"The sandbox could not start ({failure}): run `hq doctor`.") from failure
    kept, dropped, started, exit_code = bytearray(), 0, False, None
    deadline = time.monotonic() + START_TIME.total_seconds()
    with process, selectors.DefaultSelector() as selector:
        assert process.stdout
        selector.register(process.stdout, selectors.EVENT_READ)
        try:
            while (left := deadline - time.monotonic()) > 0 and selector.select(left):
                # bubblewrap holds the pipe too, so it closes only when the sandbox has ended.
                if not (chunk := os.read(process.stdout.fileno(), 64 * KIB)):
                    exit_code = process.wait()
                    break
                kept += chunk
                if not started and announcement in kept:
                    started, kept = True, kept.partition(announcement)[2]
                    deadline = time.monotonic() + timeout.total_seconds()
                if (excess := len(kept) - COMMAND_OUTPUT_BYTES) > 0:
                    dropped += excess
                    del kept[:excess]
        finally:
            process.kill()
            # The sandbox's processes die a moment later, and the caller may read their files next.
            while selector.select(DYING_SECONDS) and os.read(process.stdout.fileno(), 64 * KIB):
                if time.monotonic() > deadline + DYING_SECONDS:
                    break
    note = f"[The first {dropped:,} bytes of output are left out.]\n" if dropped else ""
    return Captured(started, exit_code, note + kept.decode(errors="replace"))
