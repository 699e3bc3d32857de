"""What leads up to the Merge button, and what follows a merge."""

from datetime import timedelta

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.delivery import Operation, Stage, Surface
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import OPEN, ask, close_question
from hq_core.records.delivery.base_branches import place_of
from hq_core.records.delivery.operations import settle
from hq_core.records.delivery.surfaces import is_remote
from hq_core.records.tasks.transitions import Move
from hq_core.rules.actions.after_merge import offer_after_landing
from hq_core.rules.delivery.merge_line import message_of, offer_line, open_line
from hq_core.rules.delivery.publication import request_publishing
from hq_core.rules.delivery.undos import Landing, UndoQuestion
from hq_core.rules.surfaces.drafts import after_first_work
from hq_core.rules.surfaces.versions import request_versions
from hq_core.rules.tasks.close import close

UNDO_BUTTON_TIME = timedelta(days=30)


def offer_when_ready(tx: Tx, task: Task) -> None:
    """Work that will leave this machine is first scanned, and on a forge made a pull request."""
    if is_remote(tx.get_one(Surface, task.surface_id)):
        request_publishing(tx, task)
    else:
        offer_line(tx, task)


def record_merge(tx: Tx, operation: Operation, landing: Landing) -> None:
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
    text = phrase(tx, "merged", task=task.name, title=task.title, surface=place_of(tx, operation))
    data, options = UndoQuestion(merge=operation.id), {"undo": phrase(tx, "undo")}
    ask(tx, data, text, options, task, holds=False, loud=False, in_place_of=line)
    _retire_undo_buttons(tx)
    offer_after_landing(tx, task, operation, landing[1])
    after_first_work(tx, task, surface := tx.get_one(Surface, operation.surface_id))
    if not operation.base_branch:
        request_versions(tx, task.goal_id, surface.id, landing[1])


def report_merge_blocked(tx: Tx, operation: Operation, reason: str) -> None:
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.FAILED, reason=reason)
    key = "merge-held-up" if open_line(tx, task) else "merge-put-off"
    say(tx, phrase(tx, key, task=task.name, reason=reason), task)


def _retire_undo_buttons(tx: Tx) -> None:
    """Closes old Undo buttons, as the dispatcher reads all open questions often."""
    old = (Question.kind == QuestionKind.UNDO) & (Question.asked_at < tx.now - UNDO_BUTTON_TIME)
    for question in tx.scalars(select(Question).where(OPEN, old).limit(5)):
        close_question(tx, question)
