"""A task's work as a branch for the owner to try. The task, and its button, stay as they are."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from hq_admin.connect import database
from hq_core.base.errors import Refused
from hq_core.model.delivery import Snapshot
from hq_core.records.delivery.snapshots import latest_snapshot, surface_of, work_of
from hq_core.records.delivery.surfaces import is_remote
from hq_core.records.tasks.records import find_task
from workers.git.bench import Bench
from workers.git.handover import give
from workers.workspace.mirrors import mirror_of


def give_branch(name: str, folder: Path | None) -> str:
    """Returns what to tell the owner."""
    with database() as (settings, db), db.read() as tx:
        task = find_task(tx, name)
        surface, snapshot = surface_of(tx, task), latest_snapshot(tx, task)
        if surface is None:
            raise Refused(f"{task.name} has no surface, so it has no branch.")
        if snapshot is None:
            raise Refused(f"{task.name} is in {task.state}, and has no work that is not merged.")
        work = work_of(tx, snapshot).alone()
        earlier = set(tx.scalars(select(Snapshot.tip).filter_by(task_id=task.id)))
    mirror, branch = mirror_of(settings, surface), f"hq/{task.name}"
    if folder:
        give(work, mirror, branch, folder)
        return f"{folder} has a copy of {task.name}, on {branch}."
    if is_remote(surface):
        raise Refused(
            f"{surface.name} is not on this machine: `hq branch {task.name} FOLDER` makes a clone."
        )
    theirs = mirror.location.inside(Path(surface.location))
    listed = ("for-each-ref", "--format=%(objectname) %(worktreepath)", f"refs/heads/{branch}")
    old, _, checkout = theirs(*listed).text.partition(" ")
    if old and old not in earlier:
        raise Refused(f"{branch} has commits of your own: rename it, or name a FOLDER for a copy.")
    if old != work.tip:
        if checkout:
            raise Refused(f"An older {branch} is checked out in {checkout}: switch away from it.")
        with TemporaryDirectory() as scratch, Bench.open(Path(scratch), mirror, work) as bench:
            bench.push(branch, old)
    return f"{surface.location} has {task.name} as a branch: git switch {branch}"
