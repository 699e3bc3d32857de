"""Work that was meant for a repository, and changed nothing there."""

from hq_core.delivery.freeze import submission_of
from hq_core.delivery.tables import Surface
from hq_core.storage.database import Tx
from hq_core.tasks.graph import children_of
from hq_core.tasks.tables import State, Task


def unchanged_surfaces(tx: Tx, task: Task) -> list[str]:
    """The surfaces of the task and its parts. Empty if any of those changed a file."""
    parts = [task]
    for part in parts:
        parts += children_of(tx, part)
    delivered = (submission_of(tx, part) for part in parts if part.state is not State.CANCELLED)
    if any(each and each.paths for each in delivered):
        return []
    return sorted({tx.get_one(Surface, each.surface_id).name for each in parts if each.surface_id})
