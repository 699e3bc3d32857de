"""Taking a merge back. A done task reopens, and nobody works on it until the owner says so."""

from collections.abc import Sequence
from datetime import timedelta

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ, OWNER, Actor
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import edit, say
from hq_core.records.chat.questions import (
    ABOUT_A_MERGE,
    QuestionData,
    ask,
    close_question,
    open_questions,
)
from hq_core.records.delivery.base_branches import place_of
from hq_core.records.delivery.merge_records import standing_merges, title_of
from hq_core.records.delivery.operations import (
    UndoArguments,
    operations_of,
    request_operation,
    settle,
)
from hq_core.records.inbox.notices import file_notice
from hq_core.records.tasks.graph import add_blocker
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.actions.after_merge import offer_after_landing
from hq_core.rules.delivery.cancel_undo import withdraw_cancel_undo
from hq_core.rules.delivery.merge_line import message_of
from hq_core.rules.tasks.close import cancel

KEEP = "keep"
# After this long a question may have scrolled out of sight, so another tap asks it again.
ASK_AGAIN_AFTER = timedelta(minutes=1)

Landing = tuple[str, str]  # the base's commit just before, and just after


def merge_to_undo(tx: Tx, task: Task, merge_id: int | None = None) -> Operation:
    """The merge of that id, or else the task's last that still stands."""
    standing = standing_merges(tx, task)
    if merge_id:
        commit = tx.get_one(Operation, merge_id).result["after"]
        standing = [each for each in standing if each.result["after"] == commit]
    if not standing:
        raise Refused(phrase(tx, "nothing-to-undo", task=task.name))
    return standing[-1]


def request_undo(
    tx: Tx,
    task: Task,
    actor: Actor = OWNER,
    waived: Sequence[str] = (),
    merge_id: int | None = None,
) -> Operation:
    merge = merge_to_undo(tx, task, merge_id)
    operation, _ = request_operation(
        tx,
        task,
        actor,
        kind=JobKind.UNDO,
        key=f"undo {merge.name}",
        target=merge.target,
        arguments=UndoArguments(merge=merge.id, waived=list(waived)),
        verifier=None,
    )
    # The task may have moved elsewhere since.
    operation.surface_id, operation.base_branch = merge.surface_id, merge.base_branch
    return operation


def ask_before_undo(tx: Tx, task: Task, merge_id: int | None = None) -> None:
    """Asks for confirmation in a new message.

    Undo takes Merge's place, so a double tap can reach it.
    """
    merge = merge_to_undo(tx, task, merge_id)
    for asked in _questions_about(tx, task, merge):
        if asked.kind is QuestionKind.CONFIRM_UNDO:
            if tx.now - asked.asked_at < ASK_AGAIN_AFTER:
                return
            close_question(tx, asked)
    line = phrase(tx, "undo-sure", **_facts(tx, task, merge))
    options = {"undo": phrase(tx, "undo-yes"), KEEP: phrase(tx, "undo-no")}
    ask(tx, ConfirmUndoQuestion(merge=merge.id), line, options, task, holds=False, loud=False)


class UndoQuestion(QuestionData):
    kind = QuestionKind.UNDO
    merge: int

    def tap(self, tx: Tx, question: Question, key: str) -> str:
        ask_before_undo(tx, tx.get_one(Task, question.task_id), self.merge)
        return phrase(tx, "undo-asked")


class ConfirmUndoQuestion(QuestionData):
    kind = QuestionKind.CONFIRM_UNDO
    merge: int
    waives: Sequence[str] = ()

    def tap(self, tx: Tx, question: Question, key: str) -> str | None:
        close_question(tx, question, key)
        if key == KEEP:
            return None
        task = tx.get_one(Task, question.task_id)
        request_undo(tx, task, waived=self.waives, merge_id=self.merge)
        return phrase(tx, "undoing")


def earlier_revert(tx: Tx, operation: Operation) -> int | None:
    """The revert that an earlier try made.

    Every try lands the same snapshot, so each can read back what another did.
    """
    tries = operations_of(tx, tx.get_one(Task, operation.task_id))
    reverts = (each.revert_id for each in tries if each.key == operation.key)
    return next(filter(None, reverts), None)


def record_undo(tx: Tx, operation: Operation, landing: Landing) -> None:
    task = tx.get_one(Task, operation.task_id)
    merge = tx.get_one(Operation, UndoArguments.of(operation).merge)
    settle(tx, operation, Stage.DONE, before=landing[0], after=landing[1])
    asked = _questions_about(tx, task, merge)
    for question in asked:
        close_question(tx, question)
    button = message_of(tx, next((each for each in asked if each.kind is QuestionKind.UNDO), None))
    text = render(
        "notices/undone_comment.md", before=merge.result["before"], after=merge.result["after"]
    )
    add_comment(tx, task, HQ, CommentKind.UNDO, text)
    line = phrase(tx, "undone", **_facts(tx, task, merge))
    if waived := UndoArguments.of(operation).waived:
        line += " · " + phrase(tx, "checks-waived", checks=one_line(", ".join(waived), 80))
    if button:
        edit(tx, button, line)
    # The owner has answered at the end of the chat, so that is where they are told.
    if task.state is State.DONE:
        move(tx, task, Move.REOPEN, HQ, f"undone by {landing[1]}")
        options = {"redo": phrase(tx, "redo"), "cancel": phrase(tx, "cancel-task")}
        ask(tx, AfterUndoQuestion(), f"{line}. {phrase(tx, 'what-next')}", options, task)
    else:
        say(tx, f"{line}. {phrase(tx, 'still-open', task=task.name)}", task)
    offer_after_landing(tx, task, merge, landing[1])


class AfterUndoQuestion(QuestionData):
    kind = QuestionKind.AFTER_UNDO

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        if key == "cancel":
            cancel(tx, task, OWNER, "after its undo")
            return
        record(tx, task, OWNER, "asked for it again")
        add_blocker(tx, task, file_notice(tx, task, "undone"))


def report_undo_blocked(tx: Tx, operation: Operation, reason: str) -> None:
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.FAILED, reason=reason)
    withdraw_cancel_undo(tx, task)
    say(tx, phrase(tx, "undo-held-up", task=task.name, reason=reason), task)


def undo_fails_checks(tx: Tx, operation: Operation, commands: Sequence[str]) -> None:
    """Only the owner can waive a check."""
    task, checks = tx.get_one(Task, operation.task_id), ", ".join(commands)
    reason = f"without {task.name}, `{checks}` fails. `hq undo {task.name} --waive` goes ahead."
    settle(tx, operation, Stage.FAILED, reason=reason)
    withdraw_cancel_undo(tx, task)
    line = phrase(tx, "undo-fails", task=task.name, checks=one_line(checks, 160))
    asked = UndoArguments.of(operation)
    data = ConfirmUndoQuestion(merge=asked.merge, waives=[*asked.waived, *commands])
    ask(tx, data, line, {"undo": phrase(tx, "undo-anyway")}, task, holds=False)


def _questions_about(tx: Tx, task: Task, merge: Operation) -> list[Question]:
    asked = (each for each in open_questions(tx, task) if each.kind in ABOUT_A_MERGE)
    return [each for each in asked if UndoQuestion.of(each).merge == merge.id]


def _facts(tx: Tx, task: Task, merge: Operation) -> dict[str, str]:
    return {
        "task": task.name,
        "title": one_line(title_of(merge, task), 100),
        "surface": place_of(tx, merge),
    }
