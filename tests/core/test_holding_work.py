"""Blockers hold work that has begun, and checks end once nobody waits for them."""

import pytest

from hq_core.base.errors import Refused
from hq_core.model.actors import OWNER
from hq_core.model.tasks import State
from hq_core.records.delivery import operations
from hq_core.records.delivery.snapshots import starting_point
from hq_core.records.jobs import leases
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.rules.delivery import merges
from hq_core.rules.goals.priorities import reorder
from hq_core.rules.inbox.answers import answer
from hq_core.rules.steering import pauses, takeover
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team import incarnations
from hq_core.rules.team.specification import specify
from hq_core.views.tasks.waits_for import waits_for
from tests.scene import PRODUCER, some_work, spec


def block(scene, name, blocker):
    with scene.on(name) as (tx, task):
        reorder(tx, task, PRODUCER, block_on=[blocker])


def waits(scene, name):
    with scene.on(name) as (tx, task):
        return waits_for(tx, task).what


def land(scene, name):
    scene.accepted(name)
    scene.tap("Merge")
    job = scene.claim("merge")
    with scene.db.write() as tx:
        merges.record_merge(tx, operations.controlled_operation(tx, job.id), ("a" * 40, "b" * 40))


def test_a_working_role_stops_and_its_successor_starts_on_the_blockers_merge(scene):
    run, first = scene.start(name := scene.specify()), scene.specify()
    scene.specify(name, blocked_by=[first])
    scene.dispatch()
    with scene.as_run(run) as (tx, live):
        assert (live.stop, live.reason) == ("at boundary", f"it waits for {first}")
        incarnations.store_work(tx, live, some_work())
        incarnations.end_incarnation(tx, live.id, Ending(Cause.INTERRUPTED, live.reason))
    scene.wait(seconds=1)
    assert scene.start(name) is None and waits(scene, name) == first
    land(scene, first)
    assert scene.start(name) and scene.task(name).failures == 0
    with scene.on(name) as (tx, task):
        work, takes_new_base = starting_point(tx, task)
    assert work and takes_new_base


def test_work_submitted_past_a_blocker_gets_no_verdict_until_that_is_done(scene):
    run, first = scene.start(name := scene.specify()), scene.specify()
    block(scene, name, first)
    scene.submit(run)
    scene.check()
    assert scene.tact() == (None, []) and waits(scene, name) == first
    with pytest.raises(Refused, match=f"waits for {first}"):
        scene.accept(name)
    land(scene, first)
    assert scene.tact()[1] == [name]


def test_accepted_work_loses_its_button_and_a_tapped_merge(scene):
    name, first = scene.accepted(), scene.say()
    scene.tap("Merge")
    block(scene, name, first)
    assert scene.claim("merge") is None and not scene.buttons()
    assert (scene.task(name).state, waits(scene, name)) == (State.REVIEW, first)
    with scene.on(first) as (tx, task):
        answer(tx, task, PRODUCER, "Settled.")
    scene.accept(name)
    assert "Merge" in scene.buttons()


def test_a_merge_past_its_point_of_no_return_is_left_to_finish(scene):
    name = scene.accepted()
    scene.tap("Merge")
    job = scene.claim("merge")
    with scene.db.write() as tx:
        operations.begin_effect(tx, job.id)
    block(scene, name, scene.say())
    scene.dispatch()
    assert scene.task(name).state is State.ACCEPTED


def is_held(scene, job):
    scene.dispatch()
    with scene.db.write() as tx:
        return leases.renew(tx, job.id)


@pytest.mark.parametrize(
    "act",
    [
        lambda tx, task: cancel(tx, task, OWNER),
        lambda tx, task: specify(tx, task, PRODUCER, spec(), for_owner=True),
        takeover.take,
        pauses.stop_task,
    ],
    ids=["cancelled", "revised", "taken", "stopped"],
)
def test_checks_end_once_no_verdict_waits_for_them(scene, act):
    for name in (scene.specify(), scene.specify()):
        scene.submit(scene.start(name))
    moot, other = scene.claim("check"), scene.claim("check")
    with scene.on("T1") as (tx, task):
        act(tx, task)
    assert (is_held(scene, moot), is_held(scene, other)) == (False, True)
    assert scene.claim("check") is None and scene.task("T1").failures == 0


def test_a_resumed_task_is_checked_anew(scene):
    scene.submit(scene.start(name := scene.specify()))
    for act in (pauses.stop_task, pauses.resume_task):
        scene.dispatch()
        with scene.on(name) as (tx, task):
            act(tx, task)
    scene.check()
    assert scene.tact()[1] == [name]
