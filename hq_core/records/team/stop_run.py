"""Asking an incarnation to end. Its job stores the work first."""

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.model.team import Stop
from hq_core.records.team.runs import RUN_NEWS, incarnation_of


def stop_incarnation(tx: Tx, task: Task, how: Stop, reason: str) -> bool:
    """Asks the task's incarnation to stop, and returns False if it has none.

    A gentler stop never replaces a harder one.
    """
    run = incarnation_of(tx, task)
    if run is None:
        return False
    if run.stop in (None, Stop.AT_BOUNDARY):
        run.stop, run.reason = how, reason
        tx.notify(RUN_NEWS, str(run.id))
    return True
