"""A job is held by one worker for as long as that worker keeps renewing its lease."""

import os
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, exists, select, update
from sqlalchemy.orm import InstrumentedAttribute

from hq_core.base.errors import Superseded
from hq_core.base.storage.database import Tx
from hq_core.model.jobs import Job, JobKind
from hq_core.records.jobs.endings import Ending

LEASE = timedelta(seconds=10)
HELD = Job.ended_at.is_(None) & Job.host.is_not(None)
WAITING = Job.ended_at.is_(None) & Job.host.is_(None)
_IF_HELD = select(Job).where(Job.id == bindparam("job"), HELD)


def add_job(
    tx: Tx, kind: JobKind, subject_id: int, label: str, surface_id: int | None = None
) -> Job:
    job = Job(
        kind=kind,
        queue=kind.queue,
        subject_id=subject_id,
        label=label,
        surface_id=surface_id,
        created_at=tx.now,
    )
    tx.add(job)
    tx.flush()
    return job


def has_live_job(kind: JobKind, subject: InstrumentedAttribute[int] | int) -> ColumnElement[bool]:
    return exists().where(Job.kind == kind, Job.subject_id == subject, Job.ended_at.is_(None))


def is_any_job_live(tx: Tx) -> bool:
    return bool(tx.scalar(select(exists().where(Job.ended_at.is_(None)))))


def claim(tx: Tx, job_id: int, host: str) -> Job | None:
    """Takes a job's lease.

    Returns None if the job was delivered twice, or ended while it waited.
    """
    tx.end_if_idle()
    taken = update(Job).where(Job.id == job_id, WAITING)
    taken = taken.values(host=host, pid=os.getpid(), started_at=tx.now, lease_until=tx.now + LEASE)
    return tx.scalar(taken.returning(Job))


def renew(tx: Tx, job_id: int) -> bool:
    tx.end_if_idle()
    renewed = update(Job).where(Job.id == job_id, HELD).values(lease_until=tx.now + LEASE)
    return tx.scalar(renewed.returning(Job.id)) is not None


def hold(tx: Tx, job_id: int) -> Job:
    """Refuses a job that has lost its lease. Each write of a job starts here."""
    job = tx.scalar(_IF_HELD, {"job": job_id})
    if job is None:
        raise Superseded("This run has been replaced, so nothing more is taken from it. Stop.")
    return job


def release(tx: Tx, job_id: int, ending: Ending | None = None) -> None:
    """Ends the job's lease. Call it in the transaction that records the job's result."""
    ended = update(Job).where(Job.id == job_id, Job.ended_at.is_(None)).values(ended_at=tx.now)
    tx.execute(ended.values(cause=ending.cause.value, reason=ending.reason) if ending else ended)
