"""The owner as a task's controller: the branch goes to a folder of theirs, and comes back."""

import tempfile
import time
from pathlib import Path

from hq_admin.connect import database
from hq_admin.output import echo
from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.records.delivery.packs import store_packs_ahead
from hq_core.records.delivery.snapshots import latest_snapshot, surface_of, work_of
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.records.delivery.work import Work
from hq_core.records.tasks.records import find_task
from hq_core.rules.steering import takeover
from hq_core.rules.team.hires import name_branch
from hq_core.wiring.dispatch import reconcile
from workers.git.handover import give, take_back
from workers.workspace.diffstat import measure_work, store_files
from workers.workspace.mirrors import mirror_if_any

POLL_SECONDS = 0.2


def take_into(name: str, folder: Path | None) -> None:
    with database() as (settings, db):
        with db.write() as tx:
            task = find_task(tx, name)
            folder = (folder or Path(task.name)).absolute()
            if folder.exists() and (folder.is_file() or any(folder.iterdir())):
                raise Refused(f"{folder} is not an empty folder: name a new one.")
            takeover.take(tx, task)
        if task.next_controller:
            echo(f"Waiting for {task.controller} to end its command; `hq stop {name}` cuts it off.")
        while task.next_controller:
            time.sleep(POLL_SECONDS)
            with db.write(wake=False) as tx:
                reconcile(tx, settings)  # with HQ down, nobody else would end a dead run's lease
                task = find_task(tx, name)
        with db.write() as tx:
            takeover.require_taken(task := find_task(tx, name))
            branch, surface = name_branch(task), surface_of(tx, task)
            snapshot = latest_snapshot(tx, task)
            work = work_of(tx, snapshot) if snapshot else None
        mirror = mirror_if_any(settings, surface)
        work = work or Work.none_on(mirror.fetch() if mirror else "")
        give(work, mirror, branch, folder)
        with db.write() as tx:
            preferences.taken(task.name).set(tx, {"folder": str(folder), "base": work.base})
    echo(f"{task.name} is yours, in {folder} on {branch}. `hq release {task.name}` hands it back.")


def release_from(name: str, folder: Path | None, note: str, finished: bool) -> None:
    with database() as (settings, db):
        with db.read() as tx:
            takeover.require_taken(task := find_task(tx, name))
            surface, taken = surface_of(tx, task), preferences.taken(task.name).get(tx)
            snapshot = latest_snapshot(tx, task)
            given = work_of(tx, snapshot) if snapshot else None
        if taken is None:
            raise Refused(f"The branch of {task.name} was never fetched: run `hq take` again.")
        mirror = mirror_if_any(settings, surface)
        test_only, folder = list(recipe_of(surface).files), folder or Path(taken["folder"])
        work = take_back(folder, mirror, taken["base"], test_only, given)
        with tempfile.TemporaryDirectory() as scratch:
            weighed = (
                measure_work(Path(scratch), mirror, work, recipe=recipe_of(surface))
                if finished
                else None
            )
        files = store_files(db, weighed[1]) if weighed else {}
        store_packs_ahead(db, work.packs)
        with db.write() as tx:
            task = find_task(tx, name)
            if weighed:
                takeover.release_finished(tx, task, work, note, weighed[0], files)
            else:
                takeover.release(tx, task, work, note)
            preferences.taken(task.name).set(tx, None)
    echo(f"{task.name} is handed back, and is in {task.state}.")
