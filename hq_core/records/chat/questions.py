"""Asking the owner: one line, with buttons that carry a random token."""

import secrets
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from pydantic import BaseModel
from sqlalchemy import bindparam, exists, select

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.tasks import Task
from hq_core.records.chat.outbox import edit, say
from hq_core.records.chat.source_label import labelled

OPEN = Question.closed_at.is_(None)
WAITS_FOR_OWNER = exists().where(Question.task_id == Task.id, OPEN, Question.holds)
# A question waits if it holds a task or concerns none. Undo and the like are only offers.
STILL_WAITS = (
    OPEN & (Question.holds | Question.task_id.is_(None)) & (Question.kind != QuestionKind.DROP_RULE)
)
# Merge all is a shortcut to lines that each wait, and are counted, in their own goals.
IS_COUNTED = STILL_WAITS & (Question.kind != QuestionKind.MERGE_ALL)
# These quote an agent's own question, and the owner may type the answer.
FROM_AGENTS = (QuestionKind.PRODUCER, QuestionKind.ROLE)
ABOUT_A_MERGE = (QuestionKind.UNDO, QuestionKind.CONFIRM_UNDO, QuestionKind.CALL_OFF)
_OPEN_ON = select(Question).where(Question.task_id == bindparam("task"), OPEN).order_by(Question.id)


class QuestionData(BaseModel, defer_build=True):
    """One kind of question: what is stored with it, and what a tap on its buttons runs."""

    kind: ClassVar[QuestionKind]

    @classmethod
    def of(cls, question: Question) -> Self:
        return cls.model_validate(question.data)

    @abstractmethod
    def tap(self, tx: Tx, question: Question, key: str) -> str | None:
        """Closes the question if the option `key` settles it, and may return a short reply."""


class AllowingQuestion(QuestionData):
    """A question that lists what one of its answers lets through."""

    allows: list[str]

    @classmethod
    def allowed(cls, tx: Tx, task: Task, answer: str) -> set[str]:
        tapped = select(Question).filter_by(task_id=task.id, kind=cls.kind, answer=answer)
        return {each for question in tx.scalars(tapped) for each in cls.of(question).allows}


def ask(
    tx: Tx,
    data: QuestionData,
    line: str,
    options: Mapping[str, str],
    task: Task | None = None,
    *,
    holds: bool = True,
    loud: bool = True,
    in_place_of: Message | None = None,
    goal_id: int | None = None,
) -> Question:
    """`options` maps keys to labels. A tap runs `data.tap`. `goal_id` is for one with no task."""
    line = labelled(tx, task, line)
    question = Question(
        token=secrets.token_urlsafe(12),
        kind=data.kind,
        task_id=task.id if task else None,
        line=line,
        options=[list(option) for option in options.items()],
        data=data.model_dump(mode="json"),
        holds=holds,
        asked_at=tx.now,
    )
    buttons = buttons_of(question)
    if in_place_of:
        edit(tx, in_place_of, line, buttons)
    message = in_place_of or say(tx, line, task, buttons=buttons, loud=loud, goal_id=goal_id)
    question.message_id = message.id
    tx.add(question)
    tx.flush()
    return question


def buttons_of(question: Question) -> list[tuple[str, str]]:
    return [(label, f"{question.token}:{n}") for n, (_, label) in enumerate(question.options)]


def open_questions(tx: Tx, task: Task) -> Sequence[Question]:
    return tx.scalars(_OPEN_ON, {"task": task.id}).all()


def close_question(tx: Tx, question: Question, answer: str | None = None) -> None:
    """Removes the question's buttons, and shows the answer in its line."""
    question.closed_at, question.answer = tx.now, answer
    label = dict(question.options).get(answer)
    line = f"{question.line} → {label}" if label else question.line
    edit(tx, tx.get_one(Message, question.message_id), line)


def questions_on_work(tx: Tx, task: Task) -> list[Question]:
    """The task's open questions, except those about an earlier merge.

    Those stand whatever becomes of the task.
    """
    return [each for each in open_questions(tx, task) if each.kind not in ABOUT_A_MERGE]


def withdraw_questions(tx: Tx, task: Task) -> None:
    for question in questions_on_work(tx, task):
        close_question(tx, question)
