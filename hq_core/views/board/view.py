"""The board: what is left until the goal. The chat, the terminal, the page and the producer all
show this one view."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, func, literal_column, select, true, union

from hq_core.base.storage.database import Tx
from hq_core.model.board import LaneCount
from hq_core.model.chat import Message, Question
from hq_core.model.goals import Goal
from hq_core.model.lanes import CONDITIONS, HELD_BY_OWNER, LANE, Lane, holds
from hq_core.model.tasks import Task, task_name
from hq_core.records.chat.questions import IS_COUNTED, OPEN
from hq_core.views.board.cards import Card, card_of, in_words
from hq_core.views.board.controls import Controls, controls_of
from hq_core.views.tasks.waits_for import waits_for, waits_for_tasks

CARDS = 10


@dataclass(frozen=True)
class Counts:
    lanes: dict[Lane, int]  # the owner's has tasks only
    done: int
    total: int  # without the inbox, which may turn out to be small talk


@dataclass(frozen=True)
class Column:
    count: int
    cards: list[Card]


@dataclass(frozen=True)
class Asked:
    id: int
    task: str | None
    line: str
    options: list[str]
    controls: Controls


@dataclass(frozen=True)
class Board:
    goal: str
    purpose: str
    paused: bool
    done: int
    total: int
    needs_owner: int  # the tasks in the owner's lane, and questions that concern no task
    questions: list[Asked]
    lanes: dict[Lane, Column]

    @property
    def left(self) -> int:
        return self.total - self.done


def board_of(tx: Tx, goal: Goal, most: int = CARDS, shared: int | None = None) -> Board:
    """Each lane has its whole count and its first `most` cards, of `shared` cards in all."""
    counted = counts_of(tx, goal)
    counts, done, total = counted.lanes, counted.done, counted.total
    # Each lane gets one card in turn, so that a long lane cannot crowd out the others.
    turns = [lane for place in range(most) for lane in Lane if place < counts[lane]]
    shares = Counter(turns[:shared])
    lanes = {
        lane: Column(counts[lane], cards_in(tx, goal, lane, shares[lane]) if shares[lane] else [])
        for lane in Lane
    }
    first = asked_in(goal).order_by(Question.message_id).limit(most)
    questions = [as_asked(question) for question in tx.scalars(first)]
    general = asked_in(goal).where(Question.task_id.is_(None)).with_only_columns(func.count())
    waiting = counts[Lane.OWNER] + tx.execute(general).scalar_one()
    return Board(goal.name, goal.purpose, goal.paused, done, total, waiting, questions, lanes)


def counts_of(tx: Tx, goal: Goal) -> Counts:
    return counts_of_goals(tx, [goal])[0][1]


def counts_of_goals(tx: Tx, goals: Sequence[Goal]) -> list[tuple[Goal, Counts]]:
    tx.flush()
    lanes = {goal.id: dict.fromkeys(Lane, 0) for goal in goals}
    kept = select(LaneCount.goal_id, LaneCount.lane, LaneCount.tasks)
    for goal_id, lane, count in tx.execute(kept.where(LaneCount.goal_id.in_(lanes))):
        lanes[goal_id][Lane(lane)] += count
    totals = {key: sum(each.values()) - each[Lane.INBOX] for key, each in lanes.items()}
    lane_of: ColumnElement[str] = literal_column(LANE)
    taken = select(Task.goal_id, lane_of, func.count()).group_by(Task.goal_id, lane_of)
    taken = taken.where(needs_owner(None), Task.goal_id.in_(lanes), lane_of != Lane.DONE.value)
    for goal_id, lane, count in tx.execute(taken):
        lanes[goal_id][Lane(lane)] -= count
        lanes[goal_id][Lane.OWNER] += count
    return [(g, Counts(lanes[g.id], lanes[g.id][Lane.DONE], totals[g.id])) for g in goals]


def as_asked(question: Question) -> Asked:
    task = task_name(question.task_id) if question.task_id else None
    labels = list(dict(question.options).values())
    return Asked(question.id, task, question.line, labels, controls_of(question))


def asked_in(goal: Goal | None) -> Select[Question]:
    """In one goal, or in any. A question of no goal, as about the provider, holds up each."""
    asked = select(Question).join(Message, Message.id == Question.message_id).where(IS_COUNTED)
    return asked.where(func.coalesce(Message.goal_id, goal.id) == goal.id) if goal else asked


def cards_in(tx: Tx, goal: Goal, lane: Lane, most: int, skip: int = 0) -> list[Card]:
    tasks = tx.scalars(tasks_in(goal, lane).offset(skip).limit(most)).all()
    wait_of = waits_for_tasks if lane is Lane.BLOCKED else waits_for
    waits: dict[object, str] = {}
    cards = []
    for task in tasks:
        # In a queue, tasks that are alike wait for the same thing.
        alike = (task.role, task.model, task.not_before, task.failures, task.parent_id)
        key = alike if lane is Lane.READY else task.id
        if key not in waits:
            waits[key] = in_words(tx, wait_of(tx, task))
        cards.append(card_of(task, waits[key]))
    return cards


def tasks_in(goal: Goal, lane: Lane) -> Select[Task]:
    tasks = select(Task).where(Task.goal_id == goal.id)
    if lane is Lane.DONE:
        return tasks.where(holds(CONDITIONS[lane])).order_by(Task.moved_at.desc(), Task.id.desc())
    if lane is Lane.OWNER:
        tasks = tasks.where(needs_owner(goal), literal_column(LANE) != Lane.DONE.value)
    else:
        tasks = tasks.where(holds(CONDITIONS[lane]), ~needs_owner(goal))
    return tasks.order_by(Task.priority, Task.id)


def needs_owner(goal: Goal | None) -> ColumnElement[bool]:
    """In one goal, or in any."""
    in_goal = Task.goal_id == goal.id if goal else true()
    asked = select(Question.task_id).where(OPEN, Question.holds, Question.task_id.is_not(None))
    held = select(Task.id).where(in_goal, holds(HELD_BY_OWNER)).correlate(None)
    return in_goal & Task.id.in_(union(asked, held))
