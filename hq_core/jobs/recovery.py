"""Jobs that ended without a result. Each subject says what that means for its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import structlog
from sqlalchemy import select, update

from hq_core.jobs.endings import DIED, Ending
from hq_core.jobs.leases import HELD, LEASE, release
from hq_core.jobs.tables import Job
from hq_core.storage.database import Tx
from hq_core.storage.outages import is_outage
from hq_core.subjects import subject_modules

Recovery = Callable[[Tx, int, Ending], None]

log = structlog.get_logger()


@contextmanager
def on_its_own(tx: Tx, name: str) -> Iterator[None]:
    """A recovery that fails is undone and logged, and the others in its transaction stand."""
    try:
        with tx.begin_nested():
            yield
    except Exception as failure:
        if is_outage(failure):
            raise
        log.exception("a recovery failed", recovery=name)


def abandon(tx: Tx, job: Job, ending: Ending) -> None:
    recoveries: dict[str, Recovery] = {}
    for module in subject_modules("sweeps"):
        recoveries |= getattr(module, "RECOVERIES", {})
    release(tx, job.id)
    recoveries[job.kind](tx, job.subject_id, ending)


def end_expired(tx: Tx) -> None:
    """A job whose recovery fails stays expired, so the next sweep tries it again."""
    for job in tx.scalars(select(Job).where(HELD, Job.lease_until < tx.now)).all():
        with on_its_own(tx, job.label):
            abandon(tx, job, DIED)


def extend_leases(tx: Tx) -> None:
    """After HQ was down or asleep, each holder gets a whole lease to show that it lives."""
    tx.execute(update(Job).where(HELD).values(lease_until=tx.now + LEASE))
