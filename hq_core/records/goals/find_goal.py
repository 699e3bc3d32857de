"""Finding the goal that the owner means."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase

FIRST_GOAL = 1
# Starts with a letter, so that `#12` is never a tag.
NAME = r"[^\W\d_](?:[\w-]{0,38}\w)?"


def as_name(typed: str) -> str:
    return typed.strip().removeprefix("#").lower()


def find_goal(tx: Tx, name: str | None = None) -> Goal:
    """Finds a goal by its name, or the current goal if no name is given."""
    if name is None:
        return tx.get_one(Goal, preferences.CURRENT_GOAL.get(tx) or FIRST_GOAL)
    if goal := tx.scalar(select(Goal).where(Goal.name == as_name(name))):
        return goal
    names = ", ".join(each.name for each in active_goals(tx))
    raise Refused(phrase(tx, "goal-unknown", name=repr(one_line(name, 60)), names=names))


def find_active_goal(tx: Tx, name: str | None = None) -> Goal:
    goal = find_goal(tx, name)
    if goal.archived:
        raise Refused(phrase(tx, "goal-is-archived", name=goal.name))
    return goal


def active_goals(tx: Tx) -> Sequence[Goal]:
    return tx.scalars(select(Goal).where(~Goal.archived).order_by(Goal.id)).all()
