"""With several lines waiting, one button merges the commits that they name, oldest first."""

from sqlalchemy import ColumnElement, exists, select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Operation
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task, task_name
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import OPEN, QuestionData, ask, close_question
from hq_core.records.delivery.landing_order import earlier_parts, landing_group
from hq_core.rules.delivery.merge_in_order import merge_in_order
from hq_core.rules.delivery.merge_line import MergeQuestion, message_of

_IS_TAPPED = exists().where(
    Operation.task_id == Question.task_id,
    Operation.kind == JobKind.MERGE,
    Operation.settled_at.is_(None),
)
_IS_STOPPED = exists().where(Task.id == Question.task_id, Task.stopped)
_OFFERED = select(Question).where(OPEN, ~_IS_STOPPED)
_UNTAPPED = _OFFERED.where(
    Question.kind.in_([QuestionKind.MERGE, QuestionKind.MERGE_ALL]), ~_IS_TAPPED
)


def offer_merge_all(tx: Tx, _: Settings) -> None:
    """A changed list gets a new button, so a tap merges nothing that the owner did not see."""
    questions = tx.scalars(_UNTAPPED.order_by(Question.id)).all()
    lines = [
        each
        for each in questions
        if each.kind is QuestionKind.MERGE and not MergeQuestion.of(each).in_group
    ]
    offer = next((each for each in questions if each.kind is QuestionKind.MERGE_ALL), None)
    named = [line.id for line in lines]
    if offer and MergeAllQuestion.of(offer).lines == named:
        return
    if offer:
        close_question(tx, offer)
    if len(lines) > 1:
        tasks = ", ".join(task_name(line.task_id) for line in lines if line.task_id)
        line = phrase(tx, "several-ready", count=len(lines), tasks=tasks)
        data, options = MergeAllQuestion(lines=named), {"merge all": phrase(tx, "merge-all")}
        ask(tx, data, line, options, holds=False, loud=False, in_place_of=message_of(tx, offer))


class MergeAllQuestion(QuestionData):
    kind = QuestionKind.MERGE_ALL
    lines: list[int]

    def tap(self, tx: Tx, question: Question, key: str) -> str:
        close_question(tx, question, key)
        merging = _merge(tx, Question.id.in_(self.lines))
        return phrase(tx, "merging" if merging else "button-void")


def request_all_merges(tx: Tx) -> list[Operation]:
    return _merge(tx, Question.kind == QuestionKind.MERGE)


def _merge(tx: Tx, which: ColumnElement[bool]) -> list[Operation]:
    lines = tx.scalars(_OFFERED.where(which).order_by(Question.id)).all()
    tasks = [tx.get_one(Task, line.task_id) for line in lines]
    merges: list[Operation] = []
    while tasks:
        group, parts = landing_group(tx, tasks[0]), list[Task]()
        for part in group:
            if part in tasks and set(earlier_parts(tx, part)) <= set(parts):
                parts.append(part)
        merges += merge_in_order(tx, parts)
        tasks = [task for task in tasks if task not in group]
    return merges
