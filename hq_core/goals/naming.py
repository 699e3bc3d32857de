"""Finding the goal that the owner means."""

from sqlalchemy import select

from hq_core.errors import Refused
from hq_core.goals.tables import Goal
from hq_core.storage.database import Tx
from hq_core.storage.preferences import preference

FIRST_GOAL = 1


def find_goal(tx: Tx, name: str | None = None) -> Goal:
    """With no name, the current goal."""
    if name is None:
        return tx.get_one(Goal, preference(tx, "current_goal", FIRST_GOAL))
    if goal := tx.scalar(select(Goal).where(Goal.name == name)):
        return goal
    names = ", ".join(tx.scalars(select(Goal.name).order_by(Goal.id)))
    raise Refused(f"There is no goal {name!r}: choose from {names}.")
