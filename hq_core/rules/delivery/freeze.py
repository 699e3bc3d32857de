"""A submission, and the checks that HQ itself runs on it."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, Actor
from hq_core.model.delivery import Snapshot, Submission
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import State, Task
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.review_files import request_preview
from hq_core.records.delivery.snapshots import add_snapshot, surface_of
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.records.delivery.work import Change, Work
from hq_core.records.jobs.endings import Ending
from hq_core.records.jobs.leases import add_job, has_live_job
from hq_core.records.tasks.records import record
from hq_core.records.tasks.retries import IS_DUE, count_failure
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.reviews import review_if_wanted
from hq_core.rules.delivery.proof_runs import plan_proof

_UNCHECKED = (
    select(Task)
    .join(Submission, Submission.id == Task.submission_id)
    .where(Submission.checked_at.is_(None), ~has_live_job(JobKind.CHECK, Submission.id))
    .where(Task.state == State.REVIEW, IS_DUE)
)


def freeze(
    tx: Tx,
    task: Task,
    author: Actor,
    summary: str,
    work: Work,
    change: Change,
    files: Mapping[str, str],
) -> Submission:
    """What was left uncommitted is part of the frozen commit. `files` maps names to blobs."""
    snapshot = add_snapshot(tx, task, author.name, work)
    snapshot.head = work.tip
    move(tx, task, Move.SUBMIT, author, work.tip)
    return add_submission(tx, task, snapshot, summary, change, files)


def add_submission(
    tx: Tx, task: Task, snapshot: Snapshot, summary: str, change: Change, files: Mapping[str, str]
) -> Submission:
    """It becomes the version that is checked and judged."""
    submission = Submission(
        task_id=task.id,
        snapshot=snapshot,
        summary=summary,
        paths=change.paths,
        added=change.added,
        removed=change.removed,
        diff=change.diff,
        changed=[each.model_dump(mode="json") for each in change.files],
        files=dict(files),
        at=tx.now,
    )
    surface = surface_of(tx, task)
    if not (change.paths and recipe_of(surface).checks):
        submission.checked_at = tx.now
    tx.add(submission)
    tx.flush()
    if surface and surface.preview and change.paths:
        request_preview(tx, submission, surface)
    plan_proof(tx, submission.id, change.files, recipe_of(surface))
    task.submission_id = submission.id
    task.revision += 1
    review_if_wanted(tx, task, submission)
    return submission


def outcomes_of(submission: Submission) -> list[Outcome]:
    return [Outcome.model_validate(outcome) for outcome in submission.outcomes]


def start_checks(tx: Tx, _: Settings) -> None:
    for task in tx.scalars(_UNCHECKED, tx.at).all():
        assert task.submission_id
        add_job(tx, JobKind.CHECK, task.submission_id, f"check {task.name}", task.surface_id)


def record_checks(
    tx: Tx, submission: Submission, outcomes: Sequence[Outcome], on_base: Sequence[Outcome]
) -> None:
    submission.checked_at = tx.now
    submission.outcomes = [outcome.model_dump() for outcome in outcomes]
    submission.failed = [outcome.command for outcome in outcomes if not outcome.passed]
    submission.failed_on_base = [outcome.command for outcome in on_base if not outcome.passed]
    task = tx.get_one(Task, submission.task_id)
    task.failures, task.not_before = 0, None
    codes = "; ".join(f"{outcome.command} → exit {outcome.exit_code}" for outcome in outcomes)
    record(tx, task, HQ, "checks failed" if submission.failed else "checks passed", codes)
    review_if_wanted(tx, task, submission)


def check_lost(tx: Tx, submission_id: int, ending: Ending) -> None:
    task = tx.get_one(Task, tx.get_one(Submission, submission_id).task_id)
    if task.state is State.REVIEW and task.submission_id == submission_id:
        count_failure(tx, task, ending)
