"""What the owner does to a goal as a whole."""

import re

from sqlalchemy import select, update

from hq_core.base.errors import Refused
from hq_core.base.limits import GOALS, PURPOSE_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.goals.find_goal import NAME, active_goals, as_name, find_goal
from hq_core.records.tasks.records import TASK_NAME
from hq_core.rules.steering.pauses import pause, resume


def create_goal(tx: Tx, name: str, purpose: str = "") -> Goal:
    _require_room(tx)
    goal = Goal(name=_free_name(tx, name))
    set_purpose(tx, goal, purpose)
    tx.add(goal)
    tx.flush()
    return goal


def rename_goal(tx: Tx, goal: Goal, name: str) -> None:
    goal.name = _free_name(tx, name)


def set_purpose(tx: Tx, goal: Goal, purpose: str) -> None:
    if len(purpose) > PURPOSE_CHARACTERS:
        raise Refused(phrase(tx, "goal-long-purpose", most=PURPOSE_CHARACTERS))
    goal.purpose = one_line(purpose, PURPOSE_CHARACTERS)


def make_current(tx: Tx, goal: Goal) -> None:
    preferences.CURRENT_GOAL.set(tx, goal.id)


def bind_topic(tx: Tx, goal: Goal, topic_id: int | None) -> None:
    tx.execute(update(Goal).filter_by(topic_id=topic_id).values(topic_id=None))
    goal.topic_id = topic_id


def archive_goal(tx: Tx, goal: Goal) -> None:
    """An archived goal keeps its tasks, runs nothing, and gets no message or request."""
    others = [each for each in active_goals(tx) if each is not goal]
    if not others:
        raise Refused(phrase(tx, "goal-last", name=goal.name))
    if find_goal(tx) is goal:
        make_current(tx, others[0])
    pause(tx, goal)
    goal.archived = True


def reopen_goal(tx: Tx, goal: Goal) -> None:
    """Ends a goal's pause, or brings the goal back from the archive."""
    if goal.archived:
        _require_room(tx)
    goal.archived = False
    resume(tx, goal)


def _require_room(tx: Tx) -> None:
    if len(active_goals(tx)) >= GOALS:
        raise Refused(phrase(tx, "goal-too-many", most=GOALS))


def _free_name(tx: Tx, typed: str) -> str:
    name = as_name(typed)
    if not re.fullmatch(NAME, name) or TASK_NAME.fullmatch(name):
        raise Refused(phrase(tx, "goal-bad-name", name=repr(one_line(typed, 60))))
    if tx.scalar(select(Goal.id).filter_by(name=name)):
        raise Refused(phrase(tx, "goal-taken", name=name))
    return name
