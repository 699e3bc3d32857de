"""Polling: only while a pull request is open, or the base's CI runs on its merge."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import exists, select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation, Surface
from hq_core.model.forges import Hosting, PullRequest, Standing
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.forges.pulls import LONGEST_PAUSE, mark_for_closing, mark_seen, stop_polling
from hq_core.records.forges.types import Check, Verdict
from hq_core.records.jobs.endings import DIED, Cause, Ending
from hq_core.records.jobs.leases import add_job, has_live_job
from hq_core.records.tasks.retries import next_try
from hq_core.rules.forges.feedback import file_feedback, unreported_failures
from hq_core.rules.forges.readiness import CI_GRACE, NO_CI_GRACE

BASE_CI_TIME = timedelta(hours=6)

# An operation reads the forge for itself, and is the one controller meanwhile.
IS_FREE = ~exists().where(Operation.task_id == PullRequest.task_id, Operation.settled_at.is_(None))
_IS_ORPHAN = (PullRequest.standing == Standing.OPEN) & (
    (PullRequest.undoes.is_(None) & Task.state.in_(CLOSED))
    | (PullRequest.undoes.is_not(None) & (Task.state != State.DONE))
)


def start_polls(tx: Tx, _: Settings) -> None:
    watched = select(PullRequest, _IS_ORPHAN).join(Task, Task.id == PullRequest.task_id)
    due = watched.where(
        PullRequest.poll_at.is_not(None),
        (PullRequest.poll_at <= tx.now) | _IS_ORPHAN,
        IS_FREE,
        ~has_live_job(JobKind.POLL, PullRequest.surface_id),
    )
    rows = tx.execute(due).all()
    for pull, is_orphan in rows:
        if is_orphan:
            mark_for_closing(tx, pull)
    for surface_id in {pull.surface_id for pull, _ in rows}:
        label = f"poll {tx.get_one(Surface, surface_id).name}"
        add_job(tx, JobKind.POLL, surface_id, label, surface_id)


def due_pulls(tx: Tx, surface_id: int) -> Sequence[PullRequest]:
    due = select(PullRequest).where(PullRequest.poll_at <= tx.now, IS_FREE)
    return tx.scalars(due.filter_by(surface_id=surface_id).order_by(PullRequest.id)).all()


def pull_if_unchanged(tx: Tx, seen: PullRequest) -> PullRequest | None:
    """The pull request's row, unless HQ has acted on it since the poll began."""
    same = select(PullRequest).filter_by(id=seen.id, head=seen.head, snapshot_id=seen.snapshot_id)
    return tx.scalar(same.filter_by(standing=seen.standing).where(IS_FREE))


def record_base_checks(
    tx: Tx, pull: PullRequest, checks: Sequence[Check], logs: Mapping[str, str]
) -> None:
    task, age = tx.get_one(Task, pull.task_id), tx.now - pull.head_at
    for check in unreported_failures(pull, checks):
        if mark_seen(pull, check.key(pull.head)):
            file_feedback(tx, pull, "base_failed", check=check, log=logs.get(check.name, ""))
            if mark_seen(pull, "told of the base"):
                say(tx, phrase(tx, "base-failed", task=task.name, check=check.name), task)
    # One workflow may start only when another has ended.
    grace = CI_GRACE if tx.get_one(Hosting, pull.surface_id).has_ci else NO_CI_GRACE
    is_running = any(check.verdict is Verdict.RUNNING for check in checks)
    if age > (BASE_CI_TIME if is_running else grace):
        stop_polling(pull, Standing.MERGED)


def rest(tx: Tx, surface_id: int, pause: timedelta) -> None:
    for pull in tx.scalars(
        select(PullRequest)
        .where(PullRequest.poll_at < tx.now + pause)
        .filter_by(surface_id=surface_id)
    ):
        pull.poll_at = tx.now + pause


def poll_failed(tx: Tx, pulls: Sequence[PullRequest], reason: str) -> None:
    """Polls go on, more slowly. The owner hears of a lasting failure once."""
    is_told = any(pull.failures and not next_try(tx, pull.failures) for pull in pulls)
    for pull in pulls:
        pull.failures += 1
        pull.poll_at = next_try(tx, pull.failures) or tx.now + LONGEST_PAUSE
    if not is_told and not all(next_try(tx, pull.failures) for pull in pulls):
        surface = tx.get_one(Surface, pulls[0].surface_id)
        say(tx, phrase(tx, "forge-unreachable", surface=surface.name, reason=reason))


def poll_lost(tx: Tx, surface_id: int, ending: Ending) -> None:
    """A worker's death says nothing about the forge, so the next sweep polls again."""
    if ending.cause is not Cause.INTERRUPTED and ending != DIED:
        poll_failed(tx, due_pulls(tx, surface_id), ending.reason)
