"""The web pages that a task's roles opened, so that a reviewer can tell a source from a claim."""

from sqlalchemy import func, select

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Event, Task

FETCHED = "fetched"


def opened_pages(tx: Tx, task: Task) -> list[str]:
    """Each address once, the earliest first. One that gave an error is among them."""
    fetched = select(Event.detail).filter_by(task_id=task.id, what=FETCHED)
    return list(tx.scalars(fetched.group_by(Event.detail).order_by(func.min(Event.id))))
