"""One pass of the dispatcher: reconcile, then start what is due. The loop is elsewhere.

A subject's `sweeps` module may list `STEPS`, which run after every change; `SWEEPS`, which run
every two seconds, or ten at rest; `AFTER_DOWNTIME`; and `RECOVERIES`, by kind of job.
"""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import func, select

from hq_core.jobs.recovery import end_expired, extend_leases, on_its_own
from hq_core.settings import Settings
from hq_core.storage.database import Tx
from hq_core.storage.preferences import preference, set_preference
from hq_core.subjects import subject_modules

SWEEP_PAUSE = timedelta(seconds=2)
REST = timedelta(seconds=10)
LONGEST_GAP = 3 * SWEEP_PAUSE

Step = Callable[[Tx, Settings], None]


def listed(name: str) -> list[Step]:
    return [step for module in subject_modules("sweeps") for step in getattr(module, name, ())]


def last_pulse(tx: Tx) -> datetime | None:
    """The time up to which the dispatcher is known to have been running."""
    pulse = preference(tx, "pulse")
    return datetime.fromisoformat(pulse) if pulse else None


def set_pulse(tx: Tx, moment: datetime) -> None:
    set_preference(tx, "pulse", moment.isoformat())


def reconcile(tx: Tx, _: Settings) -> None:
    """Time in which HQ was down or asleep counts against no lease and no checkpoint."""
    last = last_pulse(tx) or tx.now
    set_pulse(tx, tx.now)
    if tx.now - last > LONGEST_GAP:
        extend_leases(tx)
        for module in subject_modules("sweeps"):
            for forgive in getattr(module, "AFTER_DOWNTIME", ()):
                with on_its_own(tx, forgive.__name__):
                    forgive(tx, last)
    end_expired(tx)


def rest(tx: Tx) -> None:
    """The dispatcher's longer pause is no downtime."""
    set_pulse(tx, tx.now + REST - SWEEP_PAUSE)


def excuse_wait(tx: Tx) -> None:
    """A wait for the write lock is no downtime, or a frozen holder would earn a new lease by it."""
    waited = tx.now - tx.execute(select(func.transaction_timestamp())).scalar_one()
    if last := last_pulse(tx):
        set_pulse(tx, last + waited)


def steps(*, sweep: bool) -> list[Step]:
    return [reconcile, *listed("SWEEPS"), *listed("STEPS")] if sweep else listed("STEPS")
