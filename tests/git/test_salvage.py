import pytest

from hq_core.base.errors import Unavailable
from hq_core.model.jobs import Job
from hq_core.records.delivery.recipe import Outcome, Recipe
from hq_core.records.delivery.snapshots import starting_point, surface_of
from hq_core.records.delivery.work import Work
from tests.git.shop import FIX, inside
from workers.agents import save_work
from workers.base.job_context import JobContext
from workers.sandbox.box import Box
from workers.sandbox.guard import OUT_OF_DISK
from workers.workspace.mirrors import fetch_base
from workers.workspace.workshop import Workshop


def test_another_process_saves_a_clone_from_what_lies_on_the_disk(
    shop, scene, tmp_path, monkeypatch
):
    run = scene.start(name := scene.specify())
    (scratch := tmp_path / "scratch").mkdir()
    with scene.on(name) as (tx, task):
        surface = surface_of(tx, task)
        surface.location, surface.recipe = str(shop.path), Recipe(files={".env": "a"}).model_dump()
        context = JobContext(scene.db, scene.settings, tx.get_one(Job, run.job_id), scratch)
    start = Work.none_on(fetch_base(scene.db, scene.settings, surface)[1])
    workshop = Workshop.open(scene.db, scene.settings, scratch, surface, start, task.branch)
    workshop.set_up()
    save_work.begin(context, workshop)
    inside(workshop.clone, f"{FIX}; touch idea; git stash -u; touch draft; git add -f .env")
    workshop.clone.snapshot("Taken, but never stored")

    def salvaged():
        save_work.salvage(context)
        with scene.on(name) as (tx, task):
            return task.snapshot_id, starting_point(tx, task)[0]

    note = f"HQ ended the sandbox: it kept writing with less than 16 {OUT_OF_DISK}.\n"
    killed = Outcome(command="git", exit_code=137, output=note, seconds=1)
    with monkeypatch.context() as full, pytest.raises(Unavailable, match=OUT_OF_DISK):
        full.setattr(Box, "run", lambda *_, **__: killed)
        salvaged()

    first, work = salvaged()
    assert shop.changed(work) == ["draft", "pay.conf"]
    assert inside(shop.clone(work), "git stash show -u --name-only") == "idea"
    assert salvaged()[0] == first
    save_work.end(context)
    inside(workshop.clone, "touch later")
    assert salvaged()[0] == first
