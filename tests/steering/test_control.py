from datetime import timedelta

import pytest

from hq_core.base.errors import Refused
from hq_core.model.tasks import State
from hq_core.rules.steering import pauses, takeover
from hq_core.rules.steering.governor import note_vitals
from hq_core.views.steering.report import steering_report
from hq_core.views.tasks.task_list import task_rows
from tests.scene import PRODUCER, some_work


def vitals(working, *, busy, moved=True, artifact_present=False):
    with working.scene.db.write() as tx:
        note_vitals(tx, working.run.id, busy=busy, moved=moved, artifact_present=artifact_present)


def notices(scene):
    with scene.db.read() as tx:
        return [row["title"] for row in task_rows(tx)[1:]]


def stop_of(scene):
    return scene.live_runs()[0].stop


@pytest.mark.parametrize("promised", [20, 45])
def test_a_healthy_silent_build_of_forty_minutes_is_left_alone(working, promised):
    working.phase(promised)
    vitals(working, busy=True)
    for _ in range(8):
        working.scene.wait(minutes=5)
    assert [run.name for run in working.scene.live_runs()] == ["coder-1"]
    assert (stop_of(working.scene), working.hear()) == (None, None)


def test_a_hung_incarnation_is_replaced_only_after_its_checkpoint_and_reported_once(working):
    working.phase(60)
    vitals(working, busy=False)
    working.scene.wait(minutes=59)
    assert stop_of(working.scene) is None
    for _ in range(3):
        working.scene.wait(minutes=1)
    assert stop_of(working.scene) == "as hung"
    assert notices(working.scene) == ["coder-1 hung on T1 and is being replaced"]


def test_a_live_command_is_reported_when_its_artifact_is_there_and_ended_only_much_later(working):
    working.phase(10)
    vitals(working, busy=True, artifact_present=True)
    working.scene.wait(minutes=11)
    working.scene.wait(minutes=100)
    assert (len(notices(working.scene)), stop_of(working.scene)) == (1, None)
    working.scene.wait(minutes=10)
    assert stop_of(working.scene) == "as hung"


def test_time_asleep_counts_against_no_checkpoint(working):
    working.phase(10)
    vitals(working, busy=False)
    working.scene.dispatch()
    working.scene.now += timedelta(hours=9)
    working.scene.dispatch()
    assert (notices(working.scene), stop_of(working.scene)) == ([], None)


def test_a_takeover_has_five_steps_and_the_governor_stands_aside(working):
    scene = working.scene
    vitals(working, busy=False)
    with scene.on("T1") as (tx, task):
        takeover.take(tx, task)
    scene.wait(hours=1)
    assert (stop_of(scene), scene.task("T1").controller) == ("at boundary", "coder-1")
    with pytest.raises(Refused, match="already passing"), scene.on("T1") as (tx, task):
        takeover.hand_over(tx, task, PRODUCER, "writer", None, "Try again.")
    working.end()
    scene.wait(hours=1)
    assert (scene.task("T1").controller, scene.live_runs(), notices(scene)) == ("owner", [], [])
    steps = [what[:10] for what in scene.history("T1") if what.startswith("takeover")]
    assert steps == [f"takeover {n}" for n in range(1, 6)]
    with scene.on("T1") as (tx, task):
        takeover.release(tx, task, some_work(), "")
        assert steering_report(tx, 1).phases_with_several_controllers == 1
    assert scene.start("T1").name == "coder-2"


def test_the_producer_hands_a_task_to_another_role_and_model(working):
    with working.scene.on("T1") as (tx, task):
        takeover.hand_over(tx, task, PRODUCER, "writer", "claude-opus-5-5", "It is only text.")
    working.end()
    successor = working.scene.start("T1")
    assert (successor.name, successor.model) == ("writer-1", "claude-opus-5-5")


@pytest.mark.parametrize("how", ["now", "at boundary"])
def test_stopped_or_paused_work_waits_for_resume(working, how):
    scene = working.scene
    with scene.on("T1") as (tx, task):
        pauses.stop_task(tx, task) if how == "now" else pauses.pause(tx)
    assert stop_of(scene) == how
    working.end()
    scene.wait(hours=1)
    assert (scene.task("T1").state, scene.live_runs()) == (State.OPEN, [])
    with scene.db.write() as tx:
        pauses.resume_named(tx, None)
    assert scene.start("T1")


def test_a_pull_request_that_can_only_be_read_is_handed_to_no_role_that_writes(scene):
    name = scene.specify(role="reviewer", branch="refs/pull/7/head")
    with scene.on(name) as (tx, task), pytest.raises(Refused, match="can only be read"):
        takeover.hand_over(tx, task, PRODUCER, "coder", None, "Fix it too.")
