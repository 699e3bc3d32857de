"""An undo may wait hours for a forge's CI. Until it lands, the owner can change their mind."""

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Operation
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question, open_questions
from hq_core.records.delivery.operations import UndoArguments, withdraw_operations
from hq_core.records.forges.pulls import mark_for_closing, pull_of


def offer_cancel_undo(tx: Tx, undo: Operation, why_it_waits: str) -> None:
    task = tx.get_one(Task, undo.task_id)
    if not _offers(tx, task):
        line = phrase(tx, "undo-waits", task=task.name, reason=why_it_waits)
        data = CallOffQuestion(merge=UndoArguments.of(undo).merge)
        ask(tx, data, line, {"call off": phrase(tx, "call-off")}, task, holds=False, loud=False)


def withdraw_cancel_undo(tx: Tx, task: Task) -> None:
    for question in _offers(tx, task):
        close_question(tx, question)


class CallOffQuestion(QuestionData):
    kind = QuestionKind.CALL_OFF
    merge: int

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        withdraw_operations(tx, task, JobKind.UNDO)
        close_question(tx, question, key)
        if pull := pull_of(tx, task, self.merge):
            mark_for_closing(tx, pull)


def _offers(tx: Tx, task: Task) -> list[Question]:
    return [each for each in open_questions(tx, task) if each.kind is QuestionKind.CALL_OFF]
