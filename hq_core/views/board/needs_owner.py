"""All that needs the owner, in any goal. `/board`, the digest and the producer start with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, literal_column, select

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question
from hq_core.model.goals import Goal
from hq_core.model.lanes import LANE, Lane
from hq_core.model.tasks import Task
from hq_core.records.goals.find_goal import active_goals
from hq_core.views.board.cards import Card, card_of, in_words
from hq_core.views.board.view import STILL_WAITS, needs_owner
from hq_core.views.tasks.waits_for import waits_for

_ASKED = (
    select(Question)
    .join(Message, Message.id == Question.message_id)
    .outerjoin(Goal, Goal.id == Message.goal_id)
    .where(STILL_WAITS)
    .order_by(Question.message_id)
)


@dataclass(frozen=True)
class Waiting:
    count: int
    # The first of them, each with its goal's name. That is empty where there is only one goal.
    first: list[tuple[str, Card | str]]  # a task, or the line of a question that concerns none


def all_that_waits(tx: Tx, most: int) -> Waiting:
    tx.flush()
    general = _ASKED.where(Question.task_id.is_(None))
    held = (
        select(Task, Goal.name)
        .join(Goal, Goal.id == Task.goal_id)
        .where(needs_owner(None), literal_column(LANE) != Lane.DONE.value)
        .order_by(Task.priority, Task.id)
    )
    lines = tx.execute(general.with_only_columns(Goal.name, Question.line).limit(most))
    first: list[tuple[str, Card | str]] = [(name or "", line) for name, line in lines]
    for task, name in tx.execute(held.limit(most - len(first))).all():
        first.append((name, card_of(task, in_words(tx, waits_for(tx, task)))))
    if len(active_goals(tx)) == 1:
        first = [("", item) for _, item in first]
    counts = (select(func.count()).select_from(each.subquery()) for each in (general, held))
    return Waiting(sum(tx.execute(count).scalar_one() for count in counts), first)


def all_waiting_questions(tx: Tx, most: int) -> Sequence[Question]:
    """The one furthest up the chat is first."""
    return tx.scalars(_ASKED.limit(most)).all()
