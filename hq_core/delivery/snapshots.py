"""Work is kept as snapshots, which nothing deletes."""

from hq_core.delivery.tables import Snapshot
from hq_core.delivery.work import Work
from hq_core.storage.blobs import load_blob, store_blob
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task


def keep_work(tx: Tx, task: Task, author: str, work: Work) -> Snapshot | None:
    """The task's snapshot after this. An untouched clone needs none."""
    last = latest_snapshot(tx, task)
    if last and (last.base, last.head, last.tip) == (work.base, work.head, work.tip):
        return last
    if last is None and work.tip == work.base:
        return None
    return add_snapshot(tx, task, author, work)


def add_snapshot(tx: Tx, task: Task, author: str, work: Work) -> Snapshot:
    snapshot = Snapshot(
        task_id=task.id,
        author=author,
        base=work.base,
        head=work.head,
        tip=work.tip,
        bundle=store_blob(tx, work.bundle),
        at=tx.now,
    )
    tx.add(snapshot)
    tx.flush()
    task.snapshot_id = snapshot.id
    return snapshot


def latest_snapshot(tx: Tx, task: Task) -> Snapshot | None:
    return tx.get(Snapshot, task.snapshot_id) if task.snapshot_id else None


def work_of(tx: Tx, snapshot: Snapshot) -> Work:
    return Work(snapshot.base, snapshot.head, snapshot.tip, load_blob(tx, snapshot.bundle))
