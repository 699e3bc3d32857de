"""Work that was meant for a repository, and changed nothing there."""

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.tasks import State, Task
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.graph import children_of


def unchanged_surfaces(tx: Tx, task: Task) -> list[str]:
    """The surfaces of the task and its parts. Empty if any of those changed a file."""
    parts = [task]
    for part in parts:
        parts += children_of(tx, part)
    delivered = (submission_of(tx, part) for part in parts if part.state is not State.CANCELLED)
    if any(each and each.paths for each in delivered):
        return []
    return sorted({tx.get_one(Surface, each.surface_id).name for each in parts if each.surface_id})
