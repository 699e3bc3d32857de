"""The dispatcher's loop: a pass after every change, and a sweep as the safety net."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress

import structlog
from redis import RedisError
from sqlalchemy.orm import configure_mappers

from hq_core.budgets.prices import price_list
from hq_core.dispatch import steps
from hq_core.errors import Unavailable
from hq_core.jobs.recovery import extend_leases
from hq_core.jobs.release import announce_release
from hq_core.settings import Settings
from hq_core.storage.database import CHANGED, Database
from hq_core.storage.listener import Listener
from workers.monitor import Monitor
from workers.queues import connect_redis, enqueue_waiting

SWEEP_SECONDS = 2.0

log = structlog.get_logger()


def main(settings: Settings, ready: Callable[[], None]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    db = Database(settings.database_url.get_secret_value())
    redis = connect_redis(settings, socket_timeout=3)
    monitor = Monitor(db, settings.monitor_url.get_secret_value())
    # Slow work that must not first happen under the write lock.
    configure_mappers()
    price_list()
    steps(sweep=True)
    with db.write(wake=False) as tx:
        announce_release(tx)
        extend_leases(tx)
    with closing(Listener(db, CHANGED)) as changes, suppress(KeyboardInterrupt):
        ready()
        next_sweep = 0.0
        while True:
            if sweep := time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + SWEEP_SECONDS
            try:
                take_steps(db, settings, sweep=sweep)
                enqueue_waiting(db, redis, again=sweep)
                monitor.after_sweep()
            except (Unavailable, RedisError) as outage:
                log.warning("waiting", cause=str(outage))
            changes.wait(max(0, next_sweep - time.monotonic()))


def take_steps(db: Database, settings: Settings, *, sweep: bool) -> None:
    """All in one transaction. If that fails, one by one, so that a fault stops only its step."""
    due = steps(sweep=sweep)
    for group in (due, *([step] for step in due)):
        try:
            with db.write(wake=False) as tx:
                for step in group:
                    step(tx, settings)
        except Unavailable:
            raise
        except Exception:
            if group is not due:
                log.exception("a step failed", step=group[0].__name__)
        else:
            if group is due:
                return
