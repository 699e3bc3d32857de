"""Jobs that ended without a result."""

from contextlib import AbstractContextManager

import structlog
from sqlalchemy import update

from hq_core.base.storage.database import Tx
from hq_core.base.storage.savepoints import isolated
from hq_core.model.jobs import Job
from hq_core.records.jobs.leases import HELD, LEASE

log = structlog.get_logger()


def isolated_recovery(tx: Tx, name: str) -> AbstractContextManager[None]:
    """A recovery that fails is undone and logged, and the others in its transaction stand."""
    return isolated(tx, lambda _: log.exception("a recovery failed", recovery=name))


def extend_leases(tx: Tx) -> None:
    """After HQ was down or asleep, each holder gets a whole lease to show that it lives."""
    tx.execute(update(Job).where(HELD).values(lease_until=tx.now + LEASE))
