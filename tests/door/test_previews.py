"""A preview runs before review, on the base and on the change. One that fails says why."""

import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from hq_admin.commands import hq
from hq_admin.commands.surface import surface
from hq_core.base.errors import Refused
from hq_core.model.jobs import Job
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.jobs.endings import DIED, STOPPED
from hq_core.rules.chat.details import show_details
from hq_core.rules.delivery.merge_line import offer_line, withdraw_line
from hq_core.rules.tasks.close import cancel
from hq_core.wiring.jobs import abandon
from tests.forges.rig import Rig, add
from tests.git.conftest import shop
from tests.scene import PRODUCER
from workers.base.job_context import JobContext
from workers.jobs import preview
from workers.sandbox.host import host

__all__ = ["shop"]


@pytest.fixture
def submit(scene, shop):
    def submit(command, setup=""):
        rig = Rig(scene, shop.path)
        rig.change_surface(preview=command, recipe=Recipe(setup=setup).model_dump())
        rig.work_on(scene.specify(), add("more"))
        return rig

    return submit


def run_preview(scene):
    scratch = Path(tempfile.mkdtemp(dir=scene.settings.home))
    preview.run(JobContext(scene.db, scene.settings, scene.claim("preview"), scratch))


def tap_details(scene):
    with scene.on("T1") as (tx, task):
        show_details(tx, task)


def captions(scene):
    return [each.text for each in scene.messages() if each.form == "photo"]


@pytest.mark.parametrize(
    ("setup", "command", "said"),
    [
        ("", "echo net::ERR_REFUSED", "made no picture.\n\nnet::ERR_REFUSED"),
        ("", "echo No $((6 * 7)).js; seq 200; exit 3", "ended with exit 3.\n\nNo 42.js\n1\n"),
        ("echo No lock file; exit 2", "true", "the setup ended with exit 2.\n\nNo lock file"),
        ("", "truncate -s 11M page.png", "page.png is over 10 MiB."),
    ],
)
def test_the_cause_is_shown(scene, submit, setup, command, said):
    submit(command, setup)
    tap_details(scene)
    run_preview(scene)
    assert said in scene.messages()[-1].text


def test_changed_pictures_come_first_and_once(scene, submit):
    submit("for n in 1 2 3 4 5 6 7; do echo same > $n.png; done; echo m* > z.png")
    with pytest.raises(Refused, match="still"):
        scene.accept("T1")
    assert scene.claim("tact") is None
    run_preview(scene)
    scene.accept("T1")
    with scene.on("T1") as (tx, task):
        withdraw_line(tx, task)
        offer_line(tx, task)
    pair = ["T1 before · z.png", "T1 after · z.png"]
    assert captions(scene) == pair
    tap_details(scene)
    assert captions(scene) == [*pair, *pair, *(f"T1 unchanged · {n}.png" for n in range(1, 6))]
    assert scene.claim("preview") is None


def test_a_lost_preview_holds_nothing_up_and_details_tries_it_again(scene, submit):
    submit("cp more new.png")
    for ending in (STOPPED, DIED):
        job = scene.claim("preview")
        with scene.db.write() as tx:
            abandon(tx, job, ending)
    scene.accept("T1")
    assert "The preview of T1 failed: its worker died" in scene.messages()[-2].text
    tap_details(scene)
    run_preview(scene)
    assert captions(scene) == ["T1 after · new.png"]  # The command fails on the base.


def test_setting_a_preview_tries_it(scene, shop):
    def set_preview(command):
        env = {"HQ_HOME": str(scene.settings.home), "HQ_DATABASE_URL": scene.db.url}
        done = CliRunner().invoke(hq, [surface.name, "set", "shop", "--preview", command], env=env)
        host.cache_clear()  # It was surveyed for this command's home.
        return done.output

    Rig(scene, shop.path)
    assert "The preview made: out-a.png" in set_preview("mkdir out; echo 1 > out/a.png")
    assert "ended with exit 3.\nNo 42" in set_preview("echo No $((6 * 7)); exit 3")
    assert "preview" not in set_preview("")


def test_a_cancelled_tasks_preview_is_ended(scene, submit):
    submit("sleep 900")
    job = scene.claim("preview")
    with scene.on("T1") as (tx, task):
        cancel(tx, task, PRODUCER)
    scene.dispatch()
    with scene.db.read() as tx:
        assert tx.get(Job, job.id).ended_at
