"""From acceptance to the tap, and what comes of the tap."""

from datetime import timedelta

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, OWNER, Actor
from hq_core.model.chat import Message, Question
from hq_core.model.delivery import Operation, Stage, Surface
from hq_core.model.tasks import State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import OPEN, ask, close_question
from hq_core.records.delivery.operations import UNDO, request_operation, settle
from hq_core.records.delivery.surfaces import is_remote, merge_queue
from hq_core.records.tasks.records import comments_of
from hq_core.records.tasks.transitions import Move
from hq_core.rules.actions.after_merge import offer_after_landing
from hq_core.rules.chat.merge_buttons import tap_extra
from hq_core.rules.delivery.merge_line import MERGE, message_of, offer_line, open_line
from hq_core.rules.forges.publication import request_publishing
from hq_core.rules.tasks.close import close

__all__ = [
    "MERGE",
    "UNDO",
    "Landing",
    "held_up",
    "merge_operation",
    "merged",
    "offer_when_ready",
    "record_landing",
    "request_merge",
    "tap_merge",
]

UNDO_BUTTON_TIME = timedelta(days=30)

Landing = tuple[str, str]  # the base's commit just before, and just after


def offer_when_ready(tx: Tx, task: Task) -> None:
    """Work that will leave this machine is first scanned, and on a forge made a pull request."""
    if is_remote(tx.get_one(Surface, task.surface_id)):
        request_publishing(tx, task)
    else:
        offer_line(tx, task)


def tap_merge(tx: Tx, question: Question, key: str) -> str:
    """The button stays until the task moves on, so a merge that was held up can be tried again."""
    task = tx.get_one(Task, question.task_id)
    if task.submission_id != question.data["submission"]:
        return phrase(tx, "button-void")
    if key != MERGE:
        return tap_extra(tx, question, key)
    request_merge(tx, task)
    return phrase(tx, "merging")


def request_merge(tx: Tx, task: Task) -> Operation:
    if task.state is not State.ACCEPTED:
        raise Refused(f"{task.name} is in {task.state}: only accepted work can be merged.")
    if is_remote(tx.get_one(Surface, task.surface_id)) and not open_line(tx, task):
        raise Refused(f"{task.name} is not ready to merge: `hq show {task.name}` says why.")
    return merge_operation(tx, task, OWNER)


def merge_operation(tx: Tx, task: Task, actor: Actor) -> Operation:
    verifiers = [each.author for each in comments_of(tx, task) if each.kind == "acceptance"]
    operation, _ = request_operation(
        tx,
        task,
        actor,
        kind=MERGE,
        key=f"merge submission {task.submission_id}",
        target=merge_queue(task),
        arguments={"submission": task.submission_id},
        verifier=verifiers[-1],
    )
    return operation


def merged(tx: Tx, operation: Operation, landing: Landing) -> None:
    task = tx.get_one(Task, operation.task_id)
    line = message_of(tx, open_line(tx, task))
    close(tx, task, Move.MERGE, HQ, landing[1])
    # If it is ever reopened, the task starts from the base, on a branch of a new name.
    task.snapshot_id = task.branch = None
    record_landing(tx, operation, landing, line)


def record_landing(
    tx: Tx, operation: Operation, landing: Landing, line: Message | None = None
) -> None:
    """Tells the owner, in place of `line`, with a button that undoes this very merge."""
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.DONE, before=landing[0], after=landing[1], title=task.title)
    surface = tx.get_one(Surface, operation.surface_id)
    text = phrase(tx, "merged", task=task.name, title=task.title, surface=surface.name)
    options, data = {UNDO: phrase(tx, "undo")}, {"merge": operation.id}
    ask(tx, UNDO, text, options, task, data=data, holds=False, loud=False, in_place_of=line)
    _retire_undo_buttons(tx)
    offer_after_landing(tx, task, surface.id, landing[1])


def held_up(tx: Tx, operation: Operation, reason: str) -> None:
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.FAILED, reason=reason)
    key = "merge-held-up" if open_line(tx, task) else "merge-put-off"
    say(tx, phrase(tx, key, task=task.name, reason=reason), task)


def _retire_undo_buttons(tx: Tx) -> None:
    """Keeps the open questions few, as the dispatcher reads them often."""
    old = Question.asked_at < tx.now - UNDO_BUTTON_TIME
    for question in tx.scalars(select(Question).where(OPEN, old).filter_by(kind=UNDO).limit(5)):
        close_question(tx, question)
