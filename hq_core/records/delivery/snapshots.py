"""Work is kept as snapshots, which nothing deletes."""

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Snapshot, Submission, Surface
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import surface_for
from hq_core.records.delivery.packs import Pack, store_packs
from hq_core.records.delivery.work import Work
from hq_core.records.tasks.graph import blockers_of
from hq_core.records.team.reviews import submission_to_review


def snapshot_work(tx: Tx, task: Task, author: str, work: Work) -> Snapshot | None:
    """The task's snapshot after this. An untouched clone needs none."""
    last = latest_snapshot(tx, task)
    held = (work.base, work.head, work.tip, work.refs)
    if last and (last.base, last.head, last.tip, last.refs) == held:
        # A successor that has done nothing yet must not wipe out what it was told.
        if work.findings or last.author == author:
            last.findings = dict(work.findings)
        return last
    if last is None and work.tip == work.base and not (work.refs or work.findings):
        return None
    return add_snapshot(tx, task, author, work)


def add_snapshot(tx: Tx, task: Task, author: str, work: Work) -> Snapshot:
    store_packs(tx, work.packs)
    snapshot = Snapshot(
        task_id=task.id,
        author=author,
        base=work.base,
        head=work.head,
        tip=work.tip,
        packs=[pack.entry for pack in work.packs],
        refs=dict(work.refs),
        findings=dict(work.findings),
        at=tx.now,
    )
    tx.add(snapshot)
    tx.flush()
    task.snapshot_id = snapshot.id
    return snapshot


def surface_of(tx: Tx, task: Task) -> Surface | None:
    """Its `branch` is the task's own base."""
    return surface_for(tx, task) if task.surface_id else None


def latest_snapshot(tx: Tx, task: Task) -> Snapshot | None:
    return tx.get(Snapshot, task.snapshot_id) if task.snapshot_id else None


def starting_point(tx: Tx, task: Task) -> tuple[Work | None, bool]:
    """The work so far, and whether the base as it is now must be merged into it.

    A successor finds the files exactly as they were. Only returned work, and work that has
    waited for another task's merge, moves to the new base.
    """
    if frozen := submission_to_review(tx, task):
        return work_of(tx, frozen.snapshot).alone(), False
    snapshot = latest_snapshot(tx, task)
    if snapshot is None:
        return None, True
    submission = tx.get(Submission, task.submission_id) if task.submission_id else None
    was_returned = submission is not None and submission.snapshot_id == snapshot.id
    has_waited = any(
        each.surface_id and each.moved_at > snapshot.at for each in blockers_of(tx, task)
    )
    return work_of(tx, snapshot), was_returned or has_waited


def work_of(tx: Tx, snapshot: Snapshot) -> Work:
    packs = tuple(Pack.stored(tx, entry) for entry in snapshot.packs)
    return Work(snapshot.base, snapshot.head, snapshot.tip, packs, snapshot.refs, snapshot.findings)
