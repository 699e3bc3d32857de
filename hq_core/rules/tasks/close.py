"""Closing a task, and what follows for its parent, its children and those that wait for it."""

from sqlalchemy import bindparam, select

from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, OWNER, Actor, Who
from hq_core.model.tasks import CLOSED, Origin, State, Task
from hq_core.model.team import Stop
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.merge_records import standing_merges, title_of
from hq_core.records.delivery.operations import SubmissionArguments, withdraw_operations
from hq_core.records.inbox.notices import file_notice
from hq_core.records.tasks.graph import (
    add_blocker,
    dependents_of,
    has_unclosed_child,
    remove_blocker,
)
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.stop_run import stop_incarnation
from hq_core.rules.tasks.delivered_files import send_unused_files

# A task's parts, and the questions and notices that mean nothing once it is gone.
_FOLLOWERS = (
    select(Task)
    .where(
        ((Task.parent_id == bindparam("task")) & Task.state.not_in(CLOSED))
        | (
            (Task.about_id == bindparam("task"))
            & (Task.state == State.INBOX)
            & Task.origin.in_([Origin.ROLE, Origin.HQ, Origin.FORGE])
        )
    )
    .order_by(Task.id)
)


def close(tx: Tx, task: Task, how: Move, actor: Actor, detail: str = "") -> None:
    move(tx, task, how, actor, detail)
    if task.parent_id:
        parent = tx.get_one(Task, task.parent_id)
        if parent.state is State.OPEN and not parent.role and not has_unclosed_child(tx, parent):
            move(tx, parent, Move.GATHER, HQ)
            parent.revision += 1


def cancel(tx: Tx, task: Task, actor: Actor, reason: str = "") -> None:
    """Cancels a task and its children. Their snapshots stay, and so does whatever has landed."""
    close(tx, task, _cancelling(tx, task), actor, reason)
    cancelled = [task]
    for each in cancelled:
        withdraw_operations(tx, each)
        stop_incarnation(tx, each, Stop.NOW, "the task was cancelled")
        for follower in tx.scalars(_FOLLOWERS, {"task": each.id}).all():
            move(tx, follower, _cancelling(tx, follower), HQ, f"with {each.name}")
            cancelled.append(follower)
    for each in cancelled:
        _warn_dependents(tx, each)
        send_unused_files(tx, each)
        if each.state is State.DONE:
            _return_to_landing(tx, each)
            say(tx, phrase(tx, "follow-up-cancelled", task=each.name, reason=reason).strip(), each)
        elif each.origin is Origin.OWNER and (actor.who is not Who.OWNER or each is not task):
            say(tx, phrase(tx, "cancelled", task=each.name, title=each.title, reason=reason), each)


def cancel_for_owner(tx: Tx, task: Task, reason: str = "") -> str | None:
    """Returns what to tell the owner."""
    if task.state in CLOSED:
        return phrase(tx, "cancel-closed", task=task.name)
    cancel(tx, task, OWNER, reason)
    if task.state is State.DONE:
        return None  # the owner has been told that its merge stays
    return phrase(tx, "cancel-done", task=task.name, title=task.title)


def _cancelling(tx: Tx, task: Task) -> Move:
    has_landed = task.state not in CLOSED and standing_merges(tx, task)
    return Move.CANCEL_FOLLOW_UP if has_landed else Move.CANCEL


def _return_to_landing(tx: Tx, task: Task) -> None:
    """The task shows what it merged, and not the follow-up that was dropped."""
    merge = standing_merges(tx, task)[-1]
    task.title, task.surface_id = title_of(merge, task), merge.surface_id
    task.base_branch = merge.base_branch
    task.submission_id = SubmissionArguments.of(merge).submission
    task.snapshot_id = task.branch = None
    task.stopped = False


def _warn_dependents(tx: Tx, blocker: Task) -> None:
    """Makes dependents wait for the producer, in place of a blocker that will never finish."""
    for dependent in dependents_of(tx, blocker):
        remove_blocker(tx, dependent, blocker)
        if blocker.origin not in (Origin.ROLE, Origin.HQ):
            notice = file_notice(tx, dependent, "blocker_cancelled", blocker=blocker)
            add_blocker(tx, dependent, notice)
