"""Checks that nobody waits for are ended, so that they keep no worker from other work."""

from sqlalchemy import select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission
from hq_core.model.jobs import Job, JobKind
from hq_core.model.tasks import State, Task
from hq_core.records.jobs.endings import UNWANTED
from hq_core.records.jobs.leases import release

IS_AWAITED = (Task.state == State.REVIEW) & (Task.submission_id == Submission.id) & ~Task.stopped
_OBSOLETE = (
    select(Job.id)
    .join(Submission, Submission.id == Job.subject_id)
    .join(Task, Task.id == Submission.task_id)
    .where(Job.kind == JobKind.CHECK, Job.ended_at.is_(None), ~IS_AWAITED)
)


def end_obsolete_checks(tx: Tx, _: Settings) -> None:
    """A worker that finds its lease gone kills what it runs. A resumed task is checked anew."""
    for job_id in tx.scalars(_OBSOLETE).all():
        release(tx, job_id, UNWANTED)
