"""A low disk is named to the owner, and never blamed on the work."""

import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from hq_core.base.errors import Unavailable
from hq_core.base.limits import MIB
from hq_core.model.jobs import Job
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.jobs.hosts import present_hosts, register_host
from hq_core.records.jobs.leases import WAITING
from hq_core.rules.team.hires import hire
from hq_core.views.chat.cards import card_text
from tests.forges.rig import Rig
from tests.git.conftest import shop
from workers.processes.queues import queues_for
from workers.sandbox.disk import rule_out_low_disk
from workers.sandbox.guard import OUT_OF_DISK

__all__ = ["shop"]


def report(scene, mib, host="here"):
    with scene.db.write() as tx:
        register_host(tx, host, 4, free_disk_bytes=mib * MIB)


def routes(scene):
    with scene.db.read() as tx:
        waiting = tx.scalars(select(Job).where(WAITING)).all()
        return {job.kind: queues_for(tx, job, present_hosts(tx)) for job in waiting}


def waits_for_disk(scene, name):
    with scene.on(name) as (tx, task):
        return "waits for free disk space" in card_text(tx, task)


def test_the_owner_is_told_once_though_the_disk_hovers_around_the_limit(scene):
    for mib in (600, 450, 12, 520, 500):
        report(scene, mib)
        scene.now += timedelta(minutes=20)
    (told,) = scene.messages()
    assert told.loud and "has only 450 MiB free" in told.text
    scene.now += timedelta(days=1)
    report(scene, 300)
    assert "300 MiB" in scene.messages()[-1].text


def test_nobody_is_hired_until_there_is_room(scene):
    name = scene.specify()
    for mib, is_hired in ((450, False), (600, True)):
        report(scene, mib)
        with scene.db.write() as tx:
            hire(tx, scene.settings)
        assert (bool(scene.live_runs()), waits_for_disk(scene, name)) == (is_hired, not is_hired)


def test_a_job_goes_only_to_a_host_with_room_for_it(scene):
    scene.submit(scene.start(checked := scene.specify()))
    asked = scene.say()
    scene.dispatch(), report(scene, 450)
    assert routes(scene) == {"check": [], "tact": ["tacts"]}
    assert waits_for_disk(scene, checked) and not waits_for_disk(scene, asked)
    report(scene, 12)
    assert routes(scene) == {"check": [], "tact": []} and waits_for_disk(scene, asked)
    report(scene, 9000, "far")
    assert routes(scene) == {"check": ["checks.far"], "tact": ["tacts.far"]}
    assert not waits_for_disk(scene, checked)


def test_a_check_that_fails_on_a_low_disk_is_run_again(scene, shop, monkeypatch):
    rig = Rig(scene, shop.path, "false")
    rig.work_on(name := scene.specify(), "echo > more; git add more; git commit -qm More")
    with monkeypatch.context() as low:
        low.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=450 * MIB))
        rig.run()
    assert "checks failed" not in scene.history(name)
    rig.run(seconds=5)
    assert "checks failed" in scene.history(name) and scene.task(name).round == 0


def test_a_kill_by_the_guard_is_an_outage_though_the_space_is_back(tmp_path):
    note = f"HQ ended the sandbox: it kept writing with less than 512 {OUT_OF_DISK}.\n"
    with pytest.raises(Unavailable, match="under 512 MiB"):
        rule_out_low_disk(Outcome(command="make", exit_code=137, output=note, seconds=1), tmp_path)
