"""A tap can be taken back until the command starts."""

from hq_core.rules.steering.pauses import resume_task, stop_task
from hq_core.rules.team.specification import specify
from tests.scene import PRODUCER, spec


def test_a_stop_holds_an_action_before_the_tap_and_withdraws_it_after(desk, scene):
    desk.define(), desk.offer(to="dev")
    with scene.on("T1") as (tx, task):
        stop_task(tx, task)
    assert "/resume T1" in scene.tap("Run it")
    with scene.on("T1") as (tx, task):
        resume_task(tx, task)
    scene.tap("Run it")
    with scene.on("T1") as (tx, task):
        stop_task(tx, task)
    desk.work()
    assert (desk.effects(), desk.stages()) == ([], ["withdrawn"])
    assert "Not run: you stopped T1." in desk.chat()


def test_a_reply_after_the_tap_withdraws_an_action_that_has_not_begun(desk, scene):
    desk.define(), desk.offer(to="production"), scene.tap("Run it")
    scene.say("wait, I meant dev", about="T1")
    desk.work()
    assert (desk.effects(), desk.stages()) == ([], ["withdrawn"])


def test_a_reopening_after_the_tap_withdraws_it_too(desk, scene):
    desk.define()
    scene.accept(work := desk.deliver({"letter.md": b"Hello"}, "ship", to="everyone"))
    desk.verify(desk.item()), scene.tap("Run it")
    with scene.on(work) as (tx, task):
        specify(tx, task, PRODUCER, spec(role="writer", surface=None), for_owner=True)
    desk.work()
    assert (desk.effects(), desk.stages()) == ([], ["withdrawn"])
