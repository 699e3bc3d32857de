"""What it means for each kind of job to end without a result."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.exchange.backup_schedule import BACKUP, backup_lost
from hq_core.model.jobs import Job
from hq_core.records.delivery.operation_retries import recover
from hq_core.records.jobs.endings import DIED, Ending
from hq_core.records.jobs.leases import HELD, release
from hq_core.records.jobs.recovery import isolated_recovery
from hq_core.records.team.runs import INCARNATION, TACT
from hq_core.rules.actions.request import ACTION
from hq_core.rules.actions.results import action_lost
from hq_core.rules.blind_spots.walks import WALK, walk_lost
from hq_core.rules.chat.details import PREVIEW, preview_lost
from hq_core.rules.delivery.freeze import CHECK, check_lost
from hq_core.rules.delivery.merges import MERGE, UNDO, report_merge_blocked
from hq_core.rules.delivery.undos import (
    report_undo_blocked,
)
from hq_core.rules.forges.polls import POLL, poll_lost
from hq_core.rules.forges.publication import PUBLISH, record_publish_failure
from hq_core.rules.inbox.attachments import TRANSCRIPTION
from hq_core.rules.inbox.transcripts import transcription_lost
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.rules.team.tacts import end_tact
from hq_core.views.board.index_job import INDEX

RECOVERIES: dict[str, Callable[[Tx, int, Ending], None]] = {
    TACT: end_tact,
    INCARNATION: end_incarnation,
    CHECK: check_lost,
    MERGE: partial(recover, report_merge_blocked),
    UNDO: partial(recover, report_undo_blocked),
    PUBLISH: partial(recover, record_publish_failure),
    POLL: poll_lost,
    ACTION: action_lost,
    PREVIEW: preview_lost,
    WALK: walk_lost,
    TRANSCRIPTION: transcription_lost,
    BACKUP: backup_lost,
    # Nothing is lost with the job, and the next sweep starts another.
    INDEX: lambda *_: None,
}


def abandon(tx: Tx, job: Job, ending: Ending) -> None:
    release(tx, job.id)
    RECOVERIES[job.kind](tx, job.subject_id, ending)


def end_expired(tx: Tx) -> None:
    """A job whose recovery fails stays expired, so the next sweep tries it again."""
    for job in tx.scalars(select(Job).where(HELD, Job.lease_until < tx.now)).all():
        with isolated_recovery(tx, job.label):
            abandon(tx, job, DIED)
