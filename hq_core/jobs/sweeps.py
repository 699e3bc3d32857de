"""A job is only an attempt. Its run, submission or operation keeps the record."""

from datetime import timedelta

from sqlalchemy import delete

from hq_core.jobs.tables import Job
from hq_core.settings import Settings
from hq_core.storage.database import NOW, Tx

KEPT = timedelta(minutes=1)
_ENDED = delete(Job).where(Job.ended_at < NOW - KEPT)


def forget_ended_jobs(tx: Tx, _: Settings) -> None:
    tx.connection().execute(_ENDED, tx.at)


SWEEPS = [forget_ended_jobs]
