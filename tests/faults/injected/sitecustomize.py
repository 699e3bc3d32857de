"""Loaded by each of HQ's processes during a storm, so that HQ itself needs no fault points.

A point takes one token from its folder each time that it is passed, and the last token kills.
"""

import os
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

PART = next((part for part in ("bot", "dispatcher", "worker") if part in sys.orig_argv), None)


def point(name):
    tokens = sorted(Path(os.environ["CRASH_POINTS"], f"{PART} {name}").glob("*"))
    with suppress(IndexError, FileNotFoundError):
        tokens[0].unlink()
        if len(tokens) == 1:
            os.kill(os.getpid(), signal.SIGKILL)


def inject():
    from hq_core.storage.database import Database

    write = Database.write

    @contextmanager
    def crashing_write(self, **options):
        with write(self, **options) as tx:
            yield tx
            point("before commit")
        point("after commit")

    Database.write = crashing_write
    if PART != "worker":
        return
    from hq_core.team import incarnations
    from workers.git import pushing

    land = pushing.land

    def crashing_land(*arguments):
        point("before landing")
        land(*arguments)
        point("after landing")

    pushing.land = crashing_land
    if os.environ.get("WITHOUT_SNAPSHOTS"):
        incarnations.keep_work = lambda *_: None


if PART:
    inject()
