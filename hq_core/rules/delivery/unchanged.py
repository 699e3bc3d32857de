"""Work that was meant for a repository, and changed nothing there."""

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.tasks import State, Task
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.graph import children_of
from hq_core.records.team.roles import all_roles


def unchanged_surfaces(tx: Tx, task: Task) -> list[str]:
    """The surfaces of the task and its parts. Empty if any of those changed a file."""
    parts = [task]
    for part in parts:
        parts += children_of(tx, part)
    delivered = (submission_of(tx, part) for part in parts if part.state is not State.CANCELLED)
    if any(each and each.paths for each in delivered):
        return []
    meant = [each for each in parts if each.surface_id and not _reviews_a_branch(tx, each)]
    return sorted({tx.get_one(Surface, each.surface_id).name for each in meant})


def _reviews_a_branch(tx: Tx, task: Task) -> bool:
    """Its summary is what the owner asked for, so nobody expected a change."""
    roles = all_roles(tx, task.goal_id) if task.base_branch else ()
    return any(role.name == task.role and role.read_only for role in roles)
