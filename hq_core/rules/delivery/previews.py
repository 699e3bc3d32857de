"""A surface's preview runs beside the checks. The verdict waits for it, even if it then fails."""

from collections.abc import Mapping

from sqlalchemy import delete, select

from hq_core.base.plain_text import ending, printable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission
from hq_core.model.jobs import Job, JobKind
from hq_core.model.review_files import FileSource, Preview, ReviewFile
from hq_core.model.tasks import State, Task
from hq_core.records.delivery.review_files import UNDER_WAY, add_review_files
from hq_core.records.jobs.endings import UNWANTED, Cause, Ending
from hq_core.records.jobs.leases import add_job, has_live_job, release
from hq_core.rules.chat.pictures import show_preview

OUTPUT_CHARACTERS = 1500

_AWAITED = (
    select(Task)
    .join(Preview, Preview.submission_id == Task.submission_id)
    .where(UNDER_WAY, Task.state.in_([State.REVIEW, State.ACCEPTED]), ~Task.stopped)
)
_UNSTARTED = _AWAITED.where(~has_live_job(JobKind.PREVIEW, Preview.submission_id))
_OBSOLETE = select(Job.id).where(
    Job.kind == JobKind.PREVIEW,
    Job.ended_at.is_(None),
    ~_AWAITED.where(Preview.submission_id == Job.subject_id).exists(),
)


def start_previews(tx: Tx, _: Settings) -> None:
    for task in tx.scalars(_UNSTARTED).all():
        assert task.submission_id
        add_job(tx, JobKind.PREVIEW, task.submission_id, f"preview {task.name}", task.surface_id)


def end_obsolete_previews(tx: Tx, _: Settings) -> None:
    for job_id in tx.scalars(_OBSOLETE).all():
        release(tx, job_id, UNWANTED)


def record_preview(
    tx: Tx,
    submission_id: int,
    *,
    before: Mapping[str, str],
    after: Mapping[str, str],
    failure: str,
    output: str,
) -> None:
    """`before` and `after` map names to blobs."""
    earlier = delete(ReviewFile).filter_by(submission_id=submission_id)
    tx.execute(earlier.where(ReviewFile.source != FileSource.ATTACHED))
    add_review_files(tx, submission_id, FileSource.BEFORE, before)
    add_review_files(tx, submission_id, FileSource.AFTER, after)
    preview = tx.get_one(Preview, submission_id)
    preview.ended_at, preview.failure = tx.now, failure
    preview.output = printable(ending(output.strip(), OUTPUT_CHARACTERS))
    if preview.is_for_details:
        show_preview(tx, tx.get_one(Task, tx.get_one(Submission, submission_id).task_id), preview)


def preview_lost(tx: Tx, submission_id: int, how: Ending) -> None:
    """One that was only interrupted starts again."""
    if how.cause is not Cause.INTERRUPTED:
        record_preview(tx, submission_id, before={}, after={}, failure=how.reason, output="")
