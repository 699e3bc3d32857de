"""What a successor is told of the state in which the clone was left."""

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.records.delivery.findings import state_for_successor
from hq_core.records.delivery.snapshots import latest_snapshot, work_of
from hq_core.records.team.reviews import submission_to_review


def clone_state(tx: Tx, task: Task) -> str:
    snapshot = latest_snapshot(tx, task)
    if snapshot is None or submission_to_review(tx, task):
        return ""
    return state_for_successor(work_of(tx, snapshot), task.branch or "")
