"""Whether money and the provider allow a run to start."""

from hq_core.goals.tables import Goal
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task
from hq_core.team.roles import Role


def goal_may_hire(tx: Tx, goal: Goal) -> bool:
    return True


def may_start(tx: Tx, goal: Goal, role: Role, model: str, task: Task | None) -> bool:
    return True


def held_back_by(tx: Tx, task: Task) -> str | None:
    """For a task that is otherwise ready for a run: the phrase for what it waits for."""
    return None
