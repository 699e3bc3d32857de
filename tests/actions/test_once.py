"""An action has one controller, and takes effect once."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from hq_core.base.errors import Refused, Superseded
from hq_core.model.actions import Kind
from hq_core.model.actors import OWNER
from hq_core.records.actions.catalogue import find_command
from hq_core.records.delivery.operations import begin_effect
from hq_core.rules.actions.removal import remove_command
from hq_core.rules.inbox.answers import answer
from hq_core.rules.tasks.close import cancel
from hq_core.views.steering.ledger import ledger_of
from tests.host.processes import until
from tests.scene import PRODUCER
from workers.jobs.runners import RUNNERS
from workers.processes.job_runner import JobRunner

WORKER = """
import sys
from datetime import datetime
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from workers.processes.job_runner import JobRunner
from workers.jobs.runners import RUNNERS
url, home, now, job = sys.argv[1:]
db = Database(url, clock=lambda: datetime.fromisoformat(now))
JobRunner(db, Settings(home=home), RUNNERS).perform(int(job))
"""


def test_two_controllers_reach_one_action_together_and_it_runs_once(desk, scene, tmp_path):
    desk.define()
    operation, _ = desk.offer(to="dev")
    assert (operation.name, operation.verifier) == ("OP-1", PRODUCER.name)
    assert desk.jobs() == [] and scene.tact() == (None, [])
    button, together = scene.buttons()["Run it"], Barrier(2, timeout=60)

    def control(host):
        together.wait()
        reply = scene.press(button)
        [job] = desk.jobs()
        settings = scene.settings.model_copy(update={"home": tmp_path / host})
        together.wait()
        JobRunner(scene.db, settings, RUNNERS).perform(job)
        return reply

    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(control, "ab"))
    assert replies.count("Running…") == 1
    assert desk.effects() == ["dev"] and desk.stages() == ["done"]
    assert "ship is done (OP-1)" in desk.chat() and not scene.buttons()
    assert scene.task("T1").state == "done" and scene.tact() == (None, [])
    with scene.on("T1") as (tx, task):
        assert ledger_of(tx, task).last_operation.name == "OP-1"


def test_a_repeat_is_recognised_and_only_the_owners_new_words_run_it_again(desk, scene):
    desk.define()
    first, _ = desk.offer(to="dev")
    assert desk.offer(item="T1", to="dev", again=True)[1] is False
    scene.tap("Run it")
    desk.work()
    known, is_new = desk.offer(to="dev")
    assert (known.id, is_new) == (first.id, False)
    assert "repeated" in scene.history("T2") and not scene.buttons()
    with pytest.raises(Refused, match="new words of the owner"):
        desk.offer(item="T1", to="dev", again=True)
    desk.offer(item="T2", to="dev", again=True)
    assert "was run before, as OP-1, and succeeded" in desk.chat()
    scene.tap("Run it")
    desk.work()
    assert desk.effects() == ["dev", "dev"]


def test_incompatible_commands_stop_the_effect_and_the_newer_does_not_win(desk, scene):
    desk.define(target="the shop")
    desk.define("roll-back", target="the shop")
    desk.offer(to="dev")
    tapped = scene.buttons()["Run it"]
    scene.press(tapped)
    controller = scene.claim("action")
    desk.offer("roll-back", to="production")
    with pytest.raises(Superseded), scene.db.write() as tx:
        begin_effect(tx, controller.id)
    assert "out of date" in scene.press(tapped)
    desk.work()
    assert desk.effects() == [] and desk.stages() == ["asked", "asked"]
    assert "conflict" in scene.history("T1") and "conflict" in scene.history("T2")
    older, newer = (each for each in scene.messages() if each.buttons)
    assert "Conflict: OP-1 and OP-2" in older.text
    scene.press(older.buttons[0][1])
    assert "out of date" in scene.press(newer.buttons[0][1])
    desk.work()
    assert desk.effects() == ["dev"] and desk.stages() == ["done", "withdrawn"]


def test_commands_for_other_targets_do_not_conflict(desk):
    desk.define(target="server {to}")
    desk.offer(to="a")
    desk.offer(to="b")
    assert "Conflict" not in desk.chat() and desk.stages() == ["asked", "asked"]


def test_nothing_queues_behind_an_effect_whose_result_the_owner_has_not_seen(desk, scene):
    desk.define()
    desk.offer(to="dev")
    scene.tap("Run it")
    job = scene.claim("action")
    with scene.db.write() as tx:
        begin_effect(tx, job.id)
    desk.offer(to="production")
    assert "OP-1 is under way" in scene.tap("Run it")
    assert desk.stages() == ["acting", "asked"]


def test_after_a_crash_in_the_middle_it_is_never_run_again(desk, scene):
    desk.define(script='echo $$ >> "$0"; exec sleep 60')
    desk.offer(to="dev")
    scene.tap("Run it")
    where = (scene.db.url, scene.settings.home, scene.now.isoformat(), *desk.jobs())
    with subprocess.Popen([sys.executable, "-c", WORKER, *map(str, where)]) as worker:
        try:
            [pid] = until(desk.effects, 60)
        finally:
            worker.kill()
    os.kill(int(pid), signal.SIGKILL)
    for _ in range(3):
        scene.wait(minutes=5, workers_live=False)
        desk.work()
    assert desk.effects() == [pid] and desk.stages() == ["unknown"]
    assert "The outcome of ship (OP-1) is unknown" in scene.messages()[-1].text
    assert desk.offer(item="T1", to="dev")[1] is False and not scene.buttons()


def test_a_crash_before_the_effect_costs_nothing(desk, scene):
    desk.define()
    desk.offer(to="dev")
    scene.tap("Run it")
    scene.claim("action")
    scene.wait(seconds=11, workers_live=False)
    desk.work()
    assert desk.effects() == ["dev"]


@pytest.mark.parametrize(
    ("given", "stage", "told"),
    [
        ({"script": "echo disk full; exit 3"}, "failed", "failed with exit 3"),
        ({"script": "sleep 30", "seconds": 1}, "unknown", "it ran past 1 s"),
        ({"script": "kill -9 $$"}, "unknown", "signal 9"),
        ({"secrets": {"TOKEN": "TOKEN"}}, "failed", "hq secret set TOKEN"),
        ({"words": ("/no/such", "{to}")}, "failed", "was not run"),
    ],
)
def test_the_real_result_reaches_the_owner_and_the_producer(desk, scene, given, stage, told):
    desk.define(**given)
    desk.offer(to="dev")
    scene.tap("Run it")
    desk.work()
    assert desk.stages() == [stage] and told in scene.messages()[-1].text
    assert scene.tact()[1] == ["T1"]


@pytest.mark.parametrize("how", ["declined", "cancelled", "answered", "removed", "edited"])
def test_an_offer_that_was_taken_back_never_runs(desk, scene, how):
    desk.define()
    desk.offer(to="dev")
    button = scene.buttons()["Run it"]
    if how == "declined":
        scene.tap("Do not run it")
    with scene.on("T1") as (tx, task):
        if how == "cancelled":
            cancel(tx, task, OWNER)
        elif how == "answered":
            answer(tx, task, PRODUCER, "Not today.")
        elif how == "removed":
            remove_command(tx, find_command(tx, Kind.ACTION, "ship"))
        elif how == "edited":
            task.revision += 1
    scene.dispatch()
    assert not scene.buttons()
    assert "out of date" in scene.press(button)
    desk.work()
    assert desk.effects() == [] and desk.stages() == ["withdrawn"]
