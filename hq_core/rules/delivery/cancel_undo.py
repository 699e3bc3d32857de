"""An undo may wait hours for a forge's CI. Until it lands, the owner can change their mind."""

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question
from hq_core.model.delivery import Operation
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import ask, close_question, open_questions
from hq_core.records.delivery.operations import UNDO, withdraw_operations
from hq_core.records.forges.pulls import let_close, pull_of

CALL_OFF = "call off"


def offer_calling_off(tx: Tx, undo: Operation, why_it_waits: str) -> None:
    task = tx.get_one(Task, undo.task_id)
    if not _offers(tx, task):
        line = phrase(tx, "undo-waits", task=task.name, reason=why_it_waits)
        options, data = {CALL_OFF: phrase(tx, "call-off")}, {"merge": undo.arguments["merge"]}
        ask(tx, CALL_OFF, line, options, task, data=data, holds=False, loud=False)


def withdraw_calling_off(tx: Tx, task: Task) -> None:
    for question in _offers(tx, task):
        close_question(tx, question)


def call_off(tx: Tx, question: Question, key: str) -> None:
    task = tx.get_one(Task, question.task_id)
    withdraw_operations(tx, task, UNDO)
    close_question(tx, question, key)
    if pull := pull_of(tx, task, question.data["merge"]):
        let_close(tx, pull)


def _offers(tx: Tx, task: Task) -> list[Question]:
    return [question for question in open_questions(tx, task) if question.kind == CALL_OFF]
