"""A merge stays on record and can be undone, whatever becomes of its task."""

from hq_core.model.actors import OWNER
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface
from hq_core.rules.delivery.undos import ask_before_undo
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.specification import create_task, specify
from tests.forges.rig import Rig, add
from tests.forges.test_contract import on_base
from tests.scene import PRODUCER, spec


def follow_up(rig, name="T1", **changes):
    with rig.on(name) as (tx, task):
        specify(tx, task, PRODUCER, spec(title="Refunds too", **changes), for_owner=True)


def call_off(rig, name="T1"):
    with rig.on(name) as (tx, task):
        cancel(tx, task, OWNER)


def test_a_cancelled_follow_up_leaves_the_task_done_with_its_undo_button(scene, shop):
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.tap("Merge")
    landed = rig.task("T1")
    follow_up(rig), rig.deliver(add("abandoned"), "T1"), call_off(rig)
    task = rig.task("T1")
    assert (task.state, task.title) == ("done", "Accept card payments")
    assert task.submission_id == landed.submission_id and rig.told("What was merged stays") == 1
    assert list(rig.buttons()) == ["Undo"]

    follow_up(rig), rig.deliver(add("wanted"), "T1"), rig.tap("Merge")
    assert shop.sh("ls") == "notes.txt\npay.conf\nwanted"
    rig.undo(), rig.tap("Cancel the task")
    assert (rig.state(), shop.sh("ls; cat pay.conf")) == ("done", "notes.txt\npay.conf\naccepted")
    rig.undo(), rig.tap("Cancel the task")
    assert (rig.state(), shop.sh("cat pay.conf")) == ("cancelled", "declined")
    assert shop.sh("git log -1 --format=%s") == "Undo: Accept card payments (T1)"


def test_a_merge_is_undone_under_a_follow_up_whose_work_stays(scene, shop):
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.tap("Merge")
    follow_up(rig), rig.deliver(add("refunds"), "T1")
    snapshot_id = rig.task("T1").snapshot_id
    rig.undo()
    assert rig.told("The task is still open") and rig.task("T1").snapshot_id == snapshot_id
    rig.tap("Merge")
    assert shop.sh("cat pay.conf refunds") == "declined\nrefunds"


def test_an_undo_goes_to_the_surface_of_its_merge_and_outlasts_a_reopening(scene, shop):
    rig = Rig(scene, shop.path)
    rig.deliver(), rig.tap("Merge")
    with rig.on("T1") as (tx, task):
        add_surface(tx, "site", "/srv/site", "main", Recipe())
        ask_before_undo(tx, task)
    follow_up(rig, surface="site"), scene.tap("Yes, undo it")
    call_off(rig), follow_up(rig, surface="site"), rig.run()
    assert (rig.operations("undo"), shop.sh("cat pay.conf")) == (["done"], "declined")


def test_cancelling_a_request_leaves_a_reopened_part_merged(scene, shop):
    rig = Rig(scene, shop.path)
    with rig.on(rig.say()) as (tx, whole):
        part = create_task(tx, 1, PRODUCER, spec(), whole).name
    rig.deliver(name=part), rig.tap("Merge"), follow_up(rig, part), call_off(rig)
    assert (rig.state(), rig.state(part)) == ("cancelled", "done")


def test_a_pull_request_merged_during_rework_is_on_record(rig, forge, shop):
    pull = rig.ready()
    rig.reopen(), forge.merge(pull.number, "squash")
    rig.until(lambda: "Undo" in rig.buttons()), call_off(rig)
    assert rig.state() == "done"
    rig.undo(), forge.report(rig.pulls()[1].head, "success")
    rig.until(lambda: rig.state() == "open")
    assert on_base(shop, "cat pay.conf") == "declined"
