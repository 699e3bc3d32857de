"""Jobs that ended without a result."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from sqlalchemy import update

from hq_core.base.storage.database import Tx
from hq_core.base.storage.outages import is_outage
from hq_core.model.jobs import Job
from hq_core.records.jobs.leases import HELD, LEASE

log = structlog.get_logger()


@contextmanager
def isolated_recovery(tx: Tx, name: str) -> Iterator[None]:
    """A recovery that fails is undone and logged, and the others in its transaction stand."""
    try:
        with tx.begin_nested():
            yield
    except Exception as failure:
        if is_outage(failure):
            raise
        log.exception("a recovery failed", recovery=name)


def extend_leases(tx: Tx) -> None:
    """After HQ was down or asleep, each holder gets a whole lease to show that it lives."""
    tx.execute(update(Job).where(HELD).values(lease_until=tx.now + LEASE))
