"""What must be put right after a restore: the world went on after the backup was made."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import delete, select, update

from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actions import KeptRequest
from hq_core.model.actors import HQ
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import Host, Job, JobKind
from hq_core.model.tasks import CLOSED, CommentKind, Origin, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import OPEN, buttons_of
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.delivery.merge_records import standing_merges
from hq_core.records.delivery.operations import settle
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.tasks.records import add_comment, file_task
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.actions.results import record_interrupted
from hq_core.rules.delivery.merge_line import merge_operation
from hq_core.rules.delivery.merges import record_merge
from hq_core.rules.delivery.undos import Landing, record_undo, request_undo
from hq_core.rules.mcp.call_results import record_unknown
from hq_core.rules.steering.pauses import pause

RESTORED = Ending(Cause.INTERRUPTED, "HQ was restored from a backup")
# Nothing waits for these buttons, and offering them all again would flood the chat.
NOT_REISSUED = (
    QuestionKind.DROP_RULE,
    QuestionKind.MERGE_ALL,
    QuestionKind.UNDO,
    QuestionKind.CONFIRM_UNDO,
)


class LaterAction(BaseModel):
    """An action that began after the backup, as the overwritten database recorded it."""

    key: str
    target: str
    arguments: dict[str, Any]


class Restore(BaseModel):
    taken_at: datetime
    later_actions: Sequence[LaterAction] = ()


@dataclass
class InGit:
    """What has landed since the backup."""

    merges: dict[int, Landing] = field(default_factory=dict)  # by task
    undos: dict[tuple[int, str], Landing] = field(default_factory=dict)  # by task and merge commit


def reconcile_after_restore(
    tx: Tx, restore: Restore, found: InGit, abandon: Callable[[Tx, Job, Ending], None]
) -> list[str]:
    """Returns what the admin needs to know."""
    asked = tx.scalars(select(Question).where(OPEN).order_by(Question.id)).all()
    unsent = update(Message).where(Message.sent_version < Message.version)
    tx.execute(unsent.values(sent_version=Message.version))
    when = f"{owner_time(tx, restore.taken_at):%Y-%m-%d %H:%M %Z}"
    say(tx, phrase(tx, "restored", when=when))
    pause(tx)
    preferences.PAIRING.set(tx, None)
    tx.execute(delete(Host))
    for job in tx.scalars(select(Job).where(Job.ended_at.is_(None)).order_by(Job.id)).all():
        abandon(tx, job, RESTORED)
    lines = _record_landings(tx, found)
    # Operations come after the landings, as the action that follows one may have run too.
    lines += _stop_operations(tx) + _record_later_actions(tx, restore.later_actions)
    for task in tx.scalars(select(Task).where(Task.id.in_(select(KeptRequest.task_id)))).all():
        add_comment(tx, task, HQ, CommentKind.ACTION, render("notices/restored.md", when=when))
    for question in asked:
        if question.closed_at is None:
            _reissue_question(tx, question)
    return lines


def _record_landings(tx: Tx, found: InGit) -> list[str]:
    lines = []
    for task_id, landing in found.merges.items():
        task = tx.get_one(Task, task_id)
        record_merge(tx, merge_operation(tx, task, HQ), landing)
        lines.append(f"{task.name} was merged after the backup.")
    for (task_id, commit), landing in found.undos.items():
        task = tx.get_one(Task, task_id)
        [merge] = (each for each in standing_merges(tx, task) if each.result["after"] == commit)
        record_undo(tx, request_undo(tx, task, HQ, merge_id=merge.id), landing)
        lines.append(f"{task.name} was undone after the backup.")
    return lines


def _stop_operations(tx: Tx) -> list[str]:
    """A merge or an undo reads git first, so the owner can safely ask for it again.

    Publishing reads back too, and goes on, as accepted work gets its button from it.
    """
    lines = []
    unsettled = select(Operation).where(Operation.settled_at.is_(None)).order_by(Operation.id)
    for operation in tx.scalars(unsettled).all():
        if operation.kind == JobKind.ACTION:
            record_interrupted(tx, operation, RESTORED.reason)
            lines.append(_may_have_run(operation))
        elif operation.kind == JobKind.MCP_CALL:
            record_unknown(tx, operation, RESTORED.reason)
            lines.append(_may_have_run(operation))
        elif (
            operation.kind != JobKind.PUBLISH or tx.get_one(Task, operation.task_id).state in CLOSED
        ):
            settle(tx, operation, Stage.WITHDRAWN, reason=RESTORED.reason)
    return lines


def _record_later_actions(tx: Tx, actions: Sequence[LaterAction]) -> list[str]:
    """Records the actions begun since the backup, so that a repeated request runs nothing."""
    lines = []
    counted = select(Operation.id).where(Operation.stage.not_in([Stage.FAILED, Stage.WITHDRAWN]))
    for action in actions:
        if tx.scalar(counted.filter_by(key=action.key)):
            continue
        title = f"{action.arguments.get('action')}, run after the backup"
        item = file_task(tx, find_goal(tx).id, Origin.HQ, HQ, title)
        operation = Operation(
            kind=JobKind.ACTION, task_id=item.id, stage=Stage.ACTING, asked_by=HQ.name, at=tx.now,
            **action.model_dump(),
        )  # fmt: skip
        tx.add(operation)
        tx.flush()
        settle(tx, operation, Stage.UNKNOWN, reason=RESTORED.reason, begun=True)
        move(tx, item, Move.CANCEL, HQ, "it is only a record")
        lines.append(_may_have_run(operation))
    return lines


def _may_have_run(operation: Operation) -> str:
    action = operation.arguments.get("action") or operation.arguments.get("tool")
    return f"{operation.name} ({action}) may have run after the backup: it will not run again."


def _reissue_question(tx: Tx, question: Question) -> None:
    """The old button dies with its token, and a new one keeps the task from being stranded."""
    tx.get_one(Message, question.message_id).buttons = []
    if question.kind in NOT_REISSUED:
        question.closed_at = tx.now
        return
    question.token = secrets.token_urlsafe(12)
    task = tx.get(Task, question.task_id) if question.task_id else None
    question.message_id = say(tx, question.line, task, buttons=buttons_of(question), loud=False).id
