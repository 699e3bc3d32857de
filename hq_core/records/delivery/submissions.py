"""What a task has submitted."""

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission
from hq_core.model.tasks import Task


def submission_of(tx: Tx, task: Task) -> Submission | None:
    return tx.get(Submission, task.submission_id) if task.submission_id else None
