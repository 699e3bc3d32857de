"""A task's diff, for the terminal and the page. No clone is entered."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Snapshot, Surface
from hq_core.model.tasks import Task
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.delivery.submissions import submission_of


class Diffs:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        # An open page asks again and again, and a snapshot never changes.
        self._of_snapshot = lru_cache(maxsize=4)(self._read_snapshot)

    def of(self, task: Task) -> str:
        """What was submitted, or else the latest snapshot. Empty when nothing has changed."""
        with self._db.read() as tx:
            submission = submission_of(tx, task)
            # A merge takes the snapshot from its task.
            if submission and task.snapshot_id in (None, submission.snapshot_id):
                return submission.diff
        return self._of_snapshot(task.snapshot_id, task.surface_id) if task.snapshot_id else ""

    def _read_snapshot(self, snapshot_id: int, surface_id: int | None) -> str:
        from workers.workspace.mirrors import change_of

        with self._db.read() as tx:
            surface = tx.get(Surface, surface_id) if surface_id else None
            work = work_of(tx, tx.get_one(Snapshot, snapshot_id))
        with TemporaryDirectory(prefix="hq-diff-") as scratch:
            return change_of(self._settings, Path(scratch), surface, work).diff
