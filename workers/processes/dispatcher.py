"""The dispatcher's loop: a pass after every change, and a sweep as the safety net."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress

import structlog
from redis import RedisError
from sqlalchemy.orm import configure_mappers

from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import CHANGED, Database
from hq_core.base.storage.listener import Listener
from hq_core.records.budgets.prices import price_list
from hq_core.records.chat.language import phrase_in
from hq_core.records.jobs.leases import is_any_job_live
from hq_core.records.jobs.recovery import extend_leases
from hq_core.records.jobs.version_check import announce_release
from hq_core.records.team.brief import shipped_briefs
from hq_core.wiring.dispatch import REST, SWEEP_PAUSE, Step, discount_lock_wait, rest, steps
from workers.processes.monitor import Monitor
from workers.processes.queues import connect_redis, enqueue_waiting

# The dispatcher rests after this long with no change and no job. The first two retries come sooner.
CALM_SECONDS = 20

log = structlog.get_logger()


def main(settings: Settings, ready: Callable[[], None]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    db = Database(settings.database_url.get_secret_value())
    redis = connect_redis(settings, socket_timeout=3)
    monitor = Monitor(db, settings.monitor_url.get_secret_value())
    warm_up()
    with db.write(wake=False) as tx:
        announce_release(tx)
        extend_leases(tx)
    with closing(Listener(db, CHANGED)) as changes, suppress(KeyboardInterrupt):
        ready()
        next_sweep = busy_at = time.monotonic()
        while True:
            if sweep := time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + SWEEP_PAUSE.total_seconds()
            try:
                take_steps(db, settings, sweep=sweep)
                enqueue_waiting(db, redis, again=sweep)
                if sweep:
                    monitor.after_sweep()
                    with db.write_unlocked() as tx:
                        if is_any_job_live(tx):
                            busy_at = time.monotonic()
                        elif time.monotonic() - busy_at > CALM_SECONDS:
                            rest(tx)
                            next_sweep = time.monotonic() + REST.total_seconds()
            except (Unavailable, RedisError) as outage:
                log.warning("waiting", cause=str(outage))
            if changes.wait(max(0, next_sweep - time.monotonic())):
                busy_at = time.monotonic()
                next_sweep = min(next_sweep, busy_at + SWEEP_PAUSE.total_seconds())


def warm_up() -> None:
    """Slow work that must not first happen under the write lock."""
    configure_mappers()
    price_list()
    shipped_briefs()
    phrase_in("en", "merge")


def take_steps(db: Database, settings: Settings, *, sweep: bool) -> None:
    """Runs all the steps in one transaction.

    If that fails, it runs them one by one, so that a fault stops only its step.
    """

    def take(*group: Step) -> None:
        asked_at = time.monotonic()
        with db.write(wake=False) as tx:
            if time.monotonic() - asked_at > SWEEP_PAUSE.total_seconds():
                discount_lock_wait(tx)
            for step in group:
                step(tx, settings)

    due = steps(sweep=sweep)
    try:
        take(*due)
    except Unavailable:
        raise
    except Exception:
        for step in due:
            try:
                take(step)
            except Unavailable:
                raise
            except Exception:
                log.exception("a step failed", step=step.__name__)
