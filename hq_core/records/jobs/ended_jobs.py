"""A job is only an attempt. Its run, submission or operation keeps the record."""

from datetime import timedelta

from sqlalchemy import delete

from hq_core.base.settings import Settings
from hq_core.base.storage.database import NOW, Tx
from hq_core.model.jobs import Job

# The queues' pages show an ended job for this long.
KEPT, KEPT_UNFINISHED = timedelta(minutes=5), timedelta(hours=1)
_ENDED = delete(Job).where(
    Job.ended_at < NOW - KEPT, Job.cause.is_(None) | (Job.ended_at < NOW - KEPT_UNFINISHED)
)


def forget_ended_jobs(tx: Tx, _: Settings) -> None:
    tx.connection().execute(_ENDED, tx.at)
