"""What it means for each kind of job to end without a result."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.exchange.backup_schedule import backup_lost
from hq_core.model.jobs import Job, JobKind, by_kind
from hq_core.records.delivery.operation_retries import recover
from hq_core.records.jobs.endings import DIED, Ending
from hq_core.records.jobs.leases import HELD, release
from hq_core.records.jobs.recovery import isolated_recovery
from hq_core.rules.actions.results import action_lost
from hq_core.rules.blind_spots.walks import walk_lost
from hq_core.rules.delivery.freeze import check_lost
from hq_core.rules.delivery.merges import report_merge_blocked
from hq_core.rules.delivery.previews import preview_lost
from hq_core.rules.delivery.proof_runs import proof_lost
from hq_core.rules.delivery.publication import record_publish_failure
from hq_core.rules.delivery.undos import report_undo_blocked
from hq_core.rules.forges.polls import poll_lost
from hq_core.rules.inbox.transcripts import transcription_lost
from hq_core.rules.mcp.call_results import call_lost
from hq_core.rules.mcp.waiting_run import end_reservations
from hq_core.rules.sources.polls import source_poll_lost
from hq_core.rules.surfaces.requests import request_lost
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.rules.team.tacts import end_tact
from hq_core.wiring.proposals import proposal_lost


def _incarnation_lost(tx: Tx, run_id: int, ending: Ending) -> None:
    end_incarnation(tx, run_id, ending)
    end_reservations(tx, run_id)


_LISTED: list[tuple[JobKind, Callable[[Tx, int, Ending], None]]] = [
    (JobKind.TACT, end_tact),
    (JobKind.INCARNATION, _incarnation_lost),
    (JobKind.CHECK, check_lost),
    (JobKind.PROOF, proof_lost),
    (JobKind.MERGE, partial(recover, report_merge_blocked)),
    (JobKind.UNDO, partial(recover, report_undo_blocked)),
    (JobKind.PUBLISH, partial(recover, record_publish_failure)),
    (JobKind.POLL, poll_lost),
    (JobKind.SOURCE, source_poll_lost),
    (JobKind.ACTION, action_lost),
    (JobKind.MCP_CALL, call_lost),
    (JobKind.PREVIEW, preview_lost),
    (JobKind.SURFACE, request_lost),
    (JobKind.PROPOSAL, proposal_lost),
    (JobKind.WALK, walk_lost),
    (JobKind.TRANSCRIPTION, transcription_lost),
    (JobKind.BACKUP, backup_lost),
    # Nothing is lost with the job, and the next sweep starts another.
    (JobKind.INDEX, lambda *_: None),
]
RECOVERIES = by_kind("recovery", _LISTED)


def abandon(tx: Tx, job: Job, ending: Ending) -> None:
    release(tx, job.id, ending)
    RECOVERIES[job.kind](tx, job.subject_id, ending)


def end_expired(tx: Tx) -> None:
    """A job whose recovery fails stays expired, so the next sweep tries it again."""
    for job in tx.scalars(select(Job).where(HELD, Job.lease_until < tx.now)).all():
        with isolated_recovery(tx, job.label):
            abandon(tx, job, DIED)
