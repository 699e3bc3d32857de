"""All that needs the owner. `/board`, the digest, the pages and the producer start with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, func, literal_column, select

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question
from hq_core.model.goals import Goal
from hq_core.model.lanes import LANE, Lane
from hq_core.model.tasks import Task
from hq_core.records.chat.questions import STILL_WAITS
from hq_core.records.goals.find_goal import active_goals
from hq_core.views.board.cards import Card, card_of, in_words
from hq_core.views.board.view import Asked, as_asked, asked_in, needs_owner
from hq_core.views.tasks.waits_for import waits_for


@dataclass(frozen=True)
class Item:
    """A task with its open questions, or one question that concerns no task."""

    goal: str
    card: Card | None
    questions: list[Asked]


@dataclass(frozen=True)
class Waiting:
    count: int
    # The first of them, each with its goal's name. That is empty where there is only one goal.
    first: list[tuple[str, Card | str]]  # a task, or the line of a question that concerns none


def all_that_waits(tx: Tx, most: int) -> Waiting:
    items, is_mixed = waiting_items(tx, None, most), len(active_goals(tx)) > 1
    first: list[tuple[str, Card | str]] = [
        (item.goal if is_mixed else "", item.card or item.questions[0].line) for item in items
    ]
    return Waiting(count_waiting(tx, None), first)


def count_waiting(tx: Tx, goal: Goal | None) -> int:
    return _count(tx, _general(goal)) + _count(tx, _held(goal))


def waiting_items(tx: Tx, goal: Goal | None, most: int, skip: int = 0) -> list[Item]:
    """In one goal, or in any. The questions that concern no task come first."""
    tx.flush()
    general = _general(goal).outerjoin(Goal, Goal.id == Message.goal_id).add_columns(Goal.name)
    rows = tx.execute(general.order_by(Question.message_id).offset(skip).limit(most))
    items = [Item(name or "", None, [as_asked(question)]) for question, name in rows]
    skip = max(0, skip - _count(tx, _general(goal))) if skip else 0
    held = _held(goal).join(Goal, Goal.id == Task.goal_id).add_columns(Goal.name)
    held = held.order_by(Task.priority, Task.id).offset(skip).limit(most - len(items))
    tasks = tx.execute(held).all()
    asked = select(Question).where(STILL_WAITS, Question.task_id.in_([t.id for t, _ in tasks]))
    questions = [as_asked(question) for question in tx.scalars(asked.order_by(Question.id))]
    for task, name in tasks:
        own = [question for question in questions if question.task == task.name]
        items.append(Item(name, card_of(task, in_words(tx, waits_for(tx, task))), own))
    return items


def all_waiting_questions(tx: Tx, most: int) -> Sequence[Question]:
    """The one furthest up the chat is first."""
    asked = select(Question).where(STILL_WAITS).order_by(Question.message_id)
    return tx.scalars(asked.limit(most)).all()


def _general(goal: Goal | None) -> Select[Question]:
    return asked_in(goal).where(Question.task_id.is_(None))


def _held(goal: Goal | None) -> Select[Task]:
    return select(Task).where(needs_owner(goal), literal_column(LANE) != Lane.DONE.value)


def _count(tx: Tx, rows: Select[Question] | Select[Task]) -> int:
    return tx.execute(select(func.count()).select_from(rows.subquery())).scalar_one()
