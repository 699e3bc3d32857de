"""A verified request becomes an operation, which waits on an inbox item for the owner's tap."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.actors import HQ, OWNER, Actor, Who
from hq_core.model.chat import Form, Message, Question, QuestionKind
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CommentKind, Origin, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import edit, say
from hq_core.records.chat.questions import QuestionData, ask, close_question, open_questions
from hq_core.records.delivery.operations import request_operation, settle
from hq_core.records.jobs.endings import UNWANTED
from hq_core.records.jobs.leases import release
from hq_core.records.tasks.records import add_comment, record
from hq_core.rules.actions.offer_text import offer_text
from hq_core.rules.actions.request import Request, is_outdated, require_complete
from hq_core.rules.tasks.close import cancel

RUN, DROP = "run", "drop"
UNSETTLED_ACTION = (Operation.kind == JobKind.ACTION) & Operation.settled_at.is_(None)


def offer(tx: Tx, item: Task, request: Request, verifier: str, key: str) -> Operation:
    command = tx.get_one(Command, request.command_id)
    require_complete(command, request)
    operation, _ = request_operation(
        tx,
        item,
        Actor(Who.HQ, request.asked_by),
        kind=JobKind.ACTION,
        key=key,
        target=request.target,
        arguments=request,
        verifier=verifier,
        stage=Stage.ASKED,
    )
    operation.surface_id = command.surface_id
    for name, blob in request.files.items():
        caption = f"{operation.name}: {name}"
        say(tx, caption, item, form=Form.DOCUMENT, file_name=name, blob=blob, loud=False)
    rivals = _competing_operations(tx, operation)
    for rival in rivals:
        _stop(tx, rival)
    for each in (*rivals, operation):
        _ask(tx, each, [other for other in (*rivals, operation) if other is not each])
    return operation


def last_with_same_effect(tx: Tx, request: Request) -> Operation | None:
    """The latest operation with the same effect that is under way, or that may have had it."""
    same = select(Operation).where(Operation.key.startswith(request.key, autoescape=True))
    counts = Operation.stage.not_in([Stage.FAILED, Stage.WITHDRAWN])
    return tx.scalar(same.where(counts).order_by(Operation.id.desc()).limit(1))


def unsettled_at(tx: Tx, target: str) -> Sequence[Operation]:
    found = select(Operation).where(UNSETTLED_ACTION, Operation.target == target)
    return tx.scalars(found.order_by(Operation.id)).all()


class ActionQuestion(QuestionData):
    kind = QuestionKind.ACTION
    operation: int
    rivals: list[int]
    revision: int

    def tap(self, tx: Tx, question: Question, key: str) -> str | None:
        operation = tx.get_one(Operation, self.operation)
        if operation.stage is not Stage.ASKED:
            return phrase(tx, "button-void")
        if key == DROP:
            withdraw(tx, operation, OWNER, phrase(tx, "action-dropped"))
            return None
        item = tx.get_one(Task, operation.task_id)
        if _has_changed(tx, operation):
            withdraw(tx, operation, HQ, phrase(tx, "action-outdated"))
            return phrase(tx, "button-void")
        if item.stopped:
            return phrase(tx, "action-resume-first", task=item.name)
        others = [each for each in unsettled_at(tx, operation.target) if each is not operation]
        if ahead := [each for each in others if each.stage is not Stage.ASKED]:
            return phrase(tx, "action-busy", operation=ahead[0].name)
        for rival in others:
            if rival.id in self.rivals:
                withdraw(
                    tx, rival, OWNER, phrase(tx, "action-passed-over", operation=operation.name)
                )
        return let_run(tx, item, operation, question)


def let_run(tx: Tx, task: Task, operation: Operation, question: Question) -> str:
    """The question stays open, with no buttons, so no agent gets the task before the result."""
    operation.stage = Stage.WAITING
    record(tx, task, OWNER, "allowed the action", operation.name)
    running = phrase(tx, "action-running")
    _add_line(tx, question, operation, running)
    return running


def reason_not_to_run(tx: Tx, operation: Operation) -> str | None:
    """Why a tapped action must not start after all.

    Its check can take minutes, and until the effect begins the owner may think again.
    """
    item = tx.get_one(Task, operation.task_id)
    if item.stopped:
        return phrase(tx, "action-task-stopped", task=item.name)
    return phrase(tx, "action-outdated") if _has_changed(tx, operation) else None


def withdraw(tx: Tx, operation: Operation, actor: Actor, reason: str) -> None:
    item = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.WITHDRAWN, reason=reason)
    close_offer(tx, operation, reason)
    if item.state is State.INBOX and (item.origin is Origin.HQ or actor is OWNER):
        cancel(tx, item, actor, reason)
    else:
        add_comment(tx, item, HQ, CommentKind.ACTION, f"{operation.name} was withdrawn. {reason}")


def close_offer(tx: Tx, operation: Operation, last_line: str) -> None:
    if question := _open_offer(tx, operation):
        close_question(tx, question)
        _add_line(tx, question, operation, last_line)


def _add_line(tx: Tx, question: Question, operation: Operation, line: str) -> None:
    """A blank line keeps HQ's words apart from a message's own text."""
    gap = "\n\n" if operation.arguments.get("is_message") else "\n"
    edit(tx, tx.get_one(Message, question.message_id), question.line + gap + line)


def _open_offer(tx: Tx, operation: Operation) -> Question | None:
    asked = open_questions(tx, tx.get_one(Task, operation.task_id))
    offers = (each for each in asked if each.kind is QuestionKind.ACTION)
    return next(
        (each for each in offers if ActionQuestion.of(each).operation == operation.id), None
    )


def _has_changed(tx: Tx, operation: Operation) -> bool:
    """Whether, since the offer, its item was decided or got new words, or its work was reopened."""
    shown, item = _open_offer(tx, operation), tx.get_one(Task, operation.task_id)
    is_as_shown = shown and ActionQuestion.of(shown).revision == item.revision
    return not is_as_shown or is_outdated(tx, Request.of(operation))


def _competing_operations(tx: Tx, operation: Operation) -> list[Operation]:
    """The operations that a new offer replaces.

    One that has begun cannot be stopped, and one landing simply follows another.
    """
    follows = Request.of(operation).after_landing
    return [
        each
        for each in unsettled_at(tx, operation.target)
        if each is not operation and each.stage is not Stage.ACTING
        if not (follows and Request.of(each).after_landing)
    ]


def _stop(tx: Tx, operation: Operation) -> None:
    """Stops an operation. Its controller loses the lease, and an earlier tap no longer counts."""
    if operation.job_id:
        release(tx, operation.job_id, UNWANTED)
    operation.stage, operation.job_id = Stage.ASKED, None
    close_offer(tx, operation, phrase(tx, "action-stopped"))


def _ask(tx: Tx, operation: Operation, rivals: Sequence[Operation]) -> None:
    item = tx.get_one(Task, operation.task_id)
    if rivals:
        names = ", ".join(each.name for each in rivals)
        record(tx, item, HQ, "conflict", f"{operation.name} with {names}")
    verb = "send" if Request.of(operation).is_message else "action"
    options = {
        RUN: phrase(tx, "action-run-only-this" if rivals else f"{verb}-run"),
        DROP: phrase(tx, f"{verb}-drop"),
    }
    text = offer_text(tx, operation, rivals, _last_begun(tx, operation))
    data = ActionQuestion(
        operation=operation.id, rivals=[each.id for each in rivals], revision=item.revision
    )
    ask(tx, data, text, options, item)


def _last_begun(tx: Tx, operation: Operation) -> Operation | None:
    same = Operation.key.startswith(Request.of(operation).key, autoescape=True)
    earlier = tx.scalars(select(Operation).where(same).order_by(Operation.id.desc()))
    return next((each for each in earlier if each.result.get("begun")), None)
