"""What a successor is told of the state in which the clone was left."""

from hq_core.delivery.findings import state_for_successor
from hq_core.delivery.snapshots import latest_snapshot, work_of
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task
from hq_core.team.reviews import submission_to_review


def _clone_state(tx: Tx, task: Task) -> str:
    snapshot = latest_snapshot(tx, task)
    if snapshot is None or submission_to_review(tx, task):
        return ""
    return state_for_successor(work_of(tx, snapshot), task.branch or "")


FOR_ROLE = [_clone_state]
