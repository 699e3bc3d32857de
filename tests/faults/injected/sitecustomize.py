"""Loaded by each of HQ's processes under test, so that HQ itself needs no fault points."""

import os

from hq_core.base import logs

start_logging = logs.start_logging


def begin(part, **options):
    """Whether it is forked or started, a part begins by naming itself to the log."""
    start_logging(part, **options)
    if part in ("bot", "dispatcher", "worker", "dashboard"):
        import crash_points
        import guards

        crash_points.install(part)
        for guard in os.environ["WITHOUT_GUARD"].split():
            guards.SWITCHES[guard]()


logs.start_logging = begin
