"""Which goal a message belongs to, and where a goal speaks."""

from hq_core.goals.naming import find_goal
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task


def goal_for(tx: Tx, text: str, topic_id: int | None, about: Task | None) -> int:
    return about.goal_id if about else find_goal(tx).id


def topic_of(tx: Tx, goal_id: int) -> int | None:
    return None
