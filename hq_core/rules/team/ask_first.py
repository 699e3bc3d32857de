"""A source can be set to ask the owner before any role is hired for its events."""

from sqlalchemy import exists, select

from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.tasks import Origin, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question
from hq_core.records.sources.lookup import source_of
from hq_core.records.tasks.records import record
from hq_core.rules.tasks.close import cancel

START, DISMISS = "start", "dismiss"


class HireQuestion(QuestionData):
    kind = QuestionKind.HIRE
    specification: str  # when the one that the line shows was written

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        if key == START:
            record(tx, task, OWNER, "let it start")
        else:
            cancel(tx, task, OWNER)


def hold_for_owner(tx: Tx, task: Task) -> bool:
    """Asks, and so holds the task, unless the owner has agreed to it as it is now specified."""
    source = source_of(tx, task)
    if not (source and source.asks_first) or task.origin in (Origin.OWNER, Origin.HQ):
        return False
    data = HireQuestion(specification=f"{task.specified_at and task.specified_at.timestamp()}")
    agreed = exists().where(
        Question.task_id == task.id,
        Question.kind == data.kind,
        Question.answer == START,
        Question.data["specification"].as_string() == data.specification,
    )
    if tx.scalar(select(agreed)):
        return False
    shown = {"title": task.title, "role": task.role or "", "outcome": task.outcome or ""}
    options = {START: phrase(tx, "source-start"), DISMISS: phrase(tx, "source-dismiss")}
    ask(tx, data, phrase(tx, "source-may-start", task=task.name, **shown), options, task)
    return True
