from hq_core.delivery.recipe import Recipe
from hq_core.delivery.snapshots import starting_point, surface_of
from hq_core.delivery.work import Work
from hq_core.jobs.tables import Job
from tests.git.shop import FIX, inside
from workers.agents import keeping
from workers.jobs.context import JobContext
from workers.mirrors import fetch_base
from workers.workshop import Workshop


def test_another_process_saves_a_clone_from_what_lies_on_the_disk(shop, scene, tmp_path):
    run = scene.start(name := scene.specify())
    (scratch := tmp_path / "scratch").mkdir()
    with scene.on(name) as (tx, task):
        surface = surface_of(tx, task)
        surface.location, surface.recipe = str(shop.path), Recipe(files={".env": "a"}).model_dump()
        context = JobContext(scene.db, scene.settings, tx.get_one(Job, run.job_id), scratch)
    start = Work.none_on(fetch_base(scene.db, scene.settings, surface)[1])
    workshop = Workshop.open(scene.db, scene.settings, scratch, surface, start, task.branch)
    workshop.set_up()
    keeping.begin(context, workshop)
    inside(workshop.clone, f"{FIX}; touch idea; git stash -u; touch draft; git add -f .env")
    workshop.clone.snapshot("Taken, but never stored")

    def salvaged():
        keeping.salvage(context)
        with scene.on(name) as (tx, task):
            return task.snapshot_id, starting_point(tx, task)[0]

    first, work = salvaged()
    assert shop.changed(work) == ["draft", "pay.conf"]
    assert inside(shop.clone(work), "git stash show -u --name-only") == "idea"
    assert salvaged()[0] == first
    keeping.end(context)
    inside(workshop.clone, "touch later")
    assert salvaged()[0] == first
