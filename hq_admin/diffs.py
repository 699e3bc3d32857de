"""A task's diff, for the terminal and the page. No clone is entered."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hq_core.delivery.freeze import submission_of
from hq_core.delivery.snapshots import latest_snapshot, work_of
from hq_core.delivery.tables import Surface
from hq_core.settings import Settings
from hq_core.storage.database import Database
from hq_core.tasks.tables import Task


def diff_of(db: Database, settings: Settings, task: Task) -> str:
    """What was submitted, or else the latest snapshot. Empty when nothing has been changed."""
    with db.read() as tx:
        submission, snapshot = submission_of(tx, task), latest_snapshot(tx, task)
        if submission and submission.snapshot_id == task.snapshot_id:
            return submission.diff
        if snapshot is None:
            return ""
        surface = tx.get(Surface, task.surface_id) if task.surface_id else None
        work = work_of(tx, snapshot)
    from workers.mirrors import change_of

    with TemporaryDirectory(prefix="hq-diff-") as scratch:
        return change_of(settings, Path(scratch), surface, work).diff
